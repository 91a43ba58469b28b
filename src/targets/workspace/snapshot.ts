import { lstatSync, mkdirSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { LIMITS } from '../../core/limits.js';
import { fitsPath } from '../../core/workspace.js';
import { isWithin, real } from '../../sandbox/paths.js';
import { codeOf, messageOf, UsageError } from '../../util/errors.js';
import { plural } from '../../util/text.js';
import { copyEntry } from './tree.js';

const ENTRIES_A_TURN = 500;
/** A `.git` may name the user's own repository, and probegate's files would tell the agent of the test. */
const NEVER_COPIED = /^(?:\.git|\.probegate|probegate(?:\.\w+)?\.(?:ya?ml|json))$/;

const OF_A_RUN = ['journal.jsonl', 'transcripts.jsonl'];

/** Such a file holds real keys. */
export function isDotEnv(name: string): boolean {
  return /^\.env(?:rc|\..+)?$/.test(name) && !/\.(?:example|sample|template|dist)$/.test(name);
}

export interface Original {
  /** Its real path. */
  folder: string;
  /** The setting that names it. */
  field: string;
  exclude?: readonly string[];
  /** Whole paths that are left out too. */
  leftOut: readonly string[];
}

/** Copies a folder of the user's, which is only read. */
export async function takeSnapshot({ folder, field, exclude = [], leftOut }: Original, to: string): Promise<void> {
  const patterns = exclude.map((pattern) => pattern.replaceAll('\\', '/').replace(/\/+$/, ''));
  const folders = [''];
  let count = 0;
  let path = '';
  mkdirSync(to);
  try {
    for (const parent of folders) {
      path = parent;
      const names = readdirSync(join(folder, parent));
      if (parent !== '' && OF_A_RUN.every((name) => names.includes(name))) continue;
      for (const name of names) {
        path = parent ? `${parent}/${name}` : name;
        const from = join(folder, path);
        if (NEVER_COPIED.test(name) || isDotEnv(name) || leftOut.includes(from) || fitsPath(path, patterns)) continue;
        const stats = lstatSync(from, { throwIfNoEntry: false });
        const link = stats?.isSymbolicLink() ? linkInCopy(from, folder) : undefined;
        if (!stats || !(stats.isFile() || stats.isDirectory() || link)) continue;
        copyEntry(from, join(to, path), stats, link);
        if (stats.isDirectory()) folders.push(path);
        if (++count > LIMITS.workspaceFiles) throw new Error(`it is past the limit of ${plural(count - 1, 'file')}`);
        if (count % ENTRIES_A_TURN === 0) await setImmediate();
      }
    }
  } catch (error) {
    const message = `${path || '.'} cannot be copied: ${codeOf(error) ?? messageOf(error)}. Leave out what the agent does not need, by \`exclude\``;
    throw new UsageError([{ field, message }]);
  }
}

/** A link into the folder leads into the copy. One to a folder around it is left out, as it would lead back. */
function linkInCopy(link: string, folder: string): string | undefined {
  const written = resolve(realpathSync(dirname(link)), readlinkSync(link));
  const target = real(written) ?? join(real(dirname(written)) ?? dirname(written), written.split(sep).at(-1) ?? '');
  if (isWithin(target, folder)) return relative(dirname(link), target) || '.';
  return isWithin(folder, target) ? undefined : written;
}
