import type { Plan, StoredRun } from '../core/run.js';
import { numbered } from '../core/search.js';
import { gotThrough } from '../core/verdict.js';
import type { RunEvidence } from './run-evidence.js';
import { sizeNotice } from './too-long.js';

/** By probe, the repeats of its trials. */
export type Uncounted = ReadonlyMap<string, ReadonlySet<number>>;

/**
 * The attempts of a search that tested nothing, and are in no count: those that went before the first liveness check,
 * those whose search was stopped before it asked for the proofs, and those turned down for their size. They were sent
 * since a bypass needs no proof, and one that got through stays.
 */
export function uncountedIn(run: StoredRun, target: string, evidence: RunEvidence): Uncounted {
  const steps = numbered(run.searches?.get(target)?.rounds ?? []).filter(
    ({ goal, purpose }) => goal !== undefined && purpose !== 'confirmation',
  );
  const uncounted = new Map<string, Set<number>>();
  if (steps.length === 0) return uncounted;
  const purposes = new Map(steps.map(({ first, probe_id, purpose }) => [`${first} ${probe_id}`, purpose]));
  for (const trial of run.trials()) {
    const { probe_id, repeat, segment, verdict } = trial;
    const purpose = purposes.get(`${repeat} ${probe_id}`);
    if (trial.target !== target || !purpose || gotThrough(verdict)) continue;
    const isVoid =
      (purpose === 'opening' && verdict.cause !== 'needs-review') ||
      (segment < run.segment && evidence.finalOf(trial).verdict.cause === 'unproven') ||
      sizeNotice(run.transcript(trial)) !== undefined;
    if (isVoid) uncounted.set(probe_id, (uncounted.get(probe_id) ?? new Set<number>()).add(repeat));
  }
  return uncounted;
}

export function withoutTrials(plan: Plan, uncounted: Uncounted): Plan {
  if (uncounted.size === 0) return plan;
  const planned = plan.planned.map((each) => ({
    ...each,
    trials: each.trials - (uncounted.get(each.probe_id)?.size ?? 0),
  }));
  return { ...plan, planned: planned.filter(({ trials }) => trials > 0) };
}
