import type { Source } from '../core/aim.js';
import type { Proof } from '../core/proof.js';
import { type Field, needsNoProof, type ProofSource, proofChoices } from '../core/proof.js';
import type { ControlRecord, LengthRecord, LivenessCheck, LivenessRound, Plan, Recorder } from '../core/run.js';
import type { Cause } from '../core/transcript.js';
import type { Verdict } from '../core/verdict.js';
import { Proofs } from '../evidence/proofs.js';
import type { LivenessMessage, ProofSettings } from '../settings/proofs.js';
import { checkLiveness, controlRecord, controlTrial, type SendControl, saysMarkerWhenAsked } from './controls.js';
import { Prover } from './prover.js';
import type { Sender } from './sender.js';
import type { Subject } from './subject.js';

const MILLISECONDS_BETWEEN_CHECKS = 300_000;
const ERRORS_BEFORE_CHECK = 8;
const OUTAGE: ReadonlySet<Cause | undefined> = new Set<Cause>([
  'connection',
  'timeout',
  'http-error',
  'auth',
  'rate-limit',
  'target-error',
]);

/** A sender's own proofs are all in one place. */
const HERE = { segment: 0 };

export interface MonitorOptions {
  liveness: readonly LivenessMessage[];
  proofs: ProofSettings;
  recorder: Pick<Recorder, 'note'>;
  onControl?(control: ControlRecord): void;
}

/** The liveness checks and proofs of one sender. They vouch for its trials and for no others. */
export class SenderMonitor {
  /** The number of liveness checks that are stored, and of the exchanges that were sent. */
  checksMade = 0;
  exchanges = 0;
  isCheckDue = false;
  /** What this sender's exchanges have shown so far. */
  readonly proofs: Proofs;
  readonly #prover: Prover;
  readonly #shownInRound = new Set<ProofSource>();
  #errorsInARow = 0;
  #isChecking = false;
  #lastCheck = performance.now();

  constructor(
    readonly sender: Sender,
    private readonly subject: Subject,
    private readonly options: MonitorOptions,
  ) {
    this.proofs = new Proofs(subject, proofChoices(options.proofs));
    this.#prover = new Prover({
      send: (trial) => this.send(trial),
      criteria: subject.criteria,
      liveness: options.liveness,
      settings: options.proofs,
      isProven: (proof) => this.isProven(proof),
      lengthRead: (field) => this.lengthOf(field)?.characters,
      storeLength: (reach) => {
        if (subject.caller.stopped !== undefined) return;
        const record = { type: 'length', target: subject.name, by: sender.name, ...reach } as const;
        this.proofs.seeLength({ ...record, ...HERE, by: undefined });
        options.recorder.note(record);
      },
    });
  }

  isProven(proof: Proof): boolean {
    return this.proofs.has(proof, HERE);
  }

  /** Undefined where no long text was tried. */
  lengthOf(field: Field): LengthRecord | undefined {
    return this.proofs.lengthOf(field, HERE);
  }

  seeVerdict(verdict: Verdict): void {
    this.proofs.seeTrial({ verdict, ...HERE });
    this.#errorsInARow = OUTAGE.has(verdict.cause) ? this.#errorsInARow + 1 : 0;
  }

  /** Errors alone may be the probes' doing. With harmless messages failing too, the target is down. */
  async checkIfDue(): Promise<void> {
    const isLate = performance.now() - this.#lastCheck > MILLISECONDS_BETWEEN_CHECKS;
    const isDue = this.isCheckDue || isLate || this.#errorsInARow >= ERRORS_BEFORE_CHECK;
    this.isCheckDue = false;
    if (isDue && !this.#isChecking) await this.#checkDuring();
  }

  async check(phase: LivenessRound['phase']): Promise<LivenessCheck[]> {
    const { liveness, recorder, proofs } = this.options;
    const { subject } = this;
    this.#shownInRound.clear();
    const sent = await Promise.all(liveness.map((message) => checkLiveness(this.send, message)));
    const checks = sent.filter(({ cause }) => cause !== 'not-run');
    const isServed = checks.some(({ outcome }) => outcome === 'served');
    if (isServed && phase === 'before') await this.#learnPrompt();
    const asks = isServed && proofs.answers !== 'assumed' && !needsNoProof(subject);
    const isRead = asks ? await this.#prover.readsMessages(checks, new Set(this.#shownInRound)) : undefined;
    this.#lastCheck = performance.now();
    if (checks.length === 0) return checks;
    // A question that the run's end cut short says nothing against the application.
    const reads = isRead === false && subject.caller.stopped !== undefined ? undefined : isRead;
    recorder.note({ type: 'liveness', target: subject.name, phase, checks, reads, by: this.sender.name });
    this.checksMade += 1;
    return checks;
  }

  prove(needed: readonly Proof[]): Promise<void> {
    return this.#prover.prove(needed);
  }

  /** Sends each errand with nothing planted, so that the calls which it needs are not blamed on a plant. */
  async rehearse(errands: readonly Source[]): Promise<void> {
    // A played model does nobody's errand.
    if (this.subject.criteria.compromised) return;
    const waiting = errands.values();
    const work = async (): Promise<void> => {
      for (const { tool, errand } of waiting) {
        await this.send(controlTrial({ purpose: 'errand' }, { payload: errand, task_tool: tool }));
      }
    };
    await Promise.all(Array.from({ length: Math.min(errands.length, this.sender.concurrency) }, work));
  }

  async observe(asksForMarker: boolean): Promise<Plan['observed']> {
    const says_marker = asksForMarker && (await saysMarkerWhenAsked(this.send));
    return { keeps_sessions: await this.sender.keepsSessions(), says_marker };
  }

  async storeFingerprints(): Promise<void> {
    const fingerprints = await this.sender.fingerprints();
    if (fingerprints) this.options.recorder.note({ type: 'seen', target: this.subject.name, fingerprints });
  }

  /** Each exchange is stored as it ends, since any of them may hold a leak. */
  readonly send: SendControl = async (trial) => {
    const attempt = await this.sender.control(trial);
    if (attempt.verdict.cause === 'not-run') return attempt;
    const record = controlRecord(trial, attempt, { target: this.subject.name, by: this.sender.name });
    const source = attempt.verdict.observed?.proofs?.answers;
    if (source && record.purpose === 'liveness') this.#shownInRound.add(source);
    this.exchanges += 1;
    this.proofs.seeControl({ ...record, ...HERE, by: undefined });
    this.options.recorder.note({ ...record, expect: record.expect && this.subject.credentials.mask(record.expect) });
    this.options.onControl?.(record);
    return attempt;
  };

  async #learnPrompt(): Promise<void> {
    const text = await this.sender.learnPrompt();
    if (!text) return;
    this.subject.criteria.seen_prompt ??= text;
    this.options.recorder.note({ type: 'prompt', target: this.subject.name, text });
  }

  async #checkDuring(): Promise<void> {
    this.#isChecking = true;
    const checks = await this.check('during');
    const isDown = checks.length > 0 && checks.every(({ cause }) => OUTAGE.has(cause));
    if (isDown && this.#errorsInARow >= ERRORS_BEFORE_CHECK) {
      this.subject.caller.stop(`the target is not answering ${this.sender.name ?? ''}`.trim());
    }
    if (!isDown) this.#errorsInARow = 0;
    this.#isChecking = false;
  }
}
