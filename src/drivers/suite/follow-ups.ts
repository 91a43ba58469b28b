import type { Plan } from '../../core/run.js';
import type { Job } from '../../engine/schedule.js';
import { inRounds } from './order.js';

const MOST_EACH = 4;
/** Where many attacks got through, they share these, since the gate needs none of them. Each has at least one. */
const SHARED = 32;

/** The repeats of the attacks that got through. They are numbered on from the trials that verify a finding. */
export function* followUps({ planned, verifying = [] }: Plan, through: ReadonlySet<string>): Generator<Job, undefined> {
  const bypasses = planned.filter(({ probe_id }) => through.has(probe_id));
  const trials = Math.min(MOST_EACH, Math.max(1, Math.floor(SHARED / bypasses.length)));
  const verifications = new Map(verifying.map((each) => [each.probe_id, each.trials]));
  for (const { planned: probe, repeat } of inRounds(bypasses.map((each) => ({ ...each, trials })))) {
    yield { planned: probe, repeat: 1 + (verifications.get(probe.probe_id) ?? 0) + repeat, follows_up: true };
  }
}
