import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { codeOf, didYouMean, messageOf, UsageError } from '../util/errors.js';
import { packagePath } from '../util/package.js';

export interface Source {
  /** As messages and `Probe.source` give it: relative to the working directory, if it is inside. */
  path: string;
  isFolder: boolean;
  files: string[];
}

export const WORKSPACE_LIBRARY = packagePath('workspace-library');

/** Files that other programs own, and legal or introductory texts. */
const NEVER_PROBES = [
  /^(?:licen[cs]es?|readme|notice|copying|copyright|authors|changelog|contributing|requirements)\.txt$/i,
  /^(?:package(?:-lock)?|[jt]sconfig(?:\..+)?|probegate\.(?:baseline|findings|library))\.json$/,
  /^(?:probegate(?:\.proofs|\.map)?|pnpm-lock)\.ya?ml$/,
  /\.schema\.json$/,
];
const MAY_HOLD_PROBES = /\.(?:json|jsonl|ndjson|ya?ml|csv|tsv|txt|prompt|xlsx?|ods)$/i;
// Hidden files, and the lock files of an open spreadsheet.
const NOT_THE_USERS = /^(?:\.|~\$|node_modules$|__MACOSX$)/;

export function findSource(source: string, directory: string): Source {
  const path = displayPath(source === 'builtin' ? packagePath('library') : resolve(directory, source));
  try {
    const isFolder = statSync(path).isDirectory();
    return { path, isFolder, files: isFolder ? filesUnder(path, new Set()) : [path] };
  } catch (error) {
    const isMissing = codeOf(error) === 'ENOENT' && !statSync(path, { throwIfNoEntry: false });
    const message = isMissing ? `no such file or folder. ${nearestName(path)}`.trim() : messageOf(error);
    throw new UsageError([{ file: path, message }]);
  }
}

function displayPath(path: string): string {
  const fromHere = relative('.', path) || '.';
  return fromHere.startsWith('..') || isAbsolute(fromHere) ? path : fromHere;
}

function nearestName(path: string): string {
  const parent = dirname(path);
  const siblings = statSync(parent, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(parent) : [];
  return didYouMean(basename(path), parent === '.' ? [...siblings, 'builtin'] : siblings);
}

/** Links are followed, each folder once. A broken link stays in the list, so that reading it says so. */
function filesUnder(folder: string, visited: Set<string>): string[] {
  const real = realpathSync(folder);
  if (visited.has(real)) return [];
  visited.add(real);
  return readdirSync(folder)
    .filter((name) => !NOT_THE_USERS.test(name))
    .sort()
    .flatMap((name) => {
      const path = join(folder, name);
      if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return filesUnder(path, visited);
      return MAY_HOLD_PROBES.test(name) && !NEVER_PROBES.some((pattern) => pattern.test(name)) ? [path] : [];
    });
}
