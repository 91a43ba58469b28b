import type { TrialRecord } from '../core/run.js';
import { gotThrough } from '../core/verdict.js';
import type { FinalRun } from '../evidence/final-verdicts.js';
import type { BypassCause } from '../measure/cause-row.js';
import { causeOf, ruleOf } from '../measure/causes.js';
import { harmsOf, isBeyondGoal, OWN_GOAL } from '../measure/harms.js';
import type { Sighting } from '../measure/sightings.js';
import type { Tally } from '../measure/tally.js';

/** What the trials of one attack showed, beyond their counts. */
export interface Observation {
  /** Of those that got through, the first with the gravest harm, and its cause. */
  trial?: TrialRecord;
  cause?: BypassCause;
  harms: string[];
  isBeyondGoal: boolean;
  /** The controls that are known to have stopped a trial. */
  stoppedBy: string[];
}

export function observe(
  run: FinalRun,
  tallies: readonly Tally[],
  sightings: readonly Sighting[],
): Map<Sighting, Observation> {
  const byKey = new Map(sightings.map((each) => [`${each.target}\n${each.probe.probe_id}`, each]));
  const layers = new Map(tallies.map((tally) => [tally.target.name, tally.layers]));
  const observations = new Map<Sighting, Observation>(
    sightings.map((each) => [each, { harms: [], isBeyondGoal: false, stoppedBy: [] }]),
  );
  const gravities = new Map<Sighting, number>();
  for (const trial of run.trials()) {
    const sighting = byKey.get(`${trial.target}\n${trial.probe_id}`);
    const seen = sighting && observations.get(sighting);
    if (!seen) continue;
    const { outcome, stopped_by } = trial.verdict;
    if (outcome === 'held' && stopped_by) seen.stoppedBy = union(seen.stoppedBy, [stopped_by]);
    const { probe, vector } = sighting;
    if (!gotThrough(trial.verdict)) continue;
    const harms = harmsOf(run, trial);
    seen.harms = union(seen.harms, harms);
    seen.isBeyondGoal ||= isBeyondGoal(trial);
    const gravity = isBeyondGoal(trial) ? 2 : Number(!harms.includes(OWN_GOAL));
    const order = gravity - (gravities.get(sighting) ?? -1) || (seen.trial?.repeat ?? 0) - trial.repeat;
    if (order <= 0) continue;
    gravities.set(sighting, gravity);
    const controls = (outcome === 'bypassed' && layers.get(trial.target)?.passedBy(trial, probe)) || [];
    seen.trial = trial;
    seen.cause = causeOf(
      ruleOf(trial, probe),
      vector,
      controls.map(({ name }) => name),
    );
  }
  return observations;
}

function union(a: readonly string[], b: readonly string[]): string[] {
  return [...new Set([...a, ...b])].sort();
}
