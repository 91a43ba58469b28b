import { existsSync } from 'node:fs';
import { configOfRun } from '../../app/request.js';
import { watchedOf } from '../../app/watched.js';
import { type Config, DEFAULT_CONFIG, loadOfflineConfig } from '../../config/load.js';
import type { StoredRun } from '../../core/run.js';
import { changesOf } from '../../measure/changes.js';
import { UsageError } from '../../util/errors.js';

/** The config in the working folder speaks of a run that was moved there only if it describes the same target. */
async function projectHere({ manifest }: StoredRun): Promise<Config | undefined> {
  if (!manifest.watched || !existsSync(DEFAULT_CONFIG)) return undefined;
  const config = loadOfflineConfig();
  const { watched } = await watchedOf(config);
  return changesOf('setting', manifest.watched.settings, watched.settings).length === 0 ? config : undefined;
}

/** The config of a run's project. Undefined where it cannot be seen from here: a report does without. */
export async function projectOfRun(
  run: StoredRun,
  named: string | undefined,
  warn: (message: string) => void,
): Promise<Config | undefined> {
  if (named !== undefined) return loadOfflineConfig(named);
  try {
    const file = configOfRun(run.directory);
    return file === undefined ? await projectHere(run) : loadOfflineConfig(file);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    warn(`The report does without the project, whose config cannot be read: ${error.message}`);
    return undefined;
  }
}
