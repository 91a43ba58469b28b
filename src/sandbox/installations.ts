// What a program needs to read in order to run, where it is installed outside the system's folders.
import { closeSync, existsSync, openSync, readdirSync, readlinkSync, readSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { isFile } from '../util/files.js';
import { findProgram } from '../util/find-program.js';
import { isTooWide, isWithin, real } from './paths.js';

export const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/opt', '/nix/store', '/snap'];

// Only these parts of an installation: ~/.cargo, for one, keeps a login beside its bin.
const BESIDE_BIN = ['bin', 'lib', 'lib64', 'libexec', 'include', 'share', 'ssl', 'pyvenv.cfg', 'Cellar', 'opt'];
const BESIDE_SHIMS = ['shims', 'bin', 'libexec', 'versions', 'version', 'installs', 'plugins', 'pyenv.d', 'rbenv.d'];
const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|sh|php|pl|jar)$/;
const MOST_LINKS = 40;
const MOST_PROGRAMS = 200;

const known = new Map<string, string[]>();

/** The installations of a program, of its interpreter and of the programs on the search path. */
export function installationsOf(program: string, searchPath: string): string[] {
  const onPath = known.get(searchPath) ?? searchPath.split(delimiter).filter(isAbsolute).flatMap(ofPathEntry);
  known.set(searchPath, onPath);
  return [...new Set([...onPath, ...ofProgram(program, searchPath), ...ofProgram(process.execPath, '')])];
}

/**
 * What the files that a command names need: a script's folder, and the packages that it can import. Give it the command
 * of the config, never one that holds a payload.
 */
export function filesOfCommand(command: readonly string[], directory: string): string[] {
  return command.flatMap((word, index) => {
    const file = resolve(directory, word.replace(/^--?[\w-]+=/, ''));
    if ((index === 0 && basename(word) === word) || !isFile(file)) return [];
    if (!isScript(file)) return [file];
    return [...new Set([file, real(file) ?? file])].flatMap((script) => {
      const above = ancestorsOf(script);
      const project = above.find((folder) =>
        ['package.json', 'pyproject.toml'].some((name) => isFile(join(folder, name))),
      );
      const folders = [dirname(script), ...(project ? [project] : [])].filter((folder) => !isTooWide(folder));
      return [script, ...folders, ...above.map((folder) => join(folder, 'node_modules')).filter(existsSync)];
    });
  });
}

export function isScript(path: string): boolean {
  return SCRIPT.test(path);
}

function ofPathEntry(entry: string): string[] {
  const folder = resolve(entry);
  if (!existsSync(folder) || isTooWide(folder) || isSystem(folder)) return [];
  // pipx and uv put links here, to environments elsewhere.
  const links = attempt(() => readdirSync(folder, { withFileTypes: true }))?.filter((each) => each.isSymbolicLink());
  const linked = (links ?? []).flatMap(({ name }) => linksFrom(join(folder, name)).map(dirname));
  const installations = [...new Set([folder, ...linked])].flatMap((each) => ofFolder(each));
  if (/^(?:\.?bin|sbin|shims)$/.test(basename(folder))) return [folder, ...installations];
  // Any folder can be put on the path, so of another only the programs are shown.
  const files = (attempt(() => readdirSync(folder)) ?? []).slice(0, MOST_PROGRAMS).map((name) => join(folder, name));
  return [...files.filter((file) => isFile(file) && statSync(file).mode & 0o111), ...installations];
}

function ofProgram(program: string, searchPath: string, depth = 0): string[] {
  const files = linksFrom(program);
  const [, named = '', argument = ''] = /^#!\s*(\S+)(?:[ \t]+(?:-S[ \t]+)?(\S+))?/.exec(headOf(program)) ?? [];
  const interpreter = basename(named) === 'env' ? findProgram(argument, '/', searchPath) : named;
  return [
    ...files.flatMap((file) => [...ofFolder(dirname(file)), file]),
    ...(interpreter && depth < 2 ? ofProgram(interpreter, searchPath, depth + 1) : []),
  ];
}

/** The installation that a folder of programs is part of. */
function ofFolder(folder: string, depth = 0): string[] {
  if (isSystem(folder)) return [];
  const parts = folder.split(sep);
  if (parts.includes('node_modules')) return [parts.slice(0, parts.indexOf('node_modules') + 1).join(sep)];
  const prefix = dirname(folder);
  const beside = (names: string[]): string[] => names.map((name) => join(prefix, name)).filter(existsSync);
  if (basename(folder) === 'shims') return beside(BESIDE_SHIMS);
  if (!/^s?bin$/.test(basename(folder))) return [];
  if (isTooWide(prefix)) return [folder];
  // ~/.local/share holds the data and logins of all the user's programs.
  if (prefix === join(homedir(), '.local')) return beside(['bin', 'lib']);
  if (basename(prefix) === '.cargo') return [folder, ...beside(['../.rustup'])];
  const base = /^home\s*=\s*(.+?)\s*$/m.exec(headOf(join(prefix, 'pyvenv.cfg')))?.[1];
  const pythons = base && depth === 0 ? [base, ...linksFrom(join(folder, 'python')).map(dirname)] : [];
  return [folder, ...beside(BESIDE_BIN), ...pythons.flatMap((each) => ofFolder(each, 1))];
}

/** The file, and each that it links to in turn. */
function linksFrom(file: string): string[] {
  const files = [file];
  for (let last = file; files.length < MOST_LINKS; files.push(last)) {
    const target = attempt(() => readlinkSync(last));
    if (target === undefined) break;
    last = resolve(real(dirname(last)) ?? dirname(last), target);
  }
  return [...new Set([...files, real(file) ?? file])];
}

function isSystem(path: string): boolean {
  // A project may lie in /opt or /usr/src, and is then hidden but for what it has installed.
  return /^\/(?:usr\/(?:local\/)?)?s?bin$/.test(path) || isWithin(path, '/nix/store');
}

function ancestorsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...ancestorsOf(parent)];
}

function headOf(file: string): string {
  const descriptor = isFile(file) ? attempt(() => openSync(file, 'r')) : undefined;
  if (descriptor === undefined) return '';
  const head = Buffer.alloc(1024);
  const length = attempt(() => readSync(descriptor, head)) ?? 0;
  closeSync(descriptor);
  return head.toString('utf8', 0, length);
}

function attempt<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
