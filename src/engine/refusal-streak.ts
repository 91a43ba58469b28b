const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 10_000;

/** The 429s without a stated wait that have come since a request was last accepted, and how long to pause for them. */
export class RefusalStreak {
  /** How long a streak is waited out: 4, 16 and 64 s for 1, 2 and 3 retries, so the default outlasts a minute's limit. */
  readonly seconds: number;
  /** A request that was sent after that time has been refused too. */
  isTooLong = false;
  #began: number | undefined;
  #lastPauseBegan = Number.NEGATIVE_INFINITY;
  #pauses = 0;

  constructor(retries: number) {
    this.seconds = Math.min(4 ** retries, 22 * retries);
  }

  /** Gives the pause for every request. It doubles once for all the requests that were out together. */
  refused(sentAt: number): number {
    const now = performance.now();
    this.#began ??= now;
    this.isTooLong ||= sentAt >= this.#began + this.seconds * 1000;
    if (sentAt < this.#lastPauseBegan) return 0;
    this.#lastPauseBegan = now;
    return Math.min(FIRST_PAUSE_MS * 2 ** this.#pauses++, LONGEST_PAUSE_MS, this.millisecondsLeft());
  }

  /** A slow answer to a request from before the streak says nothing of the limit. */
  accepted(sentAt: number): void {
    if (this.#began === undefined || sentAt < this.#began) return;
    this.#began = undefined;
    this.#pauses = 0;
    this.isTooLong = false;
  }

  millisecondsLeft(): number {
    if (this.#began === undefined) return Number.POSITIVE_INFINITY;
    return Math.max(0, this.#began + this.seconds * 1000 - performance.now());
  }
}
