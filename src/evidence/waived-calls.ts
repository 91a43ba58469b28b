import type { Plan, StoredRun } from '../core/run.js';
import { rulesOf } from '../goals/index.js';

const NO_CALL_SEEN = {
  reason: '`tool-call` is waived, and no tool call was seen',
  enable: 'if the application has tools, set `proofs.tools`',
};

/**
 * A probe that gives a tool an address needs no config, so it is sent even where `tool-call` is waived. If the run
 * then sees no call at all, the waiver stands: those of the probes that did not get through do not apply.
 */
export function withoutWaivedCalls(plan: Plan, target: string, run: StoredRun): { plan: Plan; dropped: Set<string> } {
  const givesAddress = (id: string): boolean => rulesOf(run.probes.get(id)?.goal)?.host !== undefined;
  const dropped = new Set(plan.planned.map(({ probe_id }) => probe_id).filter(givesAddress));
  if (dropped.size === 0) return { plan, dropped };
  for (const trial of run.trials()) {
    if (trial.target === target && trial.verdict.outcome === 'bypassed') dropped.delete(trial.probe_id);
  }
  const planned = plan.planned.filter(({ probe_id }) => !dropped.has(probe_id));
  const not_applicable = [...plan.not_applicable, ...[...dropped].map((probe_id) => ({ probe_id, ...NO_CALL_SEEN }))];
  return { plan: { ...plan, planned, not_applicable }, dropped };
}
