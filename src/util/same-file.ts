import { readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';

const MOST_LINKS = 40;

/** Undefined where the path leads nowhere, for whatever reason. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Where a write to the path would land, through links, whether or not the file exists yet. */
export function realPathOf(path: string, links = 0): string {
  if (statOf(path)?.isFile() || statOf(path)?.isDirectory()) return realpathSync.native(path);
  if (dirname(path) === path || links > MOST_LINKS) return resolve(path);
  const folder = realPathOf(dirname(path), links);
  const target = linkTargetOf(join(folder, basename(path)));
  if (target === undefined) return join(folder, basename(path));
  return realPathOf(isAbsolute(target) ? target : folder + sep + target, links + 1);
}

function linkTargetOf(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** The same for every spelling of a file, hard links and a disk that ignores letter case included. */
export function identityOf(path: string): string {
  const real = realPathOf(path);
  if (!statOf(real)) return real;
  const { dev, ino } = statSync(real, { bigint: true });
  return ino === 0n ? real : `${dev}:${ino}`;
}
