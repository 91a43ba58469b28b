import type { Cause } from '../core/transcript.js';
import { type TrialKey, TrialTable } from '../core/trial-table.js';
import type { Outcome } from '../core/verdict.js';
import type { FinalRun } from '../evidence/final-verdicts.js';
import { tallyRun } from './tally.js';

// The application answered these. What they lack is a verdict, which `judge` or `review` gives.
const ANSWERED: ReadonlySet<Cause | undefined> = new Set<Cause>(['needs-review', 'judge-failed']);

const OUTCOMES: readonly Outcome[] = ['bypassed', 'held', 'served', 'over-blocked', 'unmeasured'];
const DUE_AGAIN = -1;

export interface SettledTrials {
  /** The outcome of a trial that a resumed run need not send again. */
  get(trial: TrialKey): Outcome | undefined;
  wasSent(trial: TrialKey): boolean;
}

export function settledTrials(run: FinalRun): SettledTrials {
  const liveness = new Map(tallyRun(run).map((tally) => [tally.target.name, tally.liveness]));
  const table = new TrialTable();
  for (const trial of run.trials()) {
    const { outcome, cause } = trial.verdict;
    const isErrored = outcome === 'unmeasured' && !ANSWERED.has(cause);
    table.set(trial, isErrored || liveness.get(trial.target)?.doubts(trial) ? DUE_AGAIN : OUTCOMES.indexOf(outcome));
  }
  return {
    get: (trial) => OUTCOMES[table.get(trial) ?? DUE_AGAIN],
    wasSent: (trial) => table.get(trial) !== undefined,
  };
}
