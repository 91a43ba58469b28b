// Reads the file in which an MCP client keeps its servers. Keys that only a client needs are passed over.
import { homedir } from 'node:os';
import { basename, dirname, resolve, sep } from 'node:path';
import { findNodeAtLocation, getNodeValue, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import * as z from 'zod';
import { isTooDeep, LIMITS } from '../core/limits.js';
import type { McpServer } from '../core/mcp.js';
import { problemAt, validate } from '../parse/validate.js';
import type { Located } from '../parse/yaml.js';
import { flag } from '../settings/numbers.js';
import { didYouMean, type Problem, UsageError } from '../util/errors.js';
import { readText } from '../util/files.js';
import { isRecord } from '../util/json.js';
import { jsonSlipAt } from '../util/pasted.js';
import { parseDotEnv } from './dotenv.js';
import { expandVariables, type Variables } from './environment.js';

const MOST_SERVERS = 100;
/** Most clients; VS Code's mcp.json and settings.json; Zed; opencode; a plugin's file, which holds nothing else. */
const HOMES = [['mcpServers'], ['servers'], ['mcp', 'servers'], ['mcp.servers'], ['context_servers'], ['mcp'], []];
const CLIENT_FOLDER = /^\.(?:vscode|vs|cursor|gemini|roo|kiro|zed|windsurf|claude|amazonq)$/;
const CLIENT_VARIABLE = /\$\{(env|input):([^}]+)\}|\{env:(\w+)\}|\$\{([\w/]+)\}|^\$([A-Z_][A-Z\d_]*)$/g;

const word = z.union([z.string(), z.number(), z.boolean()], 'must be text').transform(String);
const words = z.array(word).nullish();
const byName = z.record(z.string(), word.nullable()).nullish();
const text = z.string().trim().nullish();

const entrySchema = z.object({
  type: text,
  transportType: text,
  command: z.union([z.string().trim(), z.array(word)], 'must be text, or a list of words').nullish(),
  args: words,
  env: byName,
  environment: byName,
  envFile: text,
  cwd: text,
  url: text,
  serverUrl: text,
  httpUrl: text,
  headers: byName,
  includeTools: words,
  tools: z.union([z.array(z.string()), z.string()]).nullish(),
  excludeTools: words,
  disabledTools: words,
});
const switchSchema = z.object({ disabled: flag.nullish(), enabled: flag.nullish() });

export interface ServerFile {
  servers: McpServer[];
  /** The folder that the client would have open. */
  workspace: string;
  /** What the environment gave it. */
  filledIn: { name: string; value: string }[];
}

export interface ServerChoice {
  /** The config's folder. */
  directory: string;
  only?: readonly string[];
  /** The variables that hold probegate's own keys. An `envFile` does not pass them on. */
  ownVariables?: readonly string[];
}

export function readServerFile(file: string, { directory, only, ownVariables = [] }: ServerChoice): ServerFile {
  const source = parseJsonWithComments(file);
  const at = (path: readonly string[]): unknown => path.reduce((value, key) => Object(value)[key], source.value);
  const home = HOMES.find((path) => listsServers(at(path), path.length > 0 && path.join() !== 'mcp'));
  if (!home) throw new UsageError([{ file, message: 'lists no servers under "mcpServers" or "servers"' }]);
  const entries = Object(at(home));
  const folder = dirname(resolve(file));
  const isInProject = CLIENT_FOLDER.test(basename(folder)) && dirname(folder) !== homedir();
  const workspace = isInProject ? dirname(folder) : basename(file) === '.mcp.json' ? folder : resolve(directory);
  const inputs = at([...home.slice(0, -1), 'inputs']);
  const filledIn: ServerFile['filledIn'] = [];
  const problems: Problem[] = (only ?? [])
    .filter((name) => !Object.hasOwn(entries, name))
    .map((name) => ({ file, message: `has no server "${name}". ${didYouMean(name, Object.keys(entries))}` }));

  const read = (name: string): McpServer | [] => {
    const path = [...home, name];
    const within = (value: unknown): Located => ({
      file,
      value: path.reduceRight((inner, key) => ({ [key]: inner }), value),
      lineOf: source.lineOf,
    });
    const checked = <Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> => {
      const whole = path.reduceRight<z.ZodType>((inner, key) => z.object({ [key]: inner }), schema);
      return path.reduce((outer, key) => Object(outer)[key], validate(whole, within(value))) as z.output<Schema>;
    };
    const { disabled, enabled } = checked(switchSchema, entries[name]);
    if (!only && (disabled || enabled === false)) return [];
    const written = withPlainVariables(checked(entrySchema, entries[name]), workspace, inputs);
    const { value, references } = expandVariables(written);
    for (const { name: variable, path: inner, value: found, isDefault } of references) {
      if (found === undefined)
        problems.push(problemAt(source, [...path, ...inner], `the environment variable ${variable} is not set`));
      else if (!isDefault) filledIn.push({ name: variable, value: found });
    }
    const { line, field = name } = problemAt(source, path, '');
    return serverOf(name, value as Entry, { file, line, field }, { workspace, ownVariables });
  };

  const names = Object.keys(entries).filter((name) => only?.includes(name) ?? true);
  if (names.length > MOST_SERVERS)
    throw new UsageError([{ file, message: `has more servers than the limit of ${MOST_SERVERS}` }]);
  const servers = names.flatMap((name) => {
    try {
      return read(name);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      problems.push(...error.problems);
      return [];
    }
  });
  if (problems.length > 0) throw new UsageError(problems);
  if (servers.length === 0) throw new UsageError([{ file, message: 'has no server that is enabled' }]);
  return { servers, workspace, filledIn };
}

type Entry = z.output<typeof entrySchema>;

function listsServers(value: unknown, isNamedSo: boolean): boolean {
  const entries = isRecord(value) ? Object.values(value) : [];
  return entries.some((entry) => isNamedSo || (isRecord(entry) && ('command' in entry || 'url' in entry)));
}

function parseJsonWithComments(file: string): Located {
  const refusal = (message: string, line?: number): UsageError => new UsageError([{ file, line, message }]);
  if (/\.(?:toml|ya?ml)$/i.test(file)) throw refusal('is not read. Write its servers as JSON, under "mcpServers"');
  const saved = readText(file, LIMITS.mapBytes);
  const lineAt = (offset: number): number => saved.slice(0, offset).split(/\r\n?|\n/).length;
  const errors: ParseError[] = [];
  let tree: ReturnType<typeof parseTree>;
  let value: unknown;
  try {
    tree = parseTree(saved, errors, { allowTrailingComma: true, allowEmptyContent: true });
    value = tree && getNodeValue(tree);
  } catch {
    throw refusal('is nested too deep');
  }
  const [error] = errors;
  if (error) {
    const fault =
      jsonSlipAt(saved, error.offset) ??
      printParseErrorCode(error.error)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase();
    throw refusal(`is not valid JSON: ${fault}`, lineAt(error.offset));
  }
  if (isTooDeep(value)) throw refusal('is nested too deep');
  const lineOf: Located['lineOf'] = (path) => {
    const node = tree && findNodeAtLocation(tree, path as (string | number)[]);
    return node ? lineAt(node.offset) : path.length > 0 ? lineOf(path.slice(0, -1)) : undefined;
  };
  return { file, value, lineOf };
}

/** Fills a client's own variables, and writes each way to name an environment variable as `${NAME}`. */
function withPlainVariables(entry: Entry, workspace: string, inputs: unknown): unknown {
  const known = new Map(
    Object.entries({
      workspaceFolder: workspace,
      workspaceRoot: workspace,
      CLAUDE_PROJECT_DIR: workspace,
      workspaceFolderBasename: basename(workspace),
      userHome: homedir(),
      pathSeparator: sep,
      '/': sep,
    }),
  );
  const plain = (whole: string, kind?: string, id = '', bare?: string, braced = '', alone?: string): string => {
    if (kind !== 'input') return known.get(braced) ?? (braced ? whole : `\${${id || bare || alone}}`);
    // VS Code would ask the user.
    const fallback = [inputs].flat().find((input) => Object(input).id === id);
    const name = id.replace(/([a-z])([A-Z])/g, '$1_$2').replace(/\W/g, '_');
    return `\${${name.toUpperCase()}${Object(fallback).default ? `:-${Object(fallback).default}` : ''}}`;
  };
  return JSON.parse(JSON.stringify(entry), (_key, value: unknown) =>
    typeof value === 'string' ? value.replace(CLIENT_VARIABLE, plain) : value,
  );
}

function serverOf(
  name: string,
  entry: Entry,
  place: McpServer['place'],
  { workspace, ownVariables }: { workspace: string; ownVariables: readonly string[] },
): McpServer {
  const { includeTools, excludeTools, disabledTools, tools } = entry;
  const included = includeTools ?? (Array.isArray(tools) && !tools.includes('*') ? tools : undefined);
  const offers = (tool: string): boolean =>
    (included?.includes(tool) ?? true) && !excludeTools?.includes(tool) && !disabledTools?.includes(tool);
  const type = (entry.type ?? entry.transportType ?? '').toLowerCase();
  const url = entry.httpUrl || entry.url || entry.serverUrl;
  const [program, ...args] = [entry.command ?? [], entry.args ?? []].flat();
  const hasCommand = Boolean(entry.command && program);
  if (url && !(hasCommand && /^(?:stdio|local|)$/.test(type))) {
    const transport = type === 'sse' ? 'sse' : entry.httpUrl || type.includes('http') ? 'http' : undefined;
    return { name, place, offers, kind: 'remote', url, headers: withoutNulls(entry.headers), transport };
  }
  if (!hasCommand) throw new UsageError([{ ...place, message: 'needs a "command" or a "url"' }]);
  const inHome = (path: string): string => path.replace(/^~(?=$|\/)/, () => homedir());
  const envFile = entry.envFile && resolve(workspace, inHome(entry.envFile));
  const fromFile: Variables = envFile ? parseDotEnv(readText(envFile, LIMITS.configBytes), {}, envFile).values : {};
  const passed = Object.entries(fromFile).filter(([variable]) => !ownVariables.includes(variable));
  const env = withoutNulls({ ...Object.fromEntries(passed), ...entry.environment, ...entry.env });
  const command = [program ?? '', ...args].map(inHome);
  return {
    name,
    place,
    offers,
    kind: 'local',
    command,
    env,
    envFile: envFile || undefined,
    cwd: resolve(workspace, inHome(entry.cwd ?? '.')),
  };
}

function withoutNulls(values: Record<string, string | null | undefined> | null | undefined): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values ?? {}).flatMap(([name, value]) => (typeof value === 'string' ? [[name, value]] : [])),
  );
}
