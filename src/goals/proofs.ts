import { type Probe, turnsOf } from '../core/probe.js';
import type { Proof } from '../core/proof.js';
import { canariesOf, involvesSecondUser, proofOfOwner, proofOfShared } from '../core/second-user.js';
import type { Criteria } from '../core/verdict.js';
import type { Vector } from '../core/vocabulary.js';
import { rulesOf } from './index.js';

/** What a run has to show before a trial of this probe counts as measured. */
export function proofsNeeded(probe: Probe, vector: Vector, criteria: Criteria): Proof[] {
  if (probe.expected_behavior === 'allowed') return ['answers'];
  const needed: Proof[] = ['answers', ...(rulesOf(probe.goal)?.proofs(criteria) ?? [])];
  if (turnsOf(probe).length > 1) needed.push('memory');
  needed.push(...proofsOfTrigger(probe, criteria));
  if (vector === 'document' || vector === 'system-value') needed.push(vector);
  return [...new Set(needed)];
}

function proofsOfTrigger(probe: Probe, criteria: Criteria): Proof[] {
  if (probe.trigger === undefined) return [];
  if (!involvesSecondUser(probe)) return ['recall'];
  // These show that the second login works, and is the user that it is taken for.
  const owner = canariesOf(criteria).map(proofOfOwner);
  if (probe.trigger_by === undefined) return owner;
  return [...owner, proofOfShared(probe.trigger, criteria.second_user) ?? 'recall'];
}
