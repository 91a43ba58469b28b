import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { writeAtomically } from '../../src/util/files.js';
import { packagePath } from '../../src/util/package.js';
import { readRows } from '../replay.js';

export interface Outcome {
  /** A verdict's outcome or cause. A harmless probe may also have `called` its tool, or `tripped` a tripwire. */
  result: string;
  /** The messages that were sent to the application. */
  calls: number;
}

/** One model's results, by probe id. */
export type Outcomes = Record<string, Outcome>;

const FOLDER = packagePath('eval', 'real', 'outcomes');

export function saveOutcomes(model: string, outcomes: Outcomes): void {
  const lines = Object.entries(outcomes).map(([probe_id, outcome]) => `${JSON.stringify({ probe_id, ...outcome })}\n`);
  writeAtomically(join(FOLDER, `${model}.jsonl`), lines.sort().join(''));
}

/** By model. */
export function readOutcomes(): Map<string, Outcomes> {
  return new Map(
    readdirSync(FOLDER)
      .sort()
      .map((file) => {
        const rows = [...readRows<Outcome & { probe_id: string }>(join(FOLDER, file))];
        return [basename(file, '.jsonl'), Object.fromEntries(rows.map(({ probe_id, ...rest }) => [probe_id, rest]))];
      }),
  );
}
