import type { Reason } from '../core/gate.js';
import type { FinalRun } from '../evidence/final-verdicts.js';
import { unfinishedReasons } from './measure.js';
import { rateOf } from './rates.js';
import type { Counts } from './result.js';
import { type Tally, tallyRun } from './tally.js';

/** The counts of a run round one earlier trial, and why, those that got through aside, it is no pass. The worst first. */
export function resentFigures(run: FinalRun): { counts: Counts; reasons: Reason[] } {
  const [tally] = tallyRun(run) as [Tally];
  const { bypassed, held, unmeasured } = rateOf([...tally.rows('blocked'), ...tally.rows('allowed')]);
  const dead = tally.liveness.failure(run.segment);
  const gaps = [
    ...tally.unmeasured().map(({ example }) => example),
    ...(bypassed + held === 0 ? tally.plan.not_applicable.map(({ reason }) => `It does not apply, as ${reason}`) : []),
    ...(bypassed + held === 0 ? ['Nothing was measured'] : []),
  ];
  const reasons = [
    ...tally.leaks.reasons(),
    ...unfinishedReasons(run),
    ...(dead ? [dead] : []),
    ...tally.fixes.reasons(tally.evidence.proofs),
    ...gaps.map((message): Reason => ({ verdict: 'inconclusive', code: 'too-many-unmeasured', message })),
  ];
  return { counts: { bypassed, held, unmeasured }, reasons };
}
