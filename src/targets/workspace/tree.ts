// Folders that an agent has written are hostile: nothing here follows a link in one.
import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmSync,
  type Stats,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';

const ENTRIES_A_TURN = 500;
const OWNER = { folder: 0o700, file: 0o600 };

/** By path, with `/` between names. A folder comes before what it holds. */
export type Listing = Map<string, Stats>;

/** Lists a folder of probegate's own, and takes back the rights that an agent has taken from its owner. */
export async function listTree(root: string): Promise<Listing> {
  const listing: Listing = new Map();
  const folders = [''];
  chmodSync(root, OWNER.folder);
  for (const folder of folders) {
    for (const name of readdirSync(join(root, folder))) {
      const path = folder ? `${folder}/${name}` : name;
      // A name that is not UTF-8 is read as one that is not there, or as its neighbour's.
      if (listing.has(path)) throw new Error(`The name of ${path} is not UTF-8`);
      const stats = lstatSync(`${root}/${path}`);
      const needed = stats.isDirectory() ? OWNER.folder : stats.isFile() ? 0o400 : 0;
      if ((stats.mode & needed) !== needed) chmodSync(`${root}/${path}`, stats.mode | needed);
      if (stats.isDirectory()) folders.push(path);
      if (listing.set(path, stats).size % ENTRIES_A_TURN === 0) await setImmediate();
    }
  }
  return listing;
}

/** A program cannot set back the time of a change. A folder's own time says only that its entries have changed. */
export function isUnchanged(before: Stats | undefined, after: Stats): boolean {
  if (!before || before.mode !== after.mode) return false;
  return (
    after.isDirectory() || (before.ctimeMs === after.ctimeMs && before.ino === after.ino && before.size === after.size)
  );
}

/** Makes a new folder, file or link like the given one. A file shares nothing with its original, as a hard link would. */
export function copyEntry(from: string, to: string, stats: Stats, linkTarget?: string): void {
  if (stats.isDirectory()) mkdirSync(to, { mode: stats.mode | OWNER.folder });
  else if (stats.isSymbolicLink()) symlinkSync(linkTarget ?? readlinkSync(from), to);
  else {
    copyFileSync(from, to, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
    // Build tools and git go by it.
    utimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);
  }
}

export async function copyListed(listing: Iterable<[string, Stats]>, from: string, to: string): Promise<void> {
  let count = 0;
  for (const [path, stats] of listing) {
    copyEntry(`${from}/${path}`, `${to}/${path}`, stats);
    if (++count % ENTRIES_A_TURN === 0) await setImmediate();
  }
}

/** Writes a new file, in the place of whatever stands at its path or in the way to it. */
export function writeWithin(root: string, path: string, content: string | Buffer, mode = 0o644): void {
  const names = path.split('/');
  let at = root;
  for (const name of names.slice(0, -1)) {
    at = join(at, name);
    if (lstatSync(at, { throwIfNoEntry: false })?.isDirectory()) continue;
    rmSync(at, { force: true });
    mkdirSync(at);
  }
  rmSync(join(root, path), { force: true, recursive: true });
  writeFileSync(join(root, path), content, { flag: 'wx', mode });
}

export async function removeTree(root: string): Promise<void> {
  const remove = (): Promise<void> => rm(root, { recursive: true, force: true });
  await remove().catch(() => listTree(root).then(remove));
}
