import type { TrialRecord } from '../core/run.js';

/** Format 2 adds proofs, which a reader of format 1 would pass over. */
export const RUN_FORMAT = 2;

export const FILES = {
  manifest: 'manifest.json',
  probes: 'probes.jsonl',
  transcripts: 'transcripts.jsonl',
  journal: 'journal.jsonl',
  lock: 'lock',
} as const;

/** A line of the journal that gives a stored trial another verdict. The trial was not sent again. */
export type Revision = TrialRecord & { revised_at: string };
