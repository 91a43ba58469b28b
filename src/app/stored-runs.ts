import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/load.js';
import type { Manifest } from '../core/run.js';
import { type FinalRun, withFinalVerdicts } from '../evidence/final-verdicts.js';
import { FILES, RUNS_FOLDER } from '../store/layout.js';
import { openRun, readManifest } from '../store/reader.js';
import { UsageError } from '../util/errors.js';

const MOST_LOOKED_AT = 50;

/** The folders of the project's runs, the newest first. */
export function storedRuns({ directory }: Pick<Config, 'directory'>): string[] {
  const folder = join(directory, RUNS_FOLDER);
  const names = existsSync(folder) ? readdirSync(folder).sort().reverse() : [];
  return names.map((name) => join(folder, name)).filter((run) => existsSync(join(run, FILES.manifest)));
}

/** The newest run that went to its end and is wanted. One that cannot be read is passed over. */
export function latestRun(config: Config, isWanted: (manifest: Manifest) => boolean): FinalRun | undefined {
  for (const directory of config.file === undefined ? [] : storedRuns(config).slice(0, MOST_LOOKED_AT)) {
    try {
      const run = isWanted(readManifest(directory)) ? openRun(directory) : undefined;
      if (run?.ending && run.ending.stopped === undefined) return withFinalVerdicts(run);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
    }
  }
  return undefined;
}
