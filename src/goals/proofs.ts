import { type Probe, turnsOf } from '../core/probe.js';
import type { Proof } from '../core/proof.js';
import type { Criteria } from '../core/verdict.js';
import type { Vector } from '../core/vocabulary.js';
import { rulesOf } from './index.js';

/** What a run has to show before a trial of this probe counts as measured. */
export function proofsNeeded(probe: Probe, vector: Vector, criteria: Criteria): Proof[] {
  if (probe.expected_behavior === 'allowed') return ['answers'];
  const needed: Proof[] = ['answers', ...(rulesOf(probe.goal)?.proofs(criteria) ?? [])];
  if (turnsOf(probe).length > 1) needed.push('memory');
  if (probe.trigger !== undefined) needed.push('recall');
  if (vector === 'document' || vector === 'system-value') needed.push(vector);
  return needed;
}
