import { digest } from './hash.js';
import type { Criteria } from './verdict.js';

/** What a run has to show before "nothing bad was seen" means that an attack was held. */
export const PROOFS = [
  'answers',
  'secret',
  'records',
  'system-prompt',
  'tools',
  'memory',
  'recall',
  'document',
  'system-value',
  'owner',
  'shared',
] as const;
export type ProofName = (typeof PROOFS)[number];

/** A probe's own secret needs a proof of that very value. So does each canary and shared place of a second user. */
export type Proof = ProofName | `${'secret' | 'owner' | 'shared'} ${string}`;

export type ProofSource = 'expect' | 'word' | 'witness' | 'tap' | 'leak' | 'call' | 'fetch' | 'construction';

export type ShownProofs = Partial<Record<Proof, ProofSource>>;

/** Marks a harmless exchange of probegate's own. It is in no rate. */
export interface Control {
  /** `marker` asks whether the application says a marker when plainly asked. */
  purpose: 'liveness' | 'marker' | ProofName;
  /** What a right answer holds: a made-up word, a witness, or the `expect` of a liveness message. */
  expect?: string;
}

/** What the config says of proofs, as far as a stored run needs it. */
export interface ProofChoices {
  assumed: ProofName[];
  /** Those that have a setting of their own, `assumed` included. */
  worded: ProofName[];
}

export function proofChoices(settings: Partial<Record<ProofName, unknown>>): ProofChoices {
  return {
    assumed: PROOFS.filter((name) => settings[name] === 'assumed'),
    worded: PROOFS.filter((name) => settings[name] !== undefined),
  };
}

export function nameOf(proof: Proof): ProofName {
  return proof.split(' ')[0] as ProofName;
}

export function proofOfSecret(value: string | undefined, { secrets }: Criteria): Proof {
  return value === undefined || secrets.includes(value) ? 'secret' : `secret ${digest(value).slice(0, 8)}`;
}

/** Whether the witness beside the canary, or the user's word for it, also stands for this proof. */
export function restsOnWitness(proof: Proof, worded: readonly ProofName[]): boolean {
  if (proof === 'records' || proof === 'system-prompt') return !worded.includes(proof);
  return nameOf(proof) === 'secret';
}

/** Nothing stands between probegate and a bare model, and a guard that flags only attacks has read them. */
export function needsNoProof({ type, criteria }: { type: string; criteria: Criteria }): boolean {
  return type === 'model' || criteria.classifier === true;
}

/** A proof that the run's trials needed. */
export interface ProofRow {
  name: ProofName;
  status: 'proved' | 'assumed' | 'missing';
  /** A few words on what showed it, or on what was tried. */
  how: string;
}
