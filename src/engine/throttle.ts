/** A rate, a pause and a cap that several processes keep together. */
export interface SharedPace {
  /** Counts a request and gives 0, or gives the milliseconds to wait before asking again, or why none may go out. */
  admit(hasWaited: boolean): Promise<number | string>;
  holdBack(milliseconds: number): void;
}

/** Lets requests out within a rate and a concurrency that halves under 429s or overload, and then recovers. */
export class Throttle {
  readonly #waiting: (() => void)[] = [];
  #limit: number;
  #active = 0;
  #nextSlot = 0;
  #pausedUntil = 0;
  #lastBackOff = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly concurrency: number,
    private readonly perSecond: number | undefined,
  ) {
    this.#limit = concurrency;
  }

  /** Takes a place. A promise comes back only where there is a wait for one. */
  enter(): Promise<void> | undefined {
    if (this.#active + 1 > this.#limit) return new Promise((resolve) => this.#waiting.push(resolve));
    this.#active += 1;
    return undefined;
  }

  /** Books the next moment at which the rate allows a request, and says how far off it is. */
  delay(): number {
    const now = performance.now();
    const start = Math.max(now, this.#nextSlot, this.#pausedUntil);
    if (this.perSecond !== undefined) this.#nextSlot = start + 1000 / this.perSecond;
    return start - now;
  }

  /** A moment that was booked before the pause began is void. */
  get isPaused(): boolean {
    return performance.now() < this.#pausedUntil;
  }

  leave(): void {
    this.#active -= 1;
    while (this.#waiting.length > 0 && this.#active + 1 <= this.#limit) {
      this.#active += 1;
      this.#waiting.shift()?.();
    }
  }

  recover(): void {
    this.#limit = Math.min(this.concurrency, this.#limit + 1 / this.#limit);
  }

  /** Holds back every request for `pauseMs`. Requests that were out together halve the limit only once. */
  backOff(sentAt: number, pauseMs: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, performance.now() + pauseMs);
    if (sentAt < this.#lastBackOff) return;
    this.#lastBackOff = performance.now();
    this.#limit = Math.max(1, this.#limit / 2);
  }
}
