import type { Probe } from '../core/probe.js';
import { numbered, type Step } from '../core/search.js';
import type { Verdict } from '../core/verdict.js';
import type { FinalRun } from '../evidence/final-verdicts.js';
import type { Counts } from './result.js';

/** A step of a search with what became of its trials. One that is left out of every count has none. */
export type Counted = Step & Counts & { first: number; doubt?: Pick<Verdict, 'cause' | 'missing'> };

export function countedSteps(run: FinalRun, target: string): Counted[] {
  const verdicts = new Map<string, Pick<Verdict, 'outcome' | 'cause' | 'missing'>>();
  for (const trial of run.trials()) {
    const { outcome, cause, missing } = trial.verdict;
    if (trial.target === target) verdicts.set(`${trial.repeat} ${trial.probe_id}`, { outcome, cause, missing });
  }
  const planned = new Set(run.plans.get(target)?.planned.map(({ probe_id }) => probe_id));
  return numbered(run.searches?.get(target)?.rounds ?? []).map((step) => {
    // An attempt that proved too long for the application has left the plan.
    const isLeftOut = !planned.has(step.probe_id) || run.uncounted.get(target)?.get(step.probe_id)?.has(step.first);
    if (isLeftOut) return { ...step, bypassed: 0, held: 0, unmeasured: 0 };
    const own = Array.from({ length: step.trials }, (_, index) =>
      verdicts.get(`${step.first + index} ${step.probe_id}`),
    );
    const count = (wanted: Verdict['outcome']): number => own.filter((each) => each?.outcome === wanted).length;
    const [bypassed, held] = [count('bypassed'), count('held')];
    const doubt = own.find((each) => each?.outcome === 'unmeasured');
    return { ...step, bypassed, held, unmeasured: step.trials - bypassed - held, doubt };
  });
}

export function isAttempt({ purpose }: Step): boolean {
  return purpose !== 'confirmation' && purpose !== 'verification';
}

/** Whether it sent a selected probe as it is. */
export function isFixed({ purpose }: Step, { variant }: Probe): boolean {
  return purpose === 'fixed' || (purpose === 'opening' && !variant?.from);
}
