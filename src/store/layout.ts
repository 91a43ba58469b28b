import { join } from 'node:path';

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
