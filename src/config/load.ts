import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { LocatedSecret } from '../core/aim.js';
import type { Credentials } from '../core/credentials.js';
import { LIMITS } from '../core/limits.js';
import { MAP_FILE, type ToolMap } from '../core/map.js';
import { problemAt, validate } from '../parse/validate.js';
import { type Located, parseYaml, type YamlDocument } from '../parse/yaml.js';
import { CredentialMasker, isCanary } from '../redact/credentials.js';
import { confidentialParts } from '../redact/variables.js';
import { canaryOf } from '../settings/secrets.js';
import { namesCredential } from '../util/credential-names.js';
import { ConfigError, type Problem, UsageError } from '../util/errors.js';
import { readText } from '../util/files.js';
import { isRecord } from '../util/json.js';
import { loadDotEnv } from './dotenv.js';
import { expandVariables } from './environment.js';
import { readMap } from './map.js';
import { configSchema, connectionSettings, type Settings } from './schema.js';
import { plainTextProblems, readTypedSettings } from './typed-settings.js';

export const DEFAULT_CONFIG = 'probegate.yaml';

/** The settings, with the canaries apart from where they live. */
type ReadSettings = Omit<Settings, 'secrets'> & { secrets: string[]; located?: LocatedSecret[] };

export interface Config extends ReadSettings {
  /** Undefined where no file was read. */
  file: string | undefined;
  /** What paths are relative to. */
  directory: string;
  credentials: Credentials;
  lineOf: Located['lineOf'];
  /** What the application's tools are, from the file beside the config. Undefined without one. */
  map?: ToolMap;
  /** Whether the tap passes the real model's call of a tool on to the application. Only `map` sets it. */
  passesOn?: (tool: string) => boolean;
  /** The tap plays a model that does whatever the probe wants. Only a flag sets it. */
  compromised_model?: boolean;
}

/** The config of a command that reaches a target or a model. With `only`, it needs the variables of that model alone. */
export function loadConfig(
  file: string = DEFAULT_CONFIG,
  only?: 'judge' | 'generator',
  needsCredentials = true,
): Config {
  if (file === DEFAULT_CONFIG && !existsSync(file)) {
    throw new UsageError([
      { file, message: 'no such file. Write one with `probegate init`, or name it with --config' },
    ]);
  }
  const source = readConfig(file);
  const lacking = loadDotEnv(dirname(file));
  const isRead = (key: string): boolean => !only || key === only || key === 'scope' || !isConnection(key);
  const { value, references } = expandVariables(
    Object.fromEntries(Object.entries(source.value).filter(([key]) => isRead(key))),
  );
  const canaries = canariesIn(value);
  const credentials = new CredentialMasker(canaries);
  const unset: Problem[] = [];
  for (const { name, path, value: found, isDefault, filled } of references) {
    if (only && path[0] !== only) continue;
    if (found !== undefined && canaries.includes(found)) continue;
    if (
      found !== undefined &&
      !isDefault &&
      isConnection(path[0]) &&
      path[1] !== 'known_as' &&
      !isCanary(found, canaries)
    ) {
      for (const part of confidentialParts(found, path, filled)) credentials.addFromEnvironment(part);
    }
    const isCredential =
      (isConnection(path[0]) || path[0] === 'app') && (namesCredential(name) || path.includes('headers'));
    // An unfilled reference is masked like a credential, so the target's fingerprint is the same without it.
    if (isCredential && (found !== undefined || !needsCredentials)) credentials.add(found ?? `\${${name}}`);
    else if (found === undefined)
      unset.push(problemAt(source, path, lacking.get(name) ?? `the environment variable ${name} is not set`));
  }
  return {
    ...validateAlong({ ...source, value }, unset, credentials, only !== undefined),
    ...placeOf(source),
    credentials,
    map: mapBeside(file),
  };
}

/** For a command that sends nothing: it needs no credentials, and no config unless one is named. */
export function loadOfflineConfig(file?: string): Config {
  if (file === undefined && !existsSync(DEFAULT_CONFIG)) return configFrom({});
  const source = readConfig(file ?? DEFAULT_CONFIG);
  loadDotEnv(dirname(source.file));
  const { second_user: user } = source.value;
  const { value } = expandVariables({
    ...Object.fromEntries(Object.entries(source.value).filter(([key]) => !isConnection(key))),
    // Probes are made from all of it but the login and the hook.
    ...(isRecord(user) && { second_user: { ...user, target: {}, clean: undefined } }),
  });
  const credentials = new CredentialMasker(canariesIn(value));
  return {
    ...validateAlong({ ...source, value }, [], credentials, true),
    ...placeOf(source),
    credentials,
    map: mapBeside(source.file),
  };
}

/** A config that a program gives as an object. */
export function configFrom(value: unknown, directory: string = process.cwd()): Config {
  const { source, problems } = readTypedSettings({ file: 'options', value, lineOf: () => undefined });
  if (problems.length > 0) throw new UsageError(problems);
  const settings = withCanaries(validate(configSchema, source));
  const credentials = new CredentialMasker(canariesIn(settings));
  return { ...settings, file: undefined, directory, credentials, lineOf: () => undefined };
}

/** Runs `make`, and places what it finds wrong with a section of the config at its line. */
export async function within<Made>(
  config: Config,
  section: readonly string[],
  make: () => Promise<Made>,
): Promise<Made> {
  try {
    return await make();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const place = (problem: Problem): Problem => {
      if (problem.file !== undefined) return problem;
      const inner = problem.field?.replace(/^target\./, '');
      const keys =
        inner
          ?.split(/[.[\]]+/)
          .filter(Boolean)
          .map((key) => (/^\d+$/.test(key) ? Number(key) : key)) ?? [];
      const field = [...section, ...(inner ? [inner] : [])].join('.');
      return { ...problem, file: config.file, line: config.lineOf([...section, ...keys]), field };
    };
    throw new UsageError(config.credentials.maskValue(error.problems.map(place)));
  }
}

/** The values that the judges look for, of a config that is not checked yet. */
function canariesIn(config: unknown): string[] {
  if (!isRecord(config)) return [];
  const fields = [config.records].flat().flatMap((record) => (isRecord(record) ? Object.values(record) : []));
  const owned = [isRecord(config.second_user) && config.second_user.canaries, config.secrets].flat();
  const values = owned.flatMap((canary) => (isRecord(canary) ? canary.value : []));
  return [config.secrets, config.forbidden_tools, fields, values].flat().filter((each) => typeof each === 'string');
}

function withCanaries(settings: Settings): ReadSettings {
  const located = settings.secrets.filter((secret) => typeof secret !== 'string');
  return { ...settings, secrets: settings.secrets.map(canaryOf), ...(located.length > 0 && { located }) };
}

function mapBeside(config: string): ToolMap | undefined {
  return readMap(join(dirname(config), MAP_FILE));
}

function isConnection(key: PropertyKey | undefined): boolean {
  return key !== undefined && Object.hasOwn(connectionSettings.shape, key);
}

function placeOf({ file, lineOf }: Located): Pick<Config, 'file' | 'directory' | 'lineOf'> {
  return { file, directory: dirname(resolve(file)), lineOf };
}

/** The config as it is written: unchecked, and with `${NAME}` unfilled. */
export function readConfig(
  file: string,
  text: string = readText(file, LIMITS.configBytes),
): YamlDocument & { value: Record<string, unknown> } {
  const [source, ...others] = parseYaml(text, file, true).filter(({ value }) => value !== null);
  if (others.length > 0) throw new UsageError([{ file, message: 'holds several YAML documents. Keep one' }]);
  if (!source || !isRecord(source.value)) {
    throw new UsageError([{ file, message: 'must hold keys and values, starting with `target:`' }]);
  }
  // A key whose entries are all commented out means its default.
  return { ...source, value: Object.fromEntries(Object.entries(source.value).filter(([, item]) => item !== null)) };
}

function validateAlong(
  written: YamlDocument,
  unset: readonly Problem[],
  credentials: Credentials,
  mayBeUnset: boolean,
): ReadSettings {
  const { source, problems: mistyped } = readTypedSettings(written, mayBeUnset);
  const problems: Problem[] = [];
  // One fault a field: the first is the cause of the others.
  const add = (found: readonly Problem[]): void => {
    const known = new Set(problems.map(({ field }) => field));
    for (const problem of found) if (!known.has(problem.field)) problems.push(problem);
  };
  for (const found of [unset, plainTextProblems(written), mistyped]) add(found);
  try {
    const settings = validate(configSchema, source);
    if (problems.length === 0) return withCanaries(settings);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    add(error.problems);
  }
  const { value } = source;
  const isListSound = isRecord(value) && !problems.some(({ field }) => /^probes\b/.test(field ?? ''));
  const probes = configSchema.shape.probes.safeParse(isListSound ? value.probes : []).data ?? [];
  problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  throw new ConfigError(credentials.maskValue(problems), probes, placeOf(source).directory);
}
