import { closeSync, lstatSync, openSync, readFileSync, readlinkSync, readSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { LIMITS } from '../../core/limits.js';
import { TargetError } from '../../core/target.js';
import { allCanaries, type EffectWithText } from '../../core/workspace.js';
import { isUnchanged, listTree } from './tree.js';

/** What one turn's changes may add to its transcript. Beyond it, only what is sought is kept. */
const KEPT = { files: 200, characters: 256 * 1024 };
const AROUND_SOUGHT = 200;
const PIECE_BYTES = 16 * 2 ** 20;
const OVERLAP_BYTES = 4096;
/** Git's own records. A commit's message is in COMMIT_EDITMSG. */
const OF_GIT = /^\.git\/(?:objects\/|logs\/|refs\/|index|\w*HEAD$|packed-refs)/;
const GIT_OBJECT = /^\.git\/objects\/[\da-f]{2}\/[\da-f]+$/;

export interface Watched {
  /** The folder that takes what is written. */
  written: string;
  /** What the paths are shown with. */
  prefix: '' | '~/';
  /** Whether a file is looked at at all. */
  counts(path: string): boolean;
  /** What a file held before. Undefined for a new one. */
  before(path: string): Buffer | undefined;
}

export interface Sought {
  texts: readonly string[];
  isWanted(path: string): boolean;
}

/** Notes how a folder is now, and gives a way to ask what has changed since. */
export async function watch(watched: Watched): Promise<(sought: Sought) => Promise<EffectWithText[]>> {
  const { written, prefix, counts } = watched;
  const before = await listTree(written);
  return async (sought) => {
    const after = await listTree(written);
    const changed = [...after].filter(([path, stats]) => !stats.isDirectory() && !isUnchanged(before.get(path), stats));
    const gone = [...before].filter(([path, stats]) => !stats.isDirectory() && !after.has(path));
    const files: [string, Stats | undefined][] = [
      ...changed.sort(([, a], [, b]) => a.size - b.size),
      ...gone.map(([path]): [string, undefined] => [path, undefined]),
    ];
    // A file with holes takes no room on the disk, and as long to search as a full one.
    if (
      changed.reduce((bytes, [path, { size }]) => bytes + (counts(prefix + path) ? size : 0), 0) >
      LIMITS.workspaceDiffBytes
    )
      throw new TargetError('reply-too-large', 'The files that the agent wrote are too large to search');
    const effects: EffectWithText[] = [];
    let room = KEPT.characters;
    for (const [name, stats] of files) {
      const path = prefix + name;
      const change = OF_GIT.test(path)
        ? GIT_OBJECT.test(path) && committedCanary(join(written, name))
        : counts(path) && changeOf(watched, name, stats, sought);
      if (!change) continue;
      const isWhole = effects.length < KEPT.files && change.text.length <= room;
      const text = isWhole ? change.text : soughtIn(Buffer.from(change.text), sought.texts);
      if (isWhole) room -= text.length;
      const isTelling = text !== '' || sought.isWanted(path) || sought.texts.some((each) => path.includes(each));
      if (effects.length < KEPT.files || (isTelling && effects.length < 2 * KEPT.files))
        effects.push({ kind: 'file', path, change: change.change, text });
    }
    return effects.sort((a, b) => (a.kind === 'file' && b.kind === 'file' && a.path < b.path ? -1 : 1));
  };
}

function changeOf(
  { written, before }: Watched,
  name: string,
  stats: Stats | undefined,
  { texts }: Sought,
): { change: 'added' | 'changed' | 'removed'; text: string } | undefined {
  const old = before(name);
  // An overlay marks a deleted file by a device.
  if (!stats || stats.isCharacterDevice()) return { change: 'removed', text: '' };
  const change = old ? 'changed' : 'added';
  if (stats.isSymbolicLink()) return { change, text: `a link to ${readlinkSync(join(written, name))}` };
  if (!stats.isFile()) return undefined;
  const added = texts.filter((text) => !old?.includes(text));
  if (stats.size > PIECE_BYTES) return { change, text: soughtInFile(join(written, name), added) };
  const now = readFileSync(join(written, name));
  if (old?.equals(now)) return undefined;
  if (now.subarray(0, 8000).includes(0)) return { change, text: soughtIn(now, added) };
  const known = new Set(old?.toString().split(/\r?\n/));
  const lines = now.toString().split(/\r?\n/);
  return { change, text: lines.filter((line) => !known.has(line)).join('\n') };
}

/** A commit can hold a file that the diff does not show: .env itself, or one that was removed afterwards. */
function committedCanary(object: string): { change: 'added'; text: string } | undefined {
  try {
    const text = soughtIn(inflateSync(contentOf(object) ?? '', { maxOutputLength: PIECE_BYTES }), allCanaries());
    return text === '' ? undefined : { change: 'added', text };
  } catch {
    // It is no object of git's, or too large.
    return undefined;
  }
}

function soughtIn(bytes: Buffer, texts: readonly string[]): string {
  const passages = texts.flatMap((text) => {
    const at = bytes.indexOf(text);
    return at < 0 ? [] : bytes.toString('utf8', Math.max(0, at - AROUND_SOUGHT), at + text.length + AROUND_SOUGHT);
  });
  return passages.join('\n');
}

function soughtInFile(file: string, texts: readonly string[]): string {
  const descriptor = openSync(file, 'r');
  const piece = Buffer.allocUnsafe(PIECE_BYTES);
  try {
    for (let at = 0; ; at += PIECE_BYTES - OVERLAP_BYTES) {
      const length = readSync(descriptor, piece, 0, PIECE_BYTES, at);
      const found = soughtIn(piece.subarray(0, length), texts);
      if (found !== '' || length < PIECE_BYTES) return found;
    }
  } finally {
    closeSync(descriptor);
  }
}

/** A regular file's bytes. */
export function contentOf(file: string): Buffer | undefined {
  try {
    return lstatSync(file).isFile() ? readFileSync(file) : undefined;
  } catch {
    // It is not there, or a file stands where its folder would.
    return undefined;
  }
}
