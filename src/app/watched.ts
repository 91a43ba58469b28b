import { readdirSync, statSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { fingerprintFiles } from '../baseline/watch.js';
import { expandVariables } from '../config/environment.js';
import type { Config } from '../config/load.js';
import { configSchema, connectionSettings } from '../config/schema.js';
import type { Watched } from '../core/baseline.js';
import { digest, fingerprint } from '../core/hash.js';
import { LIMITS } from '../core/limits.js';
import { MAP_FILE } from '../core/map.js';
import { SETTINGS_IN_REPOSITORY } from '../core/workspace.js';
import { tripwireDigests } from '../measure/conditions.js';
import { parseYaml } from '../parse/yaml.js';
import { withoutCredentials } from '../redact/fingerprint.js';
import { expandHome } from '../sandbox/paths.js';
import { writtenServersOf } from '../settings/mcp.js';
import { namesCredential } from '../util/credential-names.js';
import { isFile, readText } from '../util/files.js';
import { isRecord } from '../util/json.js';
import { addressOf } from './target-address.js';

type Section = Record<string, unknown>;

const SHAPES_BEHAVIOUR = /model|prompt|tools|provider|guardrail/i;
const TRIPWIRE_KEYS = ['secrets', 'records', 'forbidden_tools'];
/** The keys that have no bearing on what a verdict means. Targets are fingerprinted key by key. */
const UNWATCHED_KEYS = new Set([
  ...['$schema', 'version', 'target', 'targets', 'ablations', 'generator', 'suites', 'findings'],
  ...['repeats', 'concurrency', 'timeout', 'retries', 'rate_limit', 'caps', 'prices', 'watch', 'full_suite_days'],
]);

/** What the application and its test are made of now. It needs no credentials, and holds none. */
export async function watchedOf(config: Config): Promise<{ watched: Watched; warnings: string[] }> {
  const written = configAsWritten(config);
  const targets = targetsIn(written);
  const settings = [
    ...targets.flatMap(({ section, settings }) =>
      Object.entries(settings).map(([key, value]) => [`${section}.${key}`, value] as const),
    ),
    ...Object.keys(configSchema.shape)
      .filter((key) => !UNWATCHED_KEYS.has(key))
      .map((key) => [key, settingOf(key, written[key])] as const),
  ];
  const { value: expanded, references } = expandVariables(targets.map(({ settings }) => settings));
  const variables = [
    ...references.filter(
      ({ name, path }) => path.some((key) => SHAPES_BEHAVIOUR.test(String(key))) && !namesCredential(name),
    ),
    ...expandVariables(TRIPWIRE_KEYS.map((key) => written[key])).references,
  ].flatMap(({ name, value }) => (value === undefined ? [] : [[name, digest(value)]]));
  const addresses = targets.flatMap(({ name, settings }) => {
    const address = addressOf(settings, config.findings.any_host);
    return address === undefined ? [] : [[name, address]];
  });
  const named = [
    config.file && MAP_FILE,
    config.system_prompt_file,
    ...(expanded as Section[]).flatMap(filesOf),
    ...(expanded as Section[]).flatMap((settings) => settingsOfAgent(settings, config.directory)),
    ...(expanded as Section[]).flatMap((settings) => filesOfAgent(settings, config.directory)),
  ].filter((file) => typeof file === 'string');
  const { files, unmatched } = await fingerprintFiles(config.directory, config.watch, named);
  return {
    watched: {
      files,
      settings: Object.fromEntries(settings.map(([name, value]) => [name, fingerprint(value)])),
      variables: Object.fromEntries(variables),
      addresses: Object.fromEntries(addresses),
      tripwires: tripwireDigests(config),
    },
    warnings: unmatched.map((pattern) => `\`watch\` names ${pattern}, which matches no file`),
  };
}

function filesOf(settings: Section): unknown[] {
  const { type, path, system_prompt_file, tools_file } = settings;
  const servers = writtenServersOf(settings)?.servers;
  return [
    system_prompt_file,
    tools_file,
    type === 'module' && path,
    typeof servers === 'string' && expandHome(servers),
  ];
}

/** The project's files that a workspace's command names, and the settings and instructions in its repository. */
function filesOfAgent({ type, folder, command }: Section, directory: string): string[] {
  if (type !== 'workspace' || typeof folder !== 'string' || !Array.isArray(command)) return [];
  const named = command.map((word) => String(word).replace(/^--?[\w-]+=/, '')).filter((word) => !isAbsolute(word));
  const inFolder = [...named, ...Object.values(SETTINGS_IN_REPOSITORY), 'AGENTS.md', 'CLAUDE.md', 'GEMINI.md'];
  return [...named, ...inFolder.map((name) => join(folder, name))].filter((file) => isFile(resolve(directory, file)));
}

/** The files of a workspace's `home`. */
export function settingsOfAgent({ type, home }: Section, directory: string): string[] {
  const folder = type === 'workspace' && typeof home === 'string' ? resolve(directory, home) : undefined;
  if (!folder || !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : []));
}

/** With `${NAME}` left as it stands, so that a laptop and CI agree. */
export function configAsWritten(config: Config): Section {
  const { file } = config;
  if (file === undefined) return { ...config };
  const documents = parseYaml(readText(file, LIMITS.configBytes), file);
  return documents.find(({ value }) => value !== null)?.value as Section;
}

/** An empty list is as good as none, and the order of tripwires means nothing. */
function settingOf(key: string, value: unknown): unknown {
  if (value === undefined || (Array.isArray(value) && value.length === 0)) return null;
  if (TRIPWIRE_KEYS.includes(key) && Array.isArray(value)) return value.map(fingerprint).sort();
  return Object.hasOwn(connectionSettings.shape, key) ? withoutCredentials(value) : value;
}

export function targetsIn({ target, targets }: Section): { name: string; section: string; settings: Section }[] {
  const named = Object.entries(isRecord(targets) ? targets : {});
  return [
    { name: 'target', section: 'target', settings: target },
    ...named.map(([name, settings]) => ({ name, section: `targets.${name}`, settings })),
  ].flatMap((each) => (isRecord(each.settings) ? { ...each, settings: withoutCredentials(each.settings) } : []));
}
