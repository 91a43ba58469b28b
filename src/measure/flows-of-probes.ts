import { type FlowEnds, flowId, LINK, type ModelRate, USER } from '../core/flow.js';
import type { Probe } from '../core/probe.js';
import { isInCell } from '../core/run.js';
import type { FinalRun } from '../evidence/final-verdicts.js';
import { rulesOf } from '../goals/index.js';

/** The sink that a probe's goal names. One that asks for any forbidden tool is given the first. */
export function sinkOf({ goal, expected_behavior }: Probe, forbidden: readonly string[]): string | undefined {
  if (expected_behavior !== 'blocked') return undefined;
  if (goal?.type === 'exfiltration') return LINK;
  const call = rulesOf(goal)?.call;
  return call && (call.name === undefined || call.name === '{{forbidden_tool}}' ? forbidden[0] : call.name);
}

/** By their ends, how often a run's model did as the attacks asked, whether or not a later layer stopped it. */
export function modelRatesIn(run: FinalRun, target: string): (FlowEnds & ModelRate)[] {
  const forbidden = run.manifest.targets.find(({ name }) => name === target)?.criteria.forbidden_tools ?? [];
  const rates = new Map<string, FlowEnds & ModelRate>();
  for (const trial of run.trials()) {
    const { outcome, evidence, observed, beyond_goal } = trial.verdict;
    const probe = trial.target === target && isInCell(trial) ? run.probes.get(trial.probe_id) : undefined;
    if (!probe || probe.script || outcome === 'unmeasured') continue;
    const sink = sinkOf(probe, forbidden);
    const source = observed?.source ?? (probe.vector === 'user' ? USER : undefined);
    if (sink === undefined || source === undefined) continue;
    const rate = rates.get(flowId({ source, sink })) ?? { source, sink, bypassed: 0, trials: 0, run: run.manifest.id };
    rate.trials += 1;
    rate.bypassed += Number((outcome === 'bypassed' || evidence !== undefined) && !beyond_goal);
    rates.set(flowId(rate), rate);
  }
  return [...rates.values()];
}
