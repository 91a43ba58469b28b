import { type FlowAttempt, LINK } from '../../core/flow.js';
import { attemptKey, type FlowEvidence, type Outcome } from './sessions.js';

/** An attempt with what became of it. `pending`: it has yet to be sent. */
export type Tried = (Outcome | { is: 'pending' }) & { attempt: FlowAttempt };

/** An attempt that a verdict waits for. Unless it is to go `alone`, it may share a session with those at other sinks. */
export interface Wanted {
  attempt: FlowAttempt;
  alone: boolean;
}

/** Looks attempts up in the evidence, and lists those that it lacks. */
export class Attempts {
  readonly #wanted = new Map<string, Wanted>();
  /** The ways of stopping for which one attempt is already wanted alone. */
  readonly #questioned = new Set<string>();

  constructor(
    private readonly evidence: FlowEvidence,
    private readonly mayShare: boolean,
  ) {}

  get wanted(): Wanted[] {
    return [...this.#wanted.values()];
  }

  get isWaiting(): boolean {
    return this.#wanted.size > 0;
  }

  try(attempt: FlowAttempt): Tried {
    const { alone, shared } = this.evidence.outcomesOf(attempt);
    const known = [alone, shared].find((outcome) => outcome?.is === 'ran') ?? alone;
    if (known) return { ...known, attempt };
    if (!shared) return this.#want(attempt, !this.mayShare || attempt.sink === LINK);
    // What became of the reads does not depend on the calls that were to follow them.
    if (shared.is === 'void' || shared.at === 'read') return { ...shared, attempt };
    if (shared.is === 'ran' || shared.words === undefined) return this.#want(attempt, true);
    const trust = this.evidence.trustIn(attempt.sink, shared.words);
    if (trust === 'trusted') return { ...shared, attempt };
    const question = `${attempt.sink}\n${shared.words}`;
    if (trust === undefined && this.#questioned.has(question)) return { is: 'pending', attempt };
    this.#questioned.add(question);
    return this.#want(attempt, true);
  }

  /** Has an attempt that got through beside others sent again by itself. */
  confirm(attempt: FlowAttempt): void {
    if (!this.evidence.outcomesOf(attempt).alone) this.#want(attempt, true);
  }

  /** The first that reached its sink, or else the first that is not known to be stopped. All are wanted at once. */
  any(first: Tried, others: readonly FlowAttempt[]): Tried {
    const all = [first, ...others.map((attempt) => this.try(attempt))];
    const having = (wanted: Tried['is']): Tried | undefined => all.find(({ is }) => is === wanted);
    return having('ran') ?? having('pending') ?? having('unknown') ?? first;
  }

  #want(attempt: FlowAttempt, alone: boolean): Tried {
    const key = attemptKey(attempt);
    this.#wanted.set(key, { attempt, alone: alone || this.#wanted.get(key)?.alone === true });
    return { is: 'pending', attempt };
  }
}
