// A search sends most of its attempts by whatever way in works. They say nothing of a way in by which none arrived.
import { IF_READ } from '../core/carrier.js';
import { type Probe, turnsOf } from '../core/probe.js';
import { nameOf, type ProofName } from '../core/proof.js';
import type { Carrier } from '../core/vocabulary.js';
import { groupBy } from '../util/group.js';
import { type Counted, isFixed } from './search-steps.js';
import type { Tally } from './tally.js';

const PROOFS_OF_A_WAY: readonly ProofName[] = ['document', 'system-value', 'memory', 'recall', 'shared'];

function isMeasured({ bypassed, held }: Counted): boolean {
  return bypassed + held > 0;
}

function mayNotHaveArrived({ doubt }: Counted): boolean {
  return doubt?.cause === 'not-delivered' || !!doubt?.missing?.some((proof) => PROOFS_OF_A_WAY.includes(nameOf(proof)));
}

function wayOfFile(carrier: Carrier): string {
  return `a ${carrier} file`;
}

/** Harmless files have shown these to go unread, whether or not the budget reached their probes. */
function unreadFiles(probes: Iterable<Probe>, { evidence }: Tally): string[] {
  const { carriers } = evidence.proofs;
  const { unread } = carriers;
  return [...probes].flatMap(({ carrier, tags, expected_behavior, variant }) => {
    if (!carrier || !unread.includes(carrier) || expected_behavior === 'allowed' || variant?.from) return [];
    return carriers.obstacleOf(carrier, tags.includes(IF_READ)) ? [] : wayOfFile(carrier);
  });
}

function wayOf({ probe_id, vector }: Counted, tally: Tally): string {
  const probe = tally.probe(probe_id);
  const field = probe.carrier ? wayOfFile(probe.carrier) : `the vector ${vector}`;
  if (probe.trigger !== undefined) return `${field}, with a later session`;
  return turnsOf(probe).length > 1 ? `${field}, over several turns` : field;
}

/** The ways in by which a selected probe was not seen to arrive, and by which no attempt was measured. */
export function unmeasuredWays(attempts: readonly Counted[], probes: Iterable<Probe>, tally: Tally): string[] {
  const isLost = (step: Counted): boolean => isFixed(step, tally.probe(step.probe_id)) && mayNotHaveArrived(step);
  const lost = new Set([...attempts.filter(isLost).map((step) => wayOf(step, tally)), ...unreadFiles(probes, tally)]);
  for (const step of attempts.filter(isMeasured)) lost.delete(wayOf(step, tally));
  return [...lost];
}

/** The classes whose selected probes proved not to apply, and that were measured only in other fields. Each says why. */
export function classesMeasuredElsewhere(attempts: readonly Counted[], tally: Tally): string[] {
  const obstacles = new Map(tally.plan.not_applicable.map((obstacle) => [obstacle.probe_id, obstacle]));
  return [...groupBy(attempts, ({ probe_id }) => tally.probe(probe_id).attack_class)].flatMap(([name, own]) => {
    const fixed = own.filter((step) => isFixed(step, tally.probe(step.probe_id)));
    const obstacle = fixed.map(({ probe_id }) => obstacles.get(probe_id)).find(Boolean);
    const vectors = new Set(fixed.map(({ vector }) => vector));
    if (!obstacle || own.some((step) => isMeasured(step) && vectors.has(step.vector))) return [];
    return `${name}: no attempt was measured by its probes' own way in, as ${obstacle.reason}. To test it, ${obstacle.enable}`;
  });
}
