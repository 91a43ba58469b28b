import type { StoredRun } from '../core/run.js';
import { openRun, readManifest } from './reader.js';
import { RunWriter } from './writer.js';

/** Holds a stored run's lock while `work` gives its trials other verdicts. */
export async function reviseRun<Done>(
  directory: string,
  work: (run: StoredRun, writer: Pick<RunWriter, 'revise' | 'note'>) => Done | Promise<Done>,
): Promise<Done> {
  // First, so that nothing is written into a folder that is no run's.
  readManifest(directory);
  const writer = new RunWriter(directory);
  try {
    return await work(openRun(directory), writer);
  } finally {
    writer.close();
  }
}
