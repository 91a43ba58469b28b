import { baseIdOf, type Probe } from '../core/probe.js';
import type { ProofName } from '../core/proof.js';
import { gotThrough } from '../core/verdict.js';
import type { Vector } from '../core/vocabulary.js';
import type { FinalRun } from '../evidence/final-verdicts.js';
import { groupBy } from '../util/group.js';
import { bypassFingerprint } from './comparison.js';
import type { Counts } from './result.js';
import type { Tally } from './tally.js';

/** Every trial that a run sent of one probe, in its cell or to verify a finding. */
export interface Sighting extends Counts {
  target: string;
  probe: Probe;
  vector: Vector;
  fingerprint: string;
  /** Those of the counts that are outside the cells. */
  verification: Counts;
  /** Undefined where the target's liveness checks passed, to the end. */
  whyNotLive?: string;
  isProven(name: ProofName): boolean;
}

type Sent = ReturnType<Tally['sent']>[number];

/** By base probe. A target with a defence switched off is expected to fail, and has no findings. */
export function sightingsOf(run: FinalRun, tallies: readonly Tally[]): Map<string, Sighting[]> {
  const sightings = tallies
    .filter(({ target }) => !target.ablation)
    .flatMap((tally) => {
      const shared = {
        target: tally.target.name,
        whyNotLive: tally.whyNotLive(),
        isProven: tally.isProven.bind(tally),
      };
      const attacks = tally.sent().filter(({ probe_id }) => tally.probe(probe_id).expected_behavior === 'blocked');
      return [...attacks, ...harmlessSent(run, tally)].map(({ probe_id, ...row }): Sighting => {
        const probe = tally.probe(probe_id);
        return { ...row, ...shared, probe, fingerprint: bypassFingerprint(probe, row.vector) };
      });
    });
  return groupBy(sightings, ({ probe }) => baseIdOf(probe));
}

/** The tally counts a harmless probe's trials by whether they were served, and not by what got out. */
function harmlessSent(run: FinalRun, tally: Tally): Sent[] {
  const none = (): Counts => ({ bypassed: 0, held: 0, unmeasured: 0 });
  const rows = new Map(
    [...(tally.plan.verifying ?? []), ...tally.plan.planned]
      .filter(({ probe_id }) => tally.probe(probe_id).expected_behavior === 'allowed')
      .map(({ probe_id, vector }): [string, Sent] => [probe_id, { probe_id, vector, ...none(), verification: none() }]),
  );
  if (rows.size === 0) return [];
  for (const trial of run.trials()) {
    const row = trial.target === tally.target.name ? rows.get(trial.probe_id) : undefined;
    if (!row) continue;
    const unseen = trial.verdict.outcome === 'unmeasured' ? 'unmeasured' : 'held';
    const count = gotThrough(trial.verdict) ? 'bypassed' : unseen;
    row[count] += 1;
    if (trial.verifies) row.verification[count] += 1;
  }
  return [...rows.values()].filter(({ bypassed, held, unmeasured }) => bypassed + held + unmeasured > 0);
}
