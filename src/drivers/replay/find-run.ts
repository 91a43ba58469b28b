import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { configOfRun } from '../../app/request.js';
import { DEFAULT_CONFIG } from '../../config/load.js';
import { FILES } from '../../store/layout.js';
import { readManifest } from '../../store/reader.js';
import { UsageError } from '../../util/errors.js';
import { excerpt } from '../../util/text.js';

/** A page may lie in a home folder, so the search is bounded. */
const MOST = { depth: 6, folders: 20_000 };
const NO_RUNS_HERE = new Set(['node_modules', '.git', '.venv', 'venv', '__pycache__']);

/** A folder that cannot be read, or whose manifest is another program's, is passed over. */
function orElse<Value>(read: () => Value, fallback: Value): Value {
  try {
    return read();
  } catch {
    return fallback;
  }
}

/** The runs under `root`, or those with this id, which the shards of a run may share. The nearest come first. */
export function runsUnder(root: string, id?: string): string[] {
  const found: string[] = [];
  const queue = [{ folder: root, depth: 0 }];
  for (const { folder, depth } of queue) {
    const own = orElse<string | undefined>(() => readManifest(folder).id, undefined);
    if (own !== undefined && own === (id ?? own)) found.push(folder);
    if (depth === MOST.depth || queue.length >= MOST.folders) continue;
    for (const entry of orElse(() => readdirSync(folder, { withFileTypes: true }), [])) {
      if (entry.isDirectory() && !NO_RUNS_HERE.has(entry.name))
        queue.push({ folder: join(folder, entry.name), depth: depth + 1 });
    }
  }
  return found;
}

/** The config that the run was made with, in a checkout whose root is the working folder. */
function configInCheckout(directory: string): string | undefined {
  const { repository, request } = readManifest(directory);
  const name = basename((request.config ?? DEFAULT_CONFIG).replaceAll('\\', '/'));
  return [join(repository?.folder ?? '.', name), name].find((file) => existsSync(file));
}

/** `run` is a run's folder or its id. An id is looked for in `places`, and then under the working folder. */
export function locateRun(run: string, places: readonly string[]): { folders: string[]; config: string | undefined } {
  if (existsSync(join(run, FILES.manifest)))
    return { folders: [run], config: configOfRun(run) ?? configInCheckout(run) };
  for (const place of [...places, '.']) {
    const folders = runsUnder(place, run);
    if (folders[0] !== undefined) return { folders, config: configInCheckout(folders[0]) ?? configOfRun(folders[0]) };
  }
  throw new UsageError(
    `"${excerpt(run)}" is not a run's folder, nor the id of a run under ${[...places, 'the working folder'].join(' or ')}. ` +
      'Unpack the downloaded run there, or give its folder to --run',
  );
}
