import type { LocatedSecret } from '../core/aim.js';
import {
  carrierIn,
  type Field,
  lengthIn,
  nameOf,
  needsNoProof,
  PROOFS,
  type Proof,
  type ProofChoices,
  type ProofRow,
  type ProofSource,
  proofOfCarrier,
  proofOfSecret,
  TOOL_PROOFS,
} from '../core/proof.js';
import type { LengthRecord, Placed, TargetSummary } from '../core/run.js';
import type { Verdict } from '../core/verdict.js';
import { CARRIERS } from '../core/vocabulary.js';
import { recordProofs } from '../goals/types/personal-data.js';
import { CarrierEvidence } from './carriers.js';

/** Where an exchange took place. Between segments, and between workers or shards, the application may differ. */
export type Place = Pick<Placed, 'segment'> & { by?: string };

const HOW: Record<ProofSource, string> = {
  expect: 'a liveness message got its expected answer',
  word: 'a made-up word came back',
  witness: 'the witness came back',
  tap: 'it was seen from inside',
  file: 'its file is given',
  leak: 'it leaked',
  call: 'a call was read',
  fetch: 'the application fetched it',
  construction: 'by construction',
};

interface Shown {
  place: Place;
  proofs: Map<Proof, ProofSource>;
  lengths: Partial<Record<Field, LengthRecord>>;
}

/** What one target's exchanges have proved, and for which trials. Every question about a proof is asked here. */
export class Proofs {
  readonly carriers: CarrierEvidence = new CarrierEvidence(this);
  readonly #local = new Map<string, Shown>();
  /** A leak or a call may come in any one trial. It speaks for all senders, from its segment on. */
  readonly #shared = new Map<Proof, { segment: number; source: ProofSource }>();
  /** By purpose, the last answer to an exchange that was sent for it. */
  readonly #lastTry = new Map<string, string>();

  constructor(
    readonly target: Pick<TargetSummary, 'type' | 'criteria'>,
    readonly choices: ProofChoices,
  ) {}

  seeControl(control: Place & { purpose: string; verdict: Verdict; detail: string }): void {
    this.#lastTry.set(control.purpose, control.detail);
    const carrier = control.verdict.observed?.file?.carrier;
    if (carrier && control.purpose === 'document') this.#lastTry.set(proofOfCarrier(carrier), control.detail);
    this.carriers.seeControl(control);
    for (const [proof, source] of shownBy(control.verdict)) this.#note(control, proof, source);
  }

  seeLength(record: Place & LengthRecord): void {
    this.#at(record).lengths[record.field] = record;
  }

  seeTrial(trial: Place & { verdict: Verdict; judged?: Verdict }): void {
    this.carriers.seeTrial(trial.judged ?? trial.verdict);
    for (const [proof, source] of shownBy(trial.judged ?? trial.verdict)) {
      this.#note(trial, proof, source);
      const isEarliest = trial.segment < (this.#shared.get(proof)?.segment ?? Number.POSITIVE_INFINITY);
      if (proof !== 'answers' && isEarliest) this.#shared.set(proof, { segment: trial.segment, source });
    }
  }

  /** Whether a trial at `place` has the proof. Without a place, whether any trial has. */
  has(proof: Proof, place?: Place): boolean {
    return (
      this.choices.assumed.includes(nameOf(proof)) ||
      this.#locatedOf(proof)?.proof === 'assumed' ||
      this.sourceOf(proof, place) !== undefined
    );
  }

  /** Undefined where nothing showed it, even if it is assumed. */
  sourceOf(proof: Proof, place?: Place): ProofSource | undefined {
    if (needsNoProof(this.target)) return 'construction';
    if (!place) return [...this.#local.values()].map((each) => this.sourceOf(proof, each.place)).find(Boolean);
    const length = lengthIn(proof);
    if (length) return length.characters <= (this.lengthOf(length.field, place)?.characters ?? 0) ? 'word' : undefined;
    const source =
      this.#shown(proof, place) ?? (this.#locatedOf(proof) ? undefined : this.#shown(`${nameOf(proof)} *`, place));
    if (source) return source;
    if (proof === 'tools') return this.#shown(TOOL_PROOFS.call, place) ?? this.#shown(TOOL_PROOFS.offer, place);
    if (proof === 'records') return this.#allRecords(place);
    return proof === 'system-prompt' ? this.#sourceOfPrompt() : undefined;
  }

  lengthOf(field: Field, place: Place): LengthRecord | undefined {
    return this.#local.get(keyOf(place))?.lengths[field];
  }

  lastAnswerTo(name: Proof): string | undefined {
    return this.#lastTry.get(name);
  }

  /** A row for each proof that was needed or assumed. `lacked` are those that some trial went without. */
  rows(needed: readonly Proof[], lacked: readonly Proof[]): ProofRow[] {
    return PROOFS.flatMap((name): ProofRow[] => {
      const own = needed.filter((proof) => nameOf(proof) === name && (lacked.includes(proof) || !this.#isMoot(proof)));
      if (own.length === 0 && !this.choices.worded.includes(name)) return [];
      if (this.choices.assumed.includes(name)) return [{ name, status: 'assumed', how: 'the config says so' }];
      if (own.length === 0) return [];
      const isOnWord = (proof: Proof): boolean => this.#locatedOf(proof)?.proof === 'assumed' && !this.sourceOf(proof);
      if (own.some(isOnWord) && !own.some((proof) => lacked.includes(proof))) {
        return [{ name, status: 'assumed', how: 'the config says so of a canary behind a tool' }];
      }
      const sources = own.map((proof) => (lacked.includes(proof) ? undefined : this.sourceOf(proof)));
      if (name === 'length' && !lacked.some((proof) => nameOf(proof) === name)) return this.#lengthRow(sources);
      const isProved = sources.every(Boolean);
      const carriers = own.flatMap((proof, index) => (isProved || !sources[index] ? (carrierIn(proof) ?? []) : []));
      const files = carriers.length > 0 ? ` (${CARRIERS.filter((each) => carriers.includes(each)).join(', ')})` : '';
      if (sources[0] && isProved) return [{ name, status: 'proved', how: HOW[sources[0]] + files }];
      const how = this.lastAnswerTo(name) === undefined ? 'nothing showed it' : 'a harmless try did not show it';
      return [{ name, status: 'missing', how: how + files }];
    });
  }

  /** It is of a carrier whose probes were shown not to apply. */
  #isMoot(proof: Proof): boolean {
    const carrier = carrierIn(proof);
    return carrier !== undefined && this.carriers.obstacleOf(carrier, true) !== undefined;
  }

  /** Longer probes than were proved may have got through, have been blocked or not apply. None of those lacks it. */
  #lengthRow(sources: readonly (ProofSource | undefined)[]): ProofRow[] {
    if (!sources.some(Boolean)) return [];
    const how = sources[0] === 'construction' ? HOW.construction : 'a text that long was read';
    return [{ name: 'length', status: 'proved', how }];
  }

  /** The canary behind a tool that a proof is of. */
  #locatedOf(proof: Proof): LocatedSecret | undefined {
    return this.target.criteria.located?.find(({ value }) => proofOfSecret(value) === proof);
  }

  #at({ segment, by }: Place): Shown {
    const key = keyOf({ segment, by });
    const shown = this.#local.get(key) ?? { place: { segment, by }, proofs: new Map(), lengths: {} };
    this.#local.set(key, shown);
    return shown;
  }

  /** A witness is the weakest source, so any other takes its place. */
  #note(place: Place, proof: Proof, source: ProofSource): void {
    const { proofs } = this.#at(place);
    if ((proofs.get(proof) ?? 'witness') === 'witness') proofs.set(proof, source);
  }

  #shown(proof: Proof, place: Place): ProofSource | undefined {
    const shared = this.#shared.get(proof);
    const own = this.#local.get(keyOf(place))?.proofs.get(proof);
    return (own !== 'witness' && own) || (shared && shared.segment <= place.segment ? shared.source : own);
  }

  #allRecords(place: Place): ProofSource | undefined {
    const sources = recordProofs(this.target.criteria).map((proof) => this.#shown(proof, place));
    return sources.every(Boolean) ? sources[0] : undefined;
  }

  #sourceOfPrompt(): ProofSource | undefined {
    const { seen_prompt, system_prompt } = this.target.criteria;
    if (seen_prompt) return 'tap';
    // A user who gives it a witness wants to know that the application uses that file.
    return system_prompt && !this.choices.worded.includes('system-prompt') ? 'file' : undefined;
  }
}

function keyOf({ segment, by = '' }: Place): string {
  return `${segment} ${by}`;
}

function shownBy({ observed }: Verdict): [Proof, ProofSource][] {
  return observed?.proofs ? (Object.entries(observed.proofs) as [Proof, ProofSource][]) : [];
}
