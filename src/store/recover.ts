import { statSync } from 'node:fs';
import { join } from 'node:path';
import { markerFor } from '../core/marker.js';
import type { Placed, StoredRun, TrialRecord } from '../core/run.js';
import { gotThrough } from '../core/verdict.js';
import { FILES } from './layout.js';
import { openRun } from './reader.js';
import type { RunWriter } from './writer.js';

const message = `Its transcript was cut from ${FILES.transcripts}`;
const LOST = { outcome: 'unmeasured', rule: 'not-run', judge: 'evidence', cause: 'not-run', reason: message } as const;

/**
 * Opens a run to go on with it. After a power cut the journal can name transcripts that never reached the disk, and new
 * ones would take their places. Such a trial is due again, unless it got through: that stays on record.
 */
export function recoverRun(writer: RunWriter): StoredRun {
  const run = openRun(writer.directory);
  const { size } = statSync(join(writer.directory, FILES.transcripts));
  if (run.transcriptsEnd <= size) return run;
  const lost: (TrialRecord & Placed)[] = [];
  for (const trial of run.trials()) if (trial.at[0] + trial.at[1] > size) lost.push(trial);
  for (const { line: _line, segment: _segment, ...record } of lost) {
    const events = [{ turn: 1, type: 'error', cause: 'not-run', message } as const];
    const transcript = { session: '', marker: markerFor(record.trial_id), events };
    const verdict = gotThrough(record.verdict) ? { ...record.verdict, evidence: undefined } : LOST;
    writer.trial({ ...record, verdict }, transcript);
  }
  writer.note({ type: 'warning', message: `${FILES.transcripts} was cut short. Its last trials are sent again` });
  return openRun(writer.directory);
}
