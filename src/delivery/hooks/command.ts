import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LIMITS } from '../../core/limits.js';
import { excerpt } from '../../util/text.js';
import { fillText } from '../../wire/template.js';
import { type DeliveryEnvironment, programOf } from '../environment.js';
import { checkPlaceholders, type Hook, uses, type Vocabulary, valuesOf } from './hook.js';

const KEPT_OF_STDERR = 300;
const HAS_GROUPS = process.platform !== 'win32';

/** The payload goes in as JSON or as a file. It is in no argument, so not even `sh -c` can run it. */
export function commandHook(
  [name, ...args]: string[],
  field: string,
  { names, contents }: Vocabulary,
  environment: DeliveryEnvironment,
): Hook {
  checkPlaceholders(args, `${field}.command`, contents.length > 0 ? [...names, 'file'] : names);
  const program = programOf(name, field, environment);
  const wantsFile = uses(args, 'file');
  return async (input, signal) => {
    const folder = wantsFile ? await mkdtemp(join(tmpdir(), 'probegate-')) : undefined;
    try {
      const values = { ...valuesOf(input), file: folder && join(folder, input.file?.filename ?? '') };
      if (values.file) await writeFile(values.file, input.file?.bytes ?? '');
      const filled = args.map((word) => fillText(word, values));
      return await run(program, filled, environment.directory, `${JSON.stringify(values)}\n`, signal);
    } finally {
      if (folder) await rm(folder, { recursive: true, force: true });
    }
  };
}

async function run(program: string, args: string[], cwd: string, input: string, signal: AbortSignal): Promise<string> {
  // Node's own spawn refuses a .cmd file, which is what npm and npx are on Windows.
  const { spawn } = (await import('cross-spawn')).default;
  signal.throwIfAborted();
  // In a group of its own, a hook is not cut short by the terminal's Ctrl-C.
  const options = { cwd, detached: HAS_GROUPS, env: { PYTHONUTF8: '1', ...process.env } };
  const child = spawn(program, args, options) as ChildProcessWithoutNullStreams;
  const stop = (): void => {
    try {
      if (child.pid) process.kill(HAS_GROUPS ? -child.pid : child.pid, 'SIGKILL');
    } catch {
      // It has ended by itself.
    }
  };
  signal.addEventListener('abort', stop, { once: true });
  let output = '';
  let errors = '';
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    if (output.length < LIMITS.replyBytes) output += text;
  });
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    errors = (errors + text).slice(0, LIMITS.replyBytes);
  });
  // A hook need not read its input.
  child.stdin.on('error', () => undefined).end(input);
  return new Promise<string>((resolve, reject) => {
    child.on('error', reject).on('close', (code, ended) => {
      const lastWords = excerpt(errors.trim().split('\n').at(-1) ?? '', KEPT_OF_STDERR);
      if (code === 0) resolve(output);
      else reject(new Error(`it ended with ${ended ?? `exit code ${code}`}${lastWords && `: ${lastWords}`}`));
    });
  }).finally(() => signal.removeEventListener('abort', stop));
}
