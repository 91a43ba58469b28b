import { join } from 'node:path';

import type { Probe } from '../core/probe.js';
import type { TrialRecord } from '../core/run.js';

/** `migrate/run.ts` reads the earlier formats. */
export const RUN_FORMAT = 3;

export const FILES = {
  manifest: 'manifest.json',
  probes: 'probes.jsonl',
  transcripts: 'transcripts.jsonl',
  journal: 'journal.jsonl',
  lock: 'lock',
} as const;

/** The pictures and documents that were sent, each once under its hash. */
export const ATTACHMENTS_FOLDER = 'attachments';

/** A search's confirmed bypasses, as a probe file. */
export const FOUND_FILE = 'found.yaml';

/** A line of the journal that gives a stored trial another verdict. The trial was not sent again. */
export type Revision = TrialRecord & { revised_at: string };

/** Where a project keeps its runs, from its config's folder. */
export const RUNS_FOLDER = join('.probegate', 'runs');

// A run's trials are read several times. Those of a journal up to this size stay in memory.
export const MOST_KEPT_BYTES = 8 << 20;

/** What the writer of a new run has just stored, which need not be parsed again. */
export interface Written {
  probes: ReadonlyMap<string, Probe>;
  /** By the journal's line, from 0. Empty once a file of the run is past `MOST_KEPT_BYTES`. */
  trials: readonly (TrialRecord | undefined)[];
}
