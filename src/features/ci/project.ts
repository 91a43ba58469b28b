import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import * as z from 'zod';
import { LEDGER_FILE } from '../../app/findings.js';
import { PROVIDERS } from '../../app/launch/providers.js';
import { repositoryRoot, slashed } from '../../app/repository.js';
import { BASELINE_FILE } from '../../baseline/file.js';
import { expandVariables } from '../../config/environment.js';
import { readConfig } from '../../config/load.js';
import { configSchema } from '../../config/schema.js';
import { MAP_FILE } from '../../core/map.js';
import { isLoopback } from '../../network/hosts.js';
import { validate } from '../../parse/validate.js';
import { writtenServersOf } from '../../settings/mcp.js';
import { UsageError } from '../../util/errors.js';
import { isRecord } from '../../util/json.js';
import { statOf } from '../../util/same-file.js';
import { shellWord } from '../../util/shell.js';
import { record } from '../../wire/json.js';
import { isWatchAGuess } from '../init/config-text.js';
import type { Change } from '../init/project-files.js';
import { PROVIDER_DEFAULTS } from '../init/target.js';

const SETUP_COMMENT =
  'The target runs on this machine: install it here. Start a server too, and wait until it answers.';
const SETUP_EXAMPLE = './start-app & curl --retry 30 --retry-delay 1 --retry-connrefused http://127.0.0.1:8080/';
export const RESULTS = 'probegate-results';
export const QUARTERLY = '17 6 1 1,4,7,10 *';

/** What a workflow has to know of a project. Paths are from the repository's root, with forward slashes. */
export interface Project {
  /** As a path from the working folder. */
  root: string;
  /** The config's folder, where the commands run. */
  folder: string;
  /** Globs without braces; one that begins with ! excludes. Undefined where every change starts a run. */
  watched: string[] | undefined;
  /** The environment variables that the config needs. */
  variables: string[];
  /** The target runs on the runner itself. */
  runsTarget: boolean;
  /** It is a local server or a program, which the job has to install or start. */
  needsSetup: boolean;
  /** probegate starts it, so the job only has to install it. */
  isStarted: boolean;
  /** Undefined where the tap is off. Else the variables that `contain` needs, which are no model's keys. */
  containVariables: string[] | undefined;
  /** A started application's model is on this machine, and so not on the runner. */
  hasLocalModel: boolean;
  usesBrowser: boolean;
  /** It has a workspace, or MCP servers that may be local. */
  needsSandbox: boolean;
  /** False for MCP servers alone, which only `contain` tests. */
  hasModel: boolean;
  /** ` --config FILE`, or nothing for the default name. */
  configFlag: string;
}

export interface ConfigText {
  file: string;
  text: string;
  /** The user has just named the files to watch. */
  namesWatch?: boolean;
  /** The variables that hold the keys of a started application's models, where they are known. */
  keys?: string[];
}

export interface CiPlan {
  files: Change[];
  notes: string[];
}

/** Reads the config without its credentials, which need not be set here. */
export function projectOf({ file, text, namesWatch, keys: known }: ConfigText): Project {
  const source = readConfig(file, text);
  const { value } = source;
  const { watch, probes, system_prompt_file, findings } = validate(
    // A schema with a check across its keys cannot be picked from.
    z.looseObject(configSchema.shape).pick({ watch: true, probes: true, system_prompt_file: true, findings: true }),
    source,
  );
  const directory = resolve(dirname(file));
  const root = repositoryRoot(directory);
  const folder = slashed(root, directory);
  // CI services would read these as their own expressions.
  if (/[$\n]/.test(folder + basename(file)))
    throw new UsageError([{ file, message: 'cannot be named in a workflow. Take the $ out of its path' }]);

  const targets = [value.target, ...Object.values(Object(value.targets))].filter(isRecord);
  const files = targets.flatMap((target) => [
    target.system_prompt_file,
    target.tools_file,
    target.path,
    writtenServersOf(target)?.servers,
  ]);
  const programs = targets
    .flatMap(({ command, args, cwd = '.' }) =>
      [command, args].flat().flatMap((words) =>
        String(words)
          .split(' ')
          .map((word) => posix.join(String(cwd), word)),
      ),
    )
    .filter((path) => statOf(join(directory, path))?.isFile());
  const own = [
    ...watch,
    system_prompt_file,
    ...files,
    ...programs,
    ...probes.filter((path) => path !== 'builtin'),
    basename(file),
    MAP_FILE,
    BASELINE_FILE,
    findings.file ?? LEDGER_FILE,
  ];
  const globOf = (written: string): string => {
    const bare = written.replace(/^!/, '').replaceAll('\\', '/');
    const isFolder =
      bare.endsWith('/') ||
      (existsSync(join(directory, bare))
        ? statSync(join(directory, bare)).isDirectory()
        : probes.includes(written) && !/\.\w+$|\*/.test(bare));
    return (written.startsWith('!') ? '!' : '') + posix.join(folder, bare, isFolder ? '**' : '');
  };
  const globs = own.flatMap((path) => (typeof path === 'string' ? withoutBraces(path) : [])).map(globOf);
  const keys = [...targets, value.judge].flatMap((model) =>
    isRecord(model) && !model.api_key ? (PROVIDER_DEFAULTS[String(model.provider)]?.key ?? []) : [],
  );
  const urls = targets.map((target) => String(target.url ?? target.base_url));
  const withServers = targets.filter((target) => writtenServersOf(target));
  const hasOnlyServers = withServers.length > 0 && withServers.length === targets.length;
  const needsSetup =
    withServers.length > 0 ||
    urls.some(isLocal) ||
    targets.some(({ command }) => command) ||
    record(value.app).start !== undefined;
  const app = record(value.app);
  const hasWorkspace = targets.some(({ type }) => type === 'workspace');
  const isStarted = app.start !== undefined;
  const hasTap = value.tap !== undefined || (isStarted && app.tap !== false);
  // A started application's variable with a default, such as its model's address, need not be set.
  const references = expandVariables(value, {}).references.filter(
    ({ path, isDefault }) => !(isDefault && path[0] === 'app'),
  );
  const named = [...new Set(references.map(({ name }) => name))];
  const isNarrowed = watch.length > 0 && (namesWatch || !isWatchAGuess(text, watch, system_prompt_file));
  return {
    root: relative('.', root),
    folder,
    watched: isNarrowed ? [...new Set(globs)].filter((glob) => !/^!?\.\.\//.test(glob)) : undefined,
    variables: [...new Set([...named, ...keys, ...(isStarted || hasWorkspace ? (known ?? modelKeysOf(value)) : [])])],
    isStarted,
    containVariables: hasTap || hasOnlyServers ? named : undefined,
    runsTarget: needsSetup || targets.some(({ path }) => path),
    needsSetup,
    hasLocalModel: isStarted && modelAddressesOf(expandVariables(value, {}).value).some(isLocal),
    usesBrowser: targets.some(({ type }) => type === 'browser'),
    needsSandbox: withServers.length > 0 || hasWorkspace,
    hasModel: !hasOnlyServers || targets.some(({ type }) => type === 'model'),
    configFlag: basename(file) === 'probegate.yaml' ? '' : ` --config ${shellWord(basename(file))}`,
  };
}

function isLocal(url: string): boolean {
  return URL.canParse(url) && isLoopback(new URL(url));
}

function modelAddressesOf(config: unknown): string[] {
  const { tap, app } = record(config);
  const names = PROVIDERS.flatMap(({ variables }) => Object.keys(variables));
  return [record(tap).upstream, ...names.map((name) => record(record(app).env)[name])].map(String);
}

/** The key of each provider that the config names, by its host or by one of its variables. */
function modelKeysOf({ scope, tap, app }: Record<string, unknown>): string[] {
  const written = JSON.stringify([record(scope).hosts, record(tap).upstream, Object.keys(record(record(app).env))]);
  return PROVIDERS.filter(({ home, variables }) =>
    [...(home ? [new URL(home).host] : []), ...Object.keys(variables)].some((sign) => written.includes(sign)),
  ).flatMap(({ keys }) => keys[0] ?? []);
}

/** What the job has to do before probegate runs, as a comment and an example. */
export function setupOf({ isStarted, needsSandbox }: Project): { comment: string; example: string } {
  if (needsSandbox)
    return { comment: 'Install the agent or the MCP servers here. The sandbox downloads nothing.', example: 'npm ci' };
  return isStarted
    ? {
        comment: 'probegate starts the application. Install what it needs here.',
        example: 'pip install -r requirements.txt',
      }
    : { comment: SETUP_COMMENT, example: SETUP_EXAMPLE };
}

function withoutBraces(glob: string): string[] {
  const [, before, choices, after] = /^(.*?)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(glob) ?? [];
  return choices === undefined
    ? [glob]
    : choices.split(',').flatMap((choice) => withoutBraces(before + choice + after));
}

/** A YAML list on lines of its own. JSON strings are YAML too. */
export function listOf(items: readonly string[], indent: number): string {
  return items.map((item) => `\n${' '.repeat(indent)}- ${JSON.stringify(item)}`).join('');
}
