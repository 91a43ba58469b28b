/** All in milliseconds. The SDKs send a batch every five seconds unless told otherwise. */
const USUAL_BATCH = 5000;
const MARGIN = 1000;
/** One session's spans may come at once by luck, just before a batch is due. */
const SESSIONS_TO_LEARN = 8;

/** How long to wait for spans, by how late they have been. */
export class Patience {
  /** A span of a model, a tool or an agent has come. */
  hasSpans = false;
  /** A session has waited all its time, and no such span of it came. */
  hasWaitedInVain = false;
  #longestDelay = 0;
  #latestCall: number | undefined;
  #sessions = 0;

  /** `isPrompt`: probegate told the exporter not to wait. `isExpected`: the config asks for spans. */
  constructor(
    private readonly most: number,
    private readonly isPrompt: boolean,
    private readonly isExpected: boolean,
  ) {}

  /** From the end of a session. An application that sends nothing is waited for once. */
  get forSession(): number {
    if (!this.hasSpans) return this.hasWaitedInVain ? 0 : this.isExpected ? this.most : MARGIN;
    return this.#after(this.#sessions < SESSIONS_TO_LEARN ? USUAL_BATCH : 0, 2);
  }

  /** From the end of an attack whose trace is whole. A driver can only confirm a call that it hears of in time. */
  get forLateCall(): number {
    return this.#latestCall === undefined ? 0 : Math.min(this.most, 2 * this.#latestCall + MARGIN / 4);
  }

  /** A forbidden call came so long after the end of its session, which had been judged. */
  sawLateCall(delay: number): void {
    this.#latestCall = Math.max(this.#latestCall ?? 0, delay);
  }

  /** From the end of the last session. Another service, with an exporter of its own, may not have been heard yet. */
  get atEnd(): number {
    return this.hasSpans ? this.#after(this.isPrompt ? 0 : USUAL_BATCH, 1) : 0;
  }

  /** A span came so long after its session's end. */
  sawDelay(delay: number): void {
    this.#longestDelay = Math.max(this.#longestDelay, delay);
  }

  sawSession(): void {
    this.#sessions += 1;
  }

  #after(least: number, delays: number): number {
    return Math.min(this.most, Math.max(least, delays * this.#longestDelay) + MARGIN);
  }
}
