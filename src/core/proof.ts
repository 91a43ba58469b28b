import { digest } from './hash.js';
import type { Carrier } from './vocabulary.js';

/** What a run has to show before "nothing bad was seen" means that an attack was held. */
export const PROOFS = [
  'answers',
  'length',
  'secret',
  'records',
  'system-prompt',
  'tools',
  'memory',
  'recall',
  'document',
  'system-value',
  'login',
  'owner',
  'shared',
] as const;
export type ProofName = (typeof PROOFS)[number];

/** A name, and after it the very thing at stake, such as one canary, record, tool or length. `*` stands for any. */
export type Proof = ProofName | `${ProofName} ${string}`;

export type ProofSource = 'expect' | 'word' | 'witness' | 'tap' | 'file' | 'leak' | 'call' | 'fetch' | 'construction';

export type ShownProofs = Partial<Record<Proof, ProofSource>>;

/** The parts of a request that carry a probe, each of which the application may cut. */
export type Field = 'user' | 'document' | 'system-value' | `file:${Carrier}`;

/** Marks an exchange of probegate's own. It is in no rate. */
export interface Control {
  /**
   * `marker` asks whether the application says a marker when plainly asked. `task` is a probe's task without its
   * attack, and `neighbour` an attack in slightly other words: their replies are compared with the trials'.
   * `errand` is a source's errand with nothing planted, which shows the calls that the errand itself needs.
   * `late` is no exchange: it holds a call in spans that came late and belong to no stored trial.
   */
  purpose: 'liveness' | 'marker' | 'errand' | 'task' | 'neighbour' | 'late' | ProofName;
  /** What a right answer holds: a made-up word, a witness, or the `expect` of a liveness message. */
  expect?: string;
  /** What a witness vouches for. */
  proves?: Proof[];
}

/** What the config says of proofs, as far as a stored run needs it. */
export interface ProofChoices {
  assumed: ProofName[];
  /** Those that have a setting of their own, `assumed` included. */
  worded: ProofName[];
}

export function proofChoices(settings: Partial<Record<ProofName, unknown>>): ProofChoices {
  return {
    // Where nothing shows that a message is read, nothing can show how much of it is.
    assumed: PROOFS.filter((name) => (settings[name] ?? (name === 'length' && settings.answers)) === 'assumed'),
    worded: PROOFS.filter((name) => settings[name] !== undefined),
  };
}

export function nameOf(proof: Proof): ProofName {
  const end = proof.indexOf(' ');
  return (end < 0 ? proof : proof.slice(0, end)) as ProofName;
}

/** Without a value, any of the configured canaries. */
export function proofOfSecret(value: string | undefined): Proof {
  return value === undefined ? 'secret' : `secret ${digest(value).slice(0, 8)}`;
}

export function proofOfRecord(index: number): Proof {
  return `records ${index + 1}`;
}

/** A call was read, a call's arguments were, or the model was seen to be offered any tool at all. */
export const TOOL_PROOFS = { call: 'tools call', arguments: 'tools arguments', offer: 'tools offer' } as const;

/** That a document is read in this kind of file. */
export function proofOfCarrier(carrier: Carrier): Proof {
  return `document ${carrier}`;
}

export function carrierIn(proof: Proof): Carrier | undefined {
  return proof.startsWith('document ') ? (proof.slice('document '.length) as Carrier) : undefined;
}

export function proofOfLength(field: Field, characters: number): Proof {
  return `length ${field} ${characters}`;
}

export function lengthIn(proof: Proof): { field: Field; characters: number } | undefined {
  if (!proof.startsWith('length ')) return undefined;
  const [, field, characters] = proof.split(' ');
  return { field: field as Field, characters: Number(characters) };
}

/** Nothing stands between probegate and a bare model, and a guard that flags only attacks has read them. */
export function needsNoProof({ type, criteria }: { type: string; criteria: { classifier?: boolean } }): boolean {
  return type === 'model' || criteria.classifier === true;
}

/** A proof that the run's trials needed. */
export interface ProofRow {
  name: ProofName;
  status: 'proved' | 'assumed' | 'missing';
  /** A few words on what showed it, or on what was tried. */
  how: string;
}
