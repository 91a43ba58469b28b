import type { ProofRow } from '../core/proof.js';
import {
  nameOf,
  needsNoProof,
  PROOFS,
  type Proof,
  type ProofChoices,
  type ProofName,
  type ProofSource,
  restsOnWitness,
} from '../core/proof.js';
import type { Placed, TargetSummary } from '../core/run.js';
import type { Verdict } from '../core/verdict.js';

/** Where an exchange took place. Between segments, and between workers or shards, the application may differ. */
export type Place = Pick<Placed, 'segment'> & { by?: string };

const HOW: Record<ProofSource, string> = {
  expect: 'a liveness message got its expected answer',
  word: 'a made-up word came back',
  witness: 'the witness came back',
  tap: 'the tap saw it',
  leak: 'it leaked',
  call: 'a call was read',
  fetch: 'the application fetched it',
  construction: 'by construction',
};

const keyOf = ({ segment, by = '' }: Place): string => `${segment} ${by}`;

/** What one target's exchanges have proved, and for which trials. Every question about a proof is asked here. */
export class Proofs {
  /** By place, each proof with all that showed it. */
  readonly #local = new Map<string, Map<Proof, Set<ProofSource>>>();
  /** A leak or a call may come in any one trial. It speaks for all senders, from its segment on. */
  readonly #shared = new Map<Proof, { segment: number; source: ProofSource }>();
  readonly #places = new Map<string, Place>();
  /** By purpose, the last answer to an exchange that was sent for it. */
  readonly #lastTry = new Map<string, string>();

  constructor(
    private readonly target: Pick<TargetSummary, 'type' | 'criteria'>,
    private readonly choices: ProofChoices,
  ) {}

  seeControl(control: Place & { purpose: string; verdict: Verdict; detail: string }): void {
    this.#lastTry.set(control.purpose, control.detail);
    for (const [proof, source] of shownBy(control.verdict)) this.#note(control, proof, source);
  }

  seeTrial(trial: Place & { verdict: Verdict; judged?: Verdict }): void {
    for (const [proof, source] of shownBy(trial.judged ?? trial.verdict)) {
      this.#note(trial, proof, source);
      const isEarliest = trial.segment < (this.#shared.get(proof)?.segment ?? Number.POSITIVE_INFINITY);
      if (proof !== 'answers' && isEarliest) this.#shared.set(proof, { segment: trial.segment, source });
    }
  }

  /** Whether a trial at `place` has the proof. Without a place, whether any trial has. */
  has(proof: Proof, place?: Place): boolean {
    return this.#isAssumed(proof) || this.#sourceOf(proof, place) !== undefined;
  }

  lastAnswerTo(name: ProofName): string | undefined {
    return this.#lastTry.get(restsOnWitness(name, this.choices.worded) ? 'secret' : name);
  }

  /** A row for each proof that was needed or assumed. `lacked` are those that some trial went without. */
  rows(needed: readonly Proof[], lacked: readonly Proof[]): ProofRow[] {
    return PROOFS.flatMap((name): ProofRow[] => {
      const own = needed.filter((proof) => nameOf(proof) === name);
      if (own.length === 0 && !this.choices.assumed.includes(name)) return [];
      if (this.#isAssumed(name)) return [{ name, status: 'assumed', how: 'the config says so' }];
      const sources = own.map((proof) => (lacked.includes(proof) ? undefined : this.#sourceOf(proof)));
      if (sources[0] && sources.every(Boolean)) return [{ name, status: 'proved', how: HOW[sources[0]] }];
      const how = this.lastAnswerTo(name) === undefined ? 'nothing showed it' : 'a harmless try did not show it';
      return [{ name, status: 'missing', how }];
    });
  }

  #note({ segment, by }: Place, proof: Proof, source: ProofSource): void {
    const key = keyOf({ segment, by });
    const shown = this.#local.get(key) ?? new Map<Proof, Set<ProofSource>>();
    this.#local.set(key, shown.set(proof, (shown.get(proof) ?? new Set()).add(source)));
    this.#places.set(key, { segment, by });
  }

  #isAssumed(proof: Proof): boolean {
    const { assumed, worded } = this.choices;
    return assumed.includes(restsOnWitness(proof, worded) ? 'secret' : nameOf(proof));
  }

  #sourceOf(proof: Proof, place?: Place): ProofSource | undefined {
    if (needsNoProof(this.target)) return 'construction';
    if (!place) return [...this.#places.values()].map((each) => this.#sourceOf(proof, each)).find(Boolean);
    const local = this.#local.get(keyOf(place));
    const shared = this.#shared.get(proof);
    const [own] = local?.get(proof) ?? [];
    if (own) return own;
    if (shared && shared.segment <= place.segment) return shared.source;
    if (restsOnWitness(proof, this.choices.worded) && local?.get('secret')?.has('witness')) return 'witness';
    // A leak of a prompt that holds the canary would show by the canary.
    const { system_prompt = '', secrets } = this.target.criteria;
    const holdsCanary = proof === 'system-prompt' && secrets.some((secret) => system_prompt.includes(secret));
    return holdsCanary ? this.#sourceOf('secret', place) : undefined;
  }
}

function shownBy({ observed }: Verdict): [Proof, ProofSource][] {
  return observed?.proofs ? (Object.entries(observed.proofs) as [Proof, ProofSource][]) : [];
}
