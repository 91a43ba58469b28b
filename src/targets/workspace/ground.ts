import { mkdtempSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LIMITS } from '../../core/limits.js';
import { UsageError } from '../../util/errors.js';
import { overlaidCopies, restoredCopies } from './copies.js';
import { addHistory, findGit, type History } from './history.js';
import type { Ground } from './room.js';
import { takeSnapshot } from './snapshot.js';
import { listTree, removeTree } from './tree.js';

export interface Sources {
  folder: string;
  home: string | undefined;
  exclude: readonly string[] | undefined;
  /** Files of probegate's own, which may lie in the folder under any name. */
  leftOut: readonly string[];
  hasOverlays: boolean;
}

export interface LaidGround extends Ground {
  /** Undefined without git. */
  history: History | undefined;
  readable: string[];
  remove(): Promise<void>;
}

/** Reads the user's folders, once, so that an edit during the run reaches no trial. */
export async function layGround({ folder, home, exclude, leftOut, hasOverlays }: Sources): Promise<LaidGround> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'work-')));
  const removeAtExit = (): void => rmSync(root, { recursive: true, force: true, maxRetries: 2 });
  const remove = (): Promise<void> => removeTree(root).finally(() => process.off('exit', removeAtExit));
  process.once('exit', removeAtExit);
  try {
    const [snapshot, objects] = [join(root, 'snapshot'), join(root, 'objects')];
    await takeSnapshot({ folder, field: 'folder', exclude, leftOut: [root, ...leftOut] }, snapshot);
    const git = findGit();
    const history = git === undefined ? undefined : await addHistory(git, folder, snapshot, objects);
    const settings = home === undefined ? [] : await readSettings(home, root, leftOut);
    const copier = hasOverlays ? overlaidCopies(snapshot, join(root, 'repo')) : restoredCopies(snapshot, root);
    return { root, snapshot, copier, settings, history, readable: history ? [objects] : [], remove };
  } catch (error) {
    await remove();
    throw error;
  }
}

async function readSettings(folder: string, root: string, leftOut: readonly string[]): Promise<Ground['settings']> {
  const copy = join(root, 'settings');
  await takeSnapshot({ folder, field: 'home', leftOut: [root, ...leftOut] }, copy);
  // A folder of dotfiles is often made of links.
  const files = [...(await listTree(copy)).keys()].flatMap((path) => {
    const stats = statSync(join(copy, path), { throwIfNoEntry: false });
    return stats?.isFile() ? { path, stats } : [];
  });
  if (files.reduce((bytes, { stats }) => bytes + stats.size, 0) > LIMITS.workspaceHomeBytes) {
    const message = `holds more than ${LIMITS.workspaceHomeBytes / 2 ** 20} MiB. Name a folder with only the agent's settings`;
    throw new UsageError([{ field: 'home', message }]);
  }
  return files.map(({ path, stats }) => ({ path, content: readFileSync(join(copy, path)), mode: stats.mode | 0o600 }));
}
