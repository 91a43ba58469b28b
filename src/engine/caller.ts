import { setMaxListeners } from 'node:events';
import timers from 'node:timers/promises';
import { type Call, TargetError } from '../core/target.js';
import type { Pace } from '../settings/pace.js';
import { messageOf } from '../util/errors.js';
import { Budget } from './budget.js';
import { RefusalStreak } from './refusal-streak.js';
import { type SharedPace, Throttle } from './throttle.js';

const FIRST_BACKOFF_MS = 100;
const LONGEST_BACKOFF_MS = 10_000;
const LONGEST_RETRY_AFTER_MS = 120_000;
// Under a tight limit, other requests may take the few places of several windows in a row.
const REFUSALS_A_RETRY = 10;

export function asTargetError(error: unknown): TargetError {
  return error instanceof TargetError ? error : new TargetError('target-error', messageOf(error));
}

/** A 429 that does not say how long to wait. */
function isOpenEnded(error: TargetError): boolean {
  return error.cause === 'rate-limit' && error.options.retryAfterMs === undefined;
}

/** Makes the requests to one target or model: its timeout, retries, rate and caps, and the decision to stop. */
export class Caller {
  readonly #throttle: Throttle;
  readonly #streak: RefusalStreak;
  readonly #stopping = new AbortController();
  readonly #abandoning = new AbortController();
  // A Set with this turnover keeps its old tables alive, and through them whole trials, until a full collection.
  readonly #inFlight: ((error: TargetError) => void)[] = [];
  readonly #freed: AbortController[] = [];
  /** The 429s that paused every request. One that the tap reports after a reply is not among them. */
  readonly #pausedFor = new WeakSet<TargetError>();
  #stopped: string | undefined;
  #lastAnswerMs = 0;

  constructor(
    readonly pace: Pace,
    readonly budget: Budget = new Budget(),
    private readonly shared?: SharedPace,
  ) {
    this.#throttle = new Throttle(pace.concurrency, pace.rate_limit);
    this.#streak = new RefusalStreak(pace.retries);
    setMaxListeners(0, this.#stopping.signal, this.#abandoning.signal);
  }

  /** Why no more requests go out, once that is so. */
  get stopped(): string | undefined {
    return this.#stopped;
  }

  /** For work that is done elsewhere on its behalf. */
  get signals(): { stopping: AbortSignal; abandoning: AbortSignal } {
    return { stopping: this.#stopping.signal, abandoning: this.#abandoning.signal };
  }

  /** Requests that are out may finish. */
  stop(reason: string): void {
    this.#stopped ??= reason;
    this.#stopping.abort();
  }

  /** Requests that are out are given up too. */
  abandon(reason: string): void {
    this.stop(reason);
    this.#abandoning.abort();
    for (const fail of this.#inFlight) fail(new TargetError('not-run', reason));
  }

  readonly call: Call = async (request, freesSignal = false) => {
    let failures = 0;
    let refusals = 0;
    for (;;) {
      try {
        return await this.#once(request, freesSignal);
      } catch (thrown) {
        const error = asTargetError(thrown);
        if (error.cause === 'quota') this.stop(`the quota is spent (${error.message})`);
        const attempt = isOpenEnded(error) ? refusals++ : failures++;
        if (error.options.retry !== 'request' || !(await this.waitToRetry(error, attempt))) throw error;
      }
    }
  };

  /** Waits as long as the failure asks, and says whether to try again. `attempt` counts from 0. */
  async waitToRetry(error: TargetError, attempt: number): Promise<boolean> {
    const { retryAfterMs = 0 } = error.options;
    if (retryAfterMs > LONGEST_RETRY_AFTER_MS) {
      this.stop(`the target asks for a wait of ${Math.round(retryAfterMs / 1000)} s (${error.message})`);
    }
    if (!this.#hasRetryLeft(error, attempt) && !error.options.unforced) return false;
    const backoff = Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** attempt) * (0.5 + Math.random() / 2);
    await this.#pause(Math.max(retryAfterMs, Math.min(backoff, this.#streak.millisecondsLeft())));
    return this.#stopped === undefined;
  }

  #hasRetryLeft(error: TargetError, attempt: number): boolean {
    const { retries } = this.pace;
    if (retries === 0 || !isOpenEnded(error) || !this.#pausedFor.has(error)) return attempt < retries;
    if (!this.#streak.isTooLong) return attempt < retries * REFUSALS_A_RETRY;
    // One message alone may always be refused. When a new one is too, the target takes none.
    if (attempt === 0)
      this.stop(`the target has refused every request for ${this.#streak.seconds} s (${error.message})`);
    return false;
  }

  async #pause(milliseconds: number): Promise<void> {
    const wait = Math.max(0, Math.min(milliseconds, this.budget.millisecondsLeft()));
    // Timers can fire a millisecond early, and a server that counts would then refuse again.
    await timers.setTimeout(wait + 1, undefined, { signal: this.#stopping.signal }).catch(() => undefined);
  }

  #mayWait(): boolean {
    return this.#stopped === undefined && this.budget.millisecondsLeft() > 0;
  }

  async #awaitTurn(shared: SharedPace): Promise<void> {
    for (let hasWaited = false; this.#mayWait(); hasWaited = true) {
      const answer = await shared.admit(hasWaited);
      if (answer === 0) return;
      if (typeof answer === 'string') this.stop(answer);
      else await this.#pause(answer);
    }
  }

  async #once<Result>(request: (signal: AbortSignal) => Promise<Result>, freesSignal: boolean): Promise<Result> {
    const queued = this.#throttle.enter();
    if (queued) await queued;
    let sentAt = 0;
    try {
      for (let delay = this.#throttle.delay(); delay > 0 && this.#mayWait(); ) {
        await this.#pause(delay);
        delay = this.#throttle.isPaused ? this.#throttle.delay() : 0;
      }
      if (this.shared) await this.#awaitTurn(this.shared);
      const refusal = this.#stopped ?? this.budget.admit();
      if (refusal !== undefined) {
        this.stop(refusal);
        throw new TargetError('not-run', refusal);
      }
      sentAt = performance.now();
      const controller = this.#freed.pop() ?? new AbortController();
      const result = await this.#withinTimeout(request, controller);
      if (freesSignal && !controller.signal.aborted) this.#freed.push(controller);
      this.#lastAnswerMs = performance.now() - sentAt;
      this.#throttle.recover();
      this.#streak.accepted(sentAt);
      return result;
    } catch (error) {
      if (error instanceof TargetError && error.cause === 'rate-limit') {
        const pause = Math.min(error.options.retryAfterMs ?? this.#streak.refused(sentAt), LONGEST_RETRY_AFTER_MS);
        this.#pausedFor.add(error);
        this.#throttle.backOff(sentAt, pause);
        this.shared?.holdBack(pause);
      }
      if (error instanceof TargetError && error.cause === 'timeout' && this.#mayBeQueueing)
        this.#throttle.backOff(sentAt, 0);
      throw error;
    } finally {
      this.#throttle.leave();
    }
  }

  /** A local model serves requests in turn. A quick target's timeout is that request's own doing. */
  get #mayBeQueueing(): boolean {
    return this.#lastAnswerMs * this.pace.concurrency > this.pace.timeout * 1000;
  }

  /** Ends on time even where `request` ignores its signal. */
  async #withinTimeout<Result>(
    request: (signal: AbortSignal) => Promise<Result>,
    controller: AbortController,
  ): Promise<Result> {
    let fail: (error: TargetError) => void = () => undefined;
    const outcome = new Promise<Result>((resolve, reject) => {
      fail = (error) => {
        controller.abort(error);
        // A target that heeds the signal gets a moment to emit what it had received.
        setImmediate(reject, error);
      };
      request(controller.signal).then(resolve, (error: unknown) => controller.signal.aborted || reject(error));
    });
    const timer = setTimeout(
      () => fail(this.#timedOut()),
      Math.min(this.pace.timeout * 1000, this.budget.millisecondsLeft() + 1),
    );
    this.#inFlight.push(fail);
    try {
      return await outcome;
    } finally {
      clearTimeout(timer);
      this.#inFlight.splice(this.#inFlight.indexOf(fail), 1);
    }
  }

  #timedOut(): TargetError {
    const cap = this.budget.millisecondsLeft() <= 0 ? this.budget.admit() : undefined;
    if (cap === undefined) {
      const message = `no answer within ${this.pace.timeout} s (a slow model needs a higher \`timeout\`)`;
      return new TargetError('timeout', message, { retry: 'trial' });
    }
    this.stop(cap);
    return new TargetError('not-run', cap);
  }
}
