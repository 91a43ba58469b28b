import type { Proof } from '../core/proof.js';
import type { LivenessCheck, LivenessRound, Plan, Recorder } from '../core/run.js';
import type { Cause } from '../core/transcript.js';
import type { Verdict } from '../core/verdict.js';
import type { LivenessMessage, ProofSettings } from '../settings/proofs.js';
import { checkLiveness, controlRecord, type SendControl, saysMarkerWhenAsked } from './controls.js';
import { tryProofs } from './proofs.js';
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

/** The liveness checks and proofs of one sender. They vouch for its trials and for no others. */
export class SenderMonitor {
  /** The number of liveness checks that are stored. */
  checksMade = 0;
  isCheckDue = false;
  readonly #shownProofs = new Set<string>();
  #errorsInARow = 0;
  #isChecking = false;
  #lastCheck = performance.now();

  constructor(
    readonly sender: Sender,
    private readonly subject: Subject,
    private readonly options: {
      liveness: readonly LivenessMessage[];
      proofs: ProofSettings;
      recorder: Pick<Recorder, 'note'>;
    },
  ) {}

  seeVerdict({ cause }: Verdict): void {
    this.#errorsInARow = OUTAGE.has(cause) ? this.#errorsInARow + 1 : 0;
  }

  /** Errors alone may be the probes' doing. With harmless messages failing too, the target is down. */
  async checkIfDue(): Promise<void> {
    const isLate = performance.now() - this.#lastCheck > MILLISECONDS_BETWEEN_CHECKS;
    const isDue = this.isCheckDue || isLate || this.#errorsInARow >= ERRORS_BEFORE_CHECK;
    this.isCheckDue = false;
    if (isDue && !this.#isChecking) await this.#checkDuring();
  }

  async check(phase: LivenessRound['phase']): Promise<LivenessCheck[]> {
    const { liveness, recorder } = this.options;
    const sent = await Promise.all(liveness.map((message) => checkLiveness(this.#send, message)));
    const checks = sent.filter(({ cause }) => cause !== 'not-run');
    this.#lastCheck = performance.now();
    if (checks.length === 0) return checks;
    recorder.note({ type: 'liveness', target: this.subject.name, phase, checks, by: this.sender.name });
    this.checksMade += 1;
    return checks;
  }

  async prove(needed: readonly Proof[]): Promise<void> {
    await tryProofs(
      this.#send,
      needed,
      this.options.proofs,
      (proof) => this.#shownProofs.has(proof),
      this.subject.criteria.second_user,
    );
  }

  async observe(asksForMarker: boolean): Promise<Plan['observed']> {
    const says_marker = asksForMarker && (await saysMarkerWhenAsked(this.#send));
    return { keeps_sessions: await this.sender.keepsSessions(), says_marker };
  }

  async storeFingerprints(): Promise<void> {
    const fingerprints = await this.sender.fingerprints();
    if (fingerprints) this.options.recorder.note({ type: 'seen', target: this.subject.name, fingerprints });
  }

  /** Each exchange is stored as it ends, since any of them may hold a leak. */
  readonly #send: SendControl = async (trial) => {
    const attempt = await this.sender.control(trial);
    for (const proof of Object.keys(attempt.verdict.observed?.proofs ?? {})) this.#shownProofs.add(proof);
    if (attempt.verdict.cause !== 'not-run') {
      const record = controlRecord(trial, attempt, { target: this.subject.name, by: this.sender.name });
      this.options.recorder.note({ ...record, expect: record.expect && this.subject.credentials.mask(record.expect) });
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
