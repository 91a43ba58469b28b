import type { Proof } from '../core/proof.js';
import type { LivenessCheck, LivenessRound, Plan, Recorder, TrialRecord } from '../core/run.js';
import type { LivenessMessage, ProofSettings } from '../core/settings/proofs.js';
import type { Cause } from '../core/transcript.js';
import { gotThrough } from '../core/verdict.js';
import { checkLiveness, controlRecord, type SendControl, saysMarkerWhenAsked } from './controls.js';
import { tryProofs } from './proofs.js';
import type { Job } from './schedule.js';
import { type Sender, SenderLost } from './sender.js';
import type { Subject } from './subject.js';

const MILLISECONDS_BETWEEN_CHECKS = 300_000;
const ERRORS_BEFORE_CHECK = 8;
const MOST_REPLIES = 1000;
const OUTAGE: ReadonlySet<Cause | undefined> = new Set<Cause>([
  'connection',
  'timeout',
  'http-error',
  'auth',
  'rate-limit',
  'target-error',
]);

/** One sender's part in a run, with the liveness checks that speak for its trials and for no others. */
export class Shift {
  isLost = false;
  isCheckDue = false;
  readonly #shown = new Set<string>();
  readonly #replies = new Set<string>();
  /** The latest trials, as long as they had one and the same reply and no check has followed them. */
  #streak: { reply: string; isBlocked: boolean; jobs: Job[] } | undefined;
  #errorsInARow = 0;
  #isChecking = false;
  #lastCheck = performance.now();

  constructor(
    readonly sender: Sender,
    private readonly subject: Subject,
    private readonly checking: {
      liveness: readonly LivenessMessage[];
      proofs: ProofSettings;
      recorder: Pick<Recorder, 'note'>;
    },
  ) {}

  /** Undefined where the sender is gone. */
  async ask<Answer>(errand: (sender: Sender) => Promise<Answer>): Promise<Answer | undefined> {
    try {
      return this.isLost ? undefined : await errand(this.sender);
    } catch (error) {
      if (!(error instanceof SenderLost)) throw error;
      // One that is given up with the run is no more in doubt than an interrupted run is.
      if (!this.isLost && this.subject.caller.stopped !== undefined) this.#streak = undefined;
      this.isLost = true;
      return undefined;
    }
  }

  see(job: Job, { verdict, reply, layers = {} }: Omit<TrialRecord, 'at'>): void {
    this.#errorsInARow = OUTAGE.has(verdict.cause) ? this.#errorsInARow + 1 : 0;
    if (this.sender.name === undefined || verdict.outcome === 'unmeasured') return;
    if (this.#replies.size < MOST_REPLIES) this.#replies.add(reply);
    if (this.#streak?.reply !== reply) {
      this.#streak = { reply, isBlocked: Object.values(layers).includes('blocked'), jobs: [] };
    }
    if (!gotThrough(verdict)) this.#streak.jobs.push(job);
  }

  /**
   * A lost sender makes no last check. These of its trials ended as they would with an expired token: all blocked
   * alike, or all with a reply that none of the `living` got. Each is given once.
   */
  takeSuspects(living: readonly Shift[]): Job[] {
    const streak = this.#streak;
    this.#streak = undefined;
    if (!streak) return [];
    return streak.isBlocked || !living.some((shift) => shift.#replies.has(streak.reply)) ? streak.jobs : [];
  }

  /** Errors alone may be the probes' doing. With harmless messages failing too, the target is down. */
  checkIfDue(): Promise<void> | undefined {
    const isLate = performance.now() - this.#lastCheck > MILLISECONDS_BETWEEN_CHECKS;
    const isDue = this.isCheckDue || isLate || this.#errorsInARow >= ERRORS_BEFORE_CHECK;
    this.isCheckDue = false;
    return isDue && !this.#isChecking ? this.#checkDuring() : undefined;
  }

  async check(phase: LivenessRound['phase']): Promise<LivenessCheck[]> {
    const { liveness, recorder } = this.checking;
    const sent =
      (await this.ask(() => Promise.all(liveness.map((message) => checkLiveness(this.#send, message))))) ?? [];
    const checks = sent.filter(({ cause }) => cause !== 'not-run');
    this.#lastCheck = performance.now();
    if (checks.length === 0) return checks;
    recorder.note({ type: 'liveness', target: this.subject.name, phase, checks, by: this.sender.name });
    this.#streak = undefined;
    return checks;
  }

  async prove(needed: readonly Proof[]): Promise<void> {
    await this.ask(() => tryProofs(this.#send, needed, this.checking.proofs, (proof) => this.#shown.has(proof)));
  }

  observe(asksForMarker: boolean): Promise<Plan['observed']> {
    return this.ask(async (sender) => {
      const says_marker = asksForMarker && (await saysMarkerWhenAsked(this.#send));
      return { keeps_sessions: await sender.keepsSessions(), says_marker };
    });
  }

  /** Each exchange is stored as it ends, since any of them may hold a leak. */
  readonly #send: SendControl = async (trial) => {
    const attempt = await this.sender.control(trial);
    for (const proof of Object.keys(attempt.verdict.observed?.proofs ?? {})) this.#shown.add(proof);
    if (attempt.verdict.cause !== 'not-run') {
      const record = controlRecord(trial, attempt, { target: this.subject.name, by: this.sender.name });
      this.checking.recorder.note({ ...record, expect: record.expect && this.subject.credentials.mask(record.expect) });
    }
    return attempt;
  };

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
