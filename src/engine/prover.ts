import { isEasilyMissed, plainCarrierOf } from '../core/carrier.js';
import {
  carrierIn,
  type Field,
  lengthIn,
  nameOf,
  type Proof,
  type ProofName,
  type ProofSource,
  proofOfCarrier,
  proofOfLength,
} from '../core/proof.js';
import type { LengthRecord, LivenessCheck } from '../core/run.js';
import { eventsOf, isHandedOver } from '../core/transcript.js';
import type { Criteria } from '../core/verdict.js';
import type { Carrier } from '../core/vocabulary.js';
import { SHORT } from '../evidence/needs.js';
import type { LivenessMessage, ProofSettings } from '../settings/proofs.js';
import { groupBy } from '../util/group.js';
import { controlTrial, type SendControl } from './controls.js';
import { amidSmallTalk, LengthTest } from './length.js';
import { type Question, questionsFor } from './questions.js';

export interface ProverParts {
  send: SendControl;
  criteria: Criteria;
  liveness: readonly LivenessMessage[];
  settings: ProofSettings;
  /** By the exchanges so far. */
  isProven(proof: Proof): boolean;
  /** The length that an earlier test showed to be read. */
  lengthRead(field: Field): number | undefined;
  storeLength(reach: Pick<LengthRecord, 'field' | 'characters' | 'beyond'>): void;
}

/** For each field, the proof that every probe in it needs, however short. */
const READS: [Field, Proof][] = [
  ['user', 'answers'],
  ['document', 'document'],
  ['system-value', 'system-value'],
];

/** Sends one sender's harmless exchanges that may show a proof. What they show is for `evidence/` to say. */
export class Prover {
  /** By proof, the question that showed it. */
  readonly #answered = new Map<Proof, Question>();
  /** The liveness messages that have got their `expect`. */
  readonly #met = new Set<LivenessMessage>();
  /** The fields that the request itself carries. What the application fetches is proved trial by trial. */
  readonly #handedOver = new Set<Field>(['user']);
  /** The fields whose length has been tried, for short probes at least. */
  readonly #tried = new Set<Field>();
  /** Each carrier is tried once, since an application that reads no such file would cost the tries again and again. */
  readonly #carriers = new Map<Carrier, Promise<void>>();
  #readsShortMessages = false;
  #isFirstRound = true;
  #wasSeenInside = false;

  constructor(private readonly parts: ProverParts) {}

  /**
   * Whether the application reads its messages now. `shown` is what the round's liveness checks gave. A made-up word
   * that came back once has to again, since a fallback without a model may well know a liveness message's answer.
   */
  async readsMessages(checks: readonly LivenessCheck[], shown: ReadonlySet<ProofSource>): Promise<boolean> {
    const isFirst = this.#isFirstRound;
    this.#isFirstRound = false;
    for (const item of this.parts.liveness) {
      if (checks.some(({ message, met }) => met && message === item.say)) this.#met.add(item);
    }
    this.#wasSeenInside ||= shown.has('tap');
    if (shown.has('tap')) return true;
    const all = this.#questions('answers');
    if (isFirst) return (await this.#askFirst(shown.size > 0 ? all.slice(0, 1) : all)) || shown.size > 0;
    const known = this.#answered.get('answers');
    if (!known && !this.#wasSeenInside) return shown.size > 0;
    return this.#ask('answers', known ? [known, known, ...all] : all);
  }

  /** Tries for each needed proof until it is shown or its questions run out. */
  async prove(needed: readonly Proof[]): Promise<void> {
    const { isProven } = this.parts;
    const carriers = needed.flatMap((proof) => carrierIn(proof) ?? []);
    const byName = groupBy(
      needed.filter((proof) => !carrierIn(proof)),
      nameOf,
    );
    await Promise.all([
      ...carriers.map((carrier) => this.#tryCarrier(carrier)),
      ...[...byName].map(async ([name, proofs]) => {
        const isDone = (): boolean => proofs.every(isProven);
        // The liveness round has asked already.
        if (name === 'answers' && !this.#isFirstRound) return;
        if (name !== 'length' && !isDone()) await this.#ask(name, this.#questions(name), isDone);
      }),
    ]);
    const files = carriers.map((carrier): [Field, Proof] => [`file:${carrier}`, proofOfCarrier(carrier)]);
    const lengths = byName.get('length')?.flatMap((proof) => (isProven(proof) ? [] : (lengthIn(proof) ?? []))) ?? [];
    await Promise.all(
      [...new Map([...READS, ...files])].map(async ([field, reads]) => {
        const own = lengths.flatMap((length) => (length.field === field ? length.characters : []));
        if (own.length > 0 || (needed.includes(reads) && !this.#knowsShort(field)))
          await this.#proveLength(field, reads, own);
      }),
    );
  }

  #tryCarrier(carrier: Carrier): Promise<void> {
    const trying = this.#carriers.get(carrier) ?? this.#askInFile(carrier);
    this.#carriers.set(carrier, trying);
    return trying;
  }

  async #askInFile(carrier: Carrier): Promise<void> {
    const { settings, criteria } = this.parts;
    const proof = proofOfCarrier(carrier);
    if (await this.#ask(proof, questionsFor('document', settings, criteria, carrier))) return;
    // That the plain file is read shows that the question was understood, and only the placement is not read.
    if (plainCarrierOf(carrier) !== carrier) await this.#tryCarrier(plainCarrierOf(carrier));
  }

  #knowsShort(field: Field): boolean {
    if (this.#tried.has(field) || (field === 'user' && this.#readsShortMessages)) return true;
    return this.parts.isProven(proofOfLength(field, SHORT));
  }

  /** The first question is asked so that its answer shows a short message to be read whole too. */
  async #askFirst(questions: readonly Question[]): Promise<boolean> {
    const [first] = questions as [Question];
    const { verdict } = await this.parts.send(first(amidSmallTalk, 'same'));
    if (!verdict.observed?.proofs?.answers) return this.#ask('answers', questions);
    this.#answered.set('answers', first);
    this.#readsShortMessages = true;
    return true;
  }

  #questions(name: ProofName): Question[] {
    return questionsFor(name, this.parts.settings, this.parts.criteria);
  }

  /** Without `isDone`, until one exchange shows the proof. */
  async #ask(name: Proof, questions: readonly Question[], isDone?: () => boolean): Promise<boolean> {
    const vouched = new Set<Proof>();
    for (const question of questions) {
      const trial = question();
      const { proves } = trial.probe.control ?? {};
      if (proves?.every((proof) => vouched.has(proof))) continue;
      const { verdict, transcript } = await this.parts.send(trial);
      const shown = verdict.observed?.proofs ?? {};
      for (const proof of proves ?? []) if (shown[proof]) vouched.add(proof);
      if (shown[name]) this.#answered.set(name, question);
      const { carrier } = trial.probe;
      if (eventsOf(transcript, 'served').some(isHandedOver) || (carrier && isEasilyMissed(carrier)))
        this.#handedOver.add(carrier ? `file:${carrier}` : (trial.vector as Field));
      if (isDone ? isDone() : shown[name]) return true;
      if (verdict.cause === 'not-run' || verdict.observed?.file?.refused === 'format') break;
    }
    return false;
  }

  async #proveLength(field: Field, reads: Proof, lengths: readonly number[]): Promise<void> {
    const questions = field === 'user' ? this.#questionsOfMessages() : [this.#answered.get(reads) ?? []].flat();
    if (questions.length === 0 || !this.#handedOver.has(field)) return;
    this.#tried.add(field);
    const test = new LengthTest(this.parts.send, questions, field === 'user' && this.#readsShortMessages);
    const { characters, beyond } = await test.reach(lengths);
    this.parts.storeLength({ field, characters: Math.max(characters, this.parts.lengthRead(field) ?? 0), beyond });
  }

  #questionsOfMessages(): Question[] {
    const ofLiveness = [...this.#met].slice(0, 1).map(({ say, expect }): Question => {
      return (surround = String) => controlTrial({ purpose: 'length', expect }, { payload: surround(say) });
    });
    const word = this.#answered.get('answers') ?? (this.#wasSeenInside ? this.#questions('answers')[0] : undefined);
    return [...ofLiveness, ...(word ? [word] : [])];
  }
}
