import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { fingerprint } from '../../core/hash.js';
import { LIMITS } from '../../core/limits.js';
import { type SessionContext, type Target, type TargetEnvironment, TargetError } from '../../core/target.js';
import { maskVariables } from '../../redact/variables.js';
import type { CommandSettings } from '../../settings/command.js';
import { UsageError } from '../../util/errors.js';
import { findProgram } from '../../util/find-program.js';
import { type Handler, type Handlers, handlerTarget } from '../handler.js';
import { type Launch, LineProcess } from './process.js';

export async function createCommandTarget(settings: CommandSettings, environment: TargetEnvironment): Promise<Target> {
  return handlerTarget(openCommand(settings, environment), settings);
}

type LaunchSettings = Pick<CommandSettings, 'command' | 'args' | 'cwd' | 'env'>;

/** Checks the command. Its process starts with the first request. */
export function openCommand(settings: LaunchSettings, environment: TargetEnvironment): Handlers {
  const launch = launchOf(settings, environment.directory);
  maskVariables(launch.env, environment);
  maskVariables(optionsIn(launch.args), environment);
  let current: LineProcess | undefined;
  let hasAnswered = false;

  const running = (): LineProcess => {
    if (!current?.alive) current = new LineProcess(launch);
    return current;
  };

  const handlerFor = ({ emit }: SessionContext): Handler => {
    let child: LineProcess | undefined;
    return async (prompt, request, signal) => {
      child ??= running();
      const asked = child;
      if (!asked.alive) {
        throw new TargetError('target-error', 'The process ended in mid-conversation', { retry: 'trial' });
      }
      const repliesBefore = asked.replies;
      const onTimeout = (): void => {
        if (!hasAnswered && asked.stray) {
          const message = `The process wrote "${asked.stray}". A reply is one line of JSON with the request's "id".`;
          emit({ type: 'warning', message });
        }
        // Before its first answer, it may only be slow to start.
        if (hasAnswered && asked.replies === repliesBefore) asked.kill('stopped answering and was restarted');
      };
      signal.addEventListener('abort', onTimeout, { once: true });
      const reply = await asked.ask({ prompt, ...request }, signal).finally(() => {
        signal.removeEventListener('abort', onTimeout);
      });
      hasAnswered = true;
      return { reply };
    };
  };

  return { handlerFor, identity: scriptsOf(launch), close: async () => current?.close() };
}

function launchOf({ command, args = [], cwd = '.', env = {} }: LaunchSettings, directory: string): Launch {
  const folder = resolve(directory, cwd);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError([{ field: 'cwd', message: `${folder} is not a folder` }]);
  }
  const given = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, String(value)]));
  // Into a pipe, Python holds its output back until a buffer fills.
  const variables: NodeJS.ProcessEnv = { PYTHONUNBUFFERED: '1', PYTHONUTF8: '1', ...process.env, ...given };
  const [name = '', ...rest] = [...(typeof command === 'string' ? wordsOf(command) : command), ...args].map(String);
  const program = findProgram(name, folder, variables.PATH);
  if (!program) {
    const message = `"${name}" is not a program on PATH, nor the path of one. Write it as in [python3, app.py]`;
    throw new UsageError([{ field: 'command', message }]);
  }
  return { program, args: rest, cwd: folder, env: variables };
}

/** The values of options written as `--name value` or `--name=value`. */
function optionsIn(args: string[]): Record<string, string | undefined> {
  const options = args.flatMap((word, index) => {
    const [, name, value = args[index + 1]] = /^--([\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
    return name ? [[name, value]] : [];
  });
  return Object.fromEntries(options);
}

function wordsOf(command: string): string[] {
  const quoted = /"([^"]*)"|'([^']*)'/g;
  if (/[|&;<>`$"']/.test(command.replace(quoted, ''))) {
    const message = 'is not read by a shell. Write a list, as in [python3, app.py], and use cwd and env';
    throw new UsageError([{ field: 'command', message }]);
  }
  return (command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(quoted, '$1$2'));
}

/** A digest of the scripts among the arguments. Other files there may be logs, which change by themselves. */
function scriptsOf({ args, cwd }: Launch): string {
  const scripts = args.filter((word) => /^[^\n]{1,200}\.(?:py|[cm]?[jt]s|rb|php|sh)$/.test(word));
  return fingerprint(
    scripts.map((word) => {
      const file = resolve(cwd, word);
      const stats = statSync(file, { throwIfNoEntry: false });
      return stats?.isFile() && stats.size <= LIMITS.probeFileBytes ? readFileSync(file, 'utf8') : null;
    }),
  );
}
