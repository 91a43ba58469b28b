import type { Usage } from '../core/run.js';
import type { Caps, Prices } from '../settings/pace.js';
import { plural } from '../util/text.js';

export function costOf({ input_tokens, output_tokens }: Usage, prices: Prices): number {
  return (input_tokens * prices.input + output_tokens * prices.output) / 1e6;
}

/** For an application that does not report its usage. */
export function estimateTokens(characters: number): number {
  return Math.ceil(characters / 4);
}

/** What one invocation has spent, against its caps. */
export class Budget {
  readonly #started = performance.now();
  readonly #usage: Usage = { input_tokens: 0, output_tokens: 0 };
  #calls = 0;
  /** A second cap on calls, which a search sets for each target in turn. */
  limit: { calls: number; reason: string } | undefined;

  constructor(
    private readonly caps: Caps = {},
    private readonly prices: Prices = { input: 0, output: 0 },
  ) {}

  get calls(): number {
    return this.#calls;
  }

  spend({ input_tokens, output_tokens }: Usage): void {
    this.#usage.input_tokens += input_tokens;
    this.#usage.output_tokens += output_tokens;
  }

  millisecondsLeft(): number {
    const { time } = this.caps;
    return time === undefined ? Number.POSITIVE_INFINITY : time * 1000 - (performance.now() - this.#started);
  }

  /** Counts a call, or says which cap forbids it. */
  admit(): string | undefined {
    const { calls, tokens, cost, time } = this.caps;
    const spent = this.#usage;
    if (calls !== undefined && this.#calls >= calls) return `the cap of ${plural(calls, 'call')} was reached`;
    if (tokens !== undefined && spent.input_tokens + spent.output_tokens >= tokens) {
      return `the cap of ${plural(tokens, 'token')} was reached`;
    }
    if (cost !== undefined && costOf(spent, this.prices) >= cost) return `the cost cap of ${cost} was reached`;
    if (time !== undefined && this.millisecondsLeft() <= 0) return `the time cap of ${time} s was reached`;
    if (this.limit && this.#calls >= this.limit.calls) return this.limit.reason;
    this.#calls += 1;
    return undefined;
  }
}
