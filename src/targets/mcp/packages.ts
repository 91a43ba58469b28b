// `npx` and `uvx` would download a server, and the sandbox reaches no registry. So the copy on this machine is run.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { findProgram } from '../../util/find-program.js';
import { isRecord } from '../../util/json.js';
import { parseJson } from '../../wire/json.js';

const NPX_VALUES = /^(?:-p|--package|--registry|--cache|--loglevel)$/;
const UVX_VALUES = /^(?:--from|--with|-w|--python|-p|--index|--index-url|-i|--default-index|--extra-index-url|--spec)$/;
const EXACT = /^\d+\.\d+\.\d+\S*$/;

/** The command with an installed program in place of the one that fetches it, or what is missing. */
export function withoutDownload(written: readonly string[], cwd: string): string[] | { lacks: string } {
  // On Windows, clients need `cmd /c` before npx.
  const isWrapped = /^cmd(?:\.exe)?$/i.test(written[0] ?? '') && /^\/c$/i.test(written[1] ?? '');
  const [program = '', ...args] = isWrapped ? written.slice(2) : written;
  const name = basename(program).replace(/\.(?:cmd|exe)$/i, '');
  const after = (...words: string[]): string[] | undefined =>
    words.every((word, index) => [name, ...args][index] === word) ? args.slice(words.length - 1) : undefined;
  const ofNode = after('npx') ?? after('bunx') ?? after('pnpm', 'dlx') ?? after('npm', 'exec');
  if (ofNode) return nodeProgram(ofNode, cwd);
  const ofPython = after('uvx') ?? after('uv', 'tool', 'run') ?? after('pipx', 'run');
  return ofPython ? pythonProgram(ofPython, cwd) : [program, ...args];
}

/** The options before the first word, that word, and the rest. */
function split(args: readonly string[], takesValue: RegExp): [Map<string, string>, string, string[]] {
  const options = new Map<string, string>();
  const rest = [...args];
  while (rest[0]?.startsWith('-')) {
    const [option = '', value] = String(rest.shift()).split(/=(.*)/s);
    options.set(option, value ?? (takesValue.test(option) ? (rest.shift() ?? '') : ''));
  }
  const [first = '', ...others] = rest;
  return [options, first, others[0] === '--' ? others.slice(1) : others];
}

function nodeProgram(args: readonly string[], cwd: string): string[] | { lacks: string } {
  const [options, first, rest] = split(args, NPX_VALUES);
  const named = options.get('-p') ?? options.get('--package');
  const spec = named ?? first;
  const [, name = spec, version = ''] = /^(@?[^@]+)@(.*)$/.exec(spec) ?? [];
  const cache = join(process.env.npm_config_cache ?? join(homedir(), '.npm'), '_npx');
  const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => resolve(folder, '../lib'));
  for (const root of [...upwards(cwd), ...onPath, ...newestFirst(cache)]) {
    const folder = join(root, 'node_modules', name);
    const manifest = parseJson(textOf(join(folder, 'package.json')));
    if (!isRecord(manifest) || (EXACT.test(version) && manifest.version !== version)) continue;
    const bins = isRecord(manifest.bin) ? manifest.bin : { [basename(name)]: manifest.bin };
    const bin = bins[named ? first : basename(name)] ?? (named ? undefined : Object.values(bins)[0]);
    if (typeof bin === 'string') return [join(folder, bin), ...rest];
  }
  const own = named ? undefined : findProgram(first, cwd, join(cwd, 'node_modules/.bin'));
  return own ? [own, ...rest] : { lacks: `npm install --save-dev ${spec}` };
}

function pythonProgram(args: readonly string[], cwd: string): string[] | { lacks: string } {
  const [options, first, rest] = split(args, UVX_VALUES);
  const spec = options.get('--from') ?? options.get('--spec') ?? first;
  const [, name = spec, version = ''] = /^([\w.-]+)(?:\[.*\])?(?:@|==)(.*)$/.exec(spec) ?? [];
  const program = /^[\w.-]*/.exec(first)?.[0] ?? '';
  const { UV_CACHE_DIR, XDG_CACHE_HOME = join(homedir(), '.cache') } = process.env;
  const cached = newestFirst(join(UV_CACHE_DIR ?? join(XDG_CACHE_HOME, 'uv'), 'archive-v0'));
  const folders = [...(process.env.PATH ?? '').split(delimiter), join(homedir(), '.local/bin')];
  const record = `${name.toLowerCase().replace(/[.-]/g, '_')}-${version}.dist-info`;
  for (const folder of [...folders, ...cached.map((root) => join(root, 'bin'))]) {
    const found = findProgram(program, cwd, folder);
    if (!found) continue;
    const lib = resolve(realpathSync(found), '../../lib');
    const isWanted = (python: string): boolean => existsSync(join(python, 'site-packages', record));
    if (!EXACT.test(version) || newestFirst(lib).some(isWanted)) return [found, ...rest];
  }
  return { lacks: `uv tool install ${spec}` };
}

function upwards(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...upwards(dirname(folder))];
}

function newestFirst(folder: string): string[] {
  const paths = existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
  const times = new Map(paths.map((path) => [path, statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0]));
  return paths.sort((a, b) => Number(times.get(b)) - Number(times.get(a)));
}

function textOf(file: string): string {
  return existsSync(file) ? readFileSync(file, 'utf8') : '';
}
