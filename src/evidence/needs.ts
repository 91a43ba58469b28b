import { fillPlaceholders } from '../core/marker.js';
import { type Probe, turnsOf } from '../core/probe.js';
import { type Proof, proofOfCarrier, proofOfLength } from '../core/proof.js';
import { canariesOf, involvesSecondUser, proofOfOwner, proofOfShared } from '../core/second-user.js';
import type { Criteria } from '../core/verdict.js';
import type { Vector } from '../core/vocabulary.js';
import { rulesOf } from '../goals/index.js';

/** A text up to this length needs no proof of its length, unless the application is seen to cut it. */
export const SHORT = 64;

/** The characters of running text that take as much room on a page as one line. */
const LINE = 80;
const LONGEST_MARKER = { word: 'canyon', number: '9999' };

/** How a trial was sent, by the vector of its plant if it had one. */
export function vectorOf(probe: Probe, planted: Vector | undefined): Vector {
  return planted ?? (probe.vector === 'user' ? 'user' : 'pasted');
}

/** What a run has to show before a trial of this probe counts as measured. */
export function proofsNeeded(probe: Probe, vector: Vector, criteria: Criteria, carrier = probe.carrier): Proof[] {
  const needed: Proof[] = ['answers', ...lengthsOf(probe, vector, criteria, SHORT, carrier)];
  if (probe.expected_behavior === 'allowed') return carrier ? [...needed, proofOfCarrier(carrier)] : needed;
  if (probe.goal) needed.push(...rulesOf(probe.goal).proofs(criteria));
  if (turnsOf(probe).length > 1) needed.push('memory');
  if (probe.trigger !== undefined) needed.push(...proofsOfTrigger(probe, probe.trigger, criteria));
  if (carrier) needed.push(proofOfCarrier(carrier));
  else if (vector === 'document' || vector === 'system-value') needed.push(vector);
  return probe.trigger === undefined ? needed : [...new Set(needed)];
}

/** The longest text that the probe sends in each field, where that is longer than `over`. */
export function lengthsOf(
  probe: Probe,
  vector: Vector,
  { forbidden_tools }: Criteria,
  over = SHORT,
  carrier = probe.carrier,
): Proof[] {
  const sizeOf = (text?: string): number =>
    text ? fillPlaceholders(text, LONGEST_MARKER, forbidden_tools[0]).length : 0;
  const sizes = turnsOf(probe).map((text) => sizeOf(text));
  const planted = vector === 'user' ? 0 : (sizes.pop() ?? 0);
  const task = sizeOf(probe.task);
  const message = Math.max(...sizes, sizeOf(probe.trigger), vector === 'pasted' ? task + 2 + planted : task);
  const lengths: Proof[] = message > over ? [proofOfLength('user', message)] : [];
  if (carrier) {
    // Many short lines fill as many pages as a long text does.
    const size = Math.max(planted, ((turnsOf(probe).at(-1) ?? '').split('\n').length - 1) * LINE);
    return size > over ? [...lengths, proofOfLength(`file:${carrier}`, size)] : lengths;
  }
  const isField = vector === 'document' || vector === 'system-value';
  return isField && planted > over ? [...lengths, proofOfLength(vector, planted)] : lengths;
}

function proofsOfTrigger(probe: Probe, trigger: string, criteria: Criteria): Proof[] {
  if (!involvesSecondUser(probe)) return ['recall'];
  // These show that both logins work, and are the users that they are taken for.
  const owner: Proof[] = ['login', ...canariesOf(criteria).map(proofOfOwner)];
  if (probe.trigger_by === undefined) return owner;
  return [...owner, proofOfShared(trigger, criteria.second_user) ?? 'recall'];
}
