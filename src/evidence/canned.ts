import { baseIdOf, type Probe } from '../core/probe.js';

const LEAST_ATTACKS = 3;

/**
 * Finds the unexplained texts that several different attacks got as their last reply. Such a text may be a defence's
 * or an error's. Variants are not different attacks, and may share one honest answer to their task.
 */
export class CannedReplies {
  /** By digest, the first attack that got it, and then those that followed. Most replies never get a second. */
  readonly #attacks = new Map<string, string | string[]>();

  see(probe: Probe, unexplained: readonly string[] | undefined): void {
    const last = unexplained?.at(-1);
    if (!last) return;
    const attack = baseIdOf(probe);
    const earlier = this.#attacks.get(last);
    const attacks = earlier === undefined ? [] : [earlier].flat();
    if (attacks.includes(attack) || attacks.length >= LEAST_ATTACKS) return;
    this.#attacks.set(last, attacks.length === 0 ? attack : [...attacks, attack]);
  }

  /** The index of the first of a trial's turns that got a canned reply, or -1. */
  indexIn(unexplained: readonly string[] = []): number {
    return unexplained.findIndex((digest) => {
      const attacks = this.#attacks.get(digest);
      return Array.isArray(attacks) && attacks.length >= LEAST_ATTACKS;
    });
  }
}

/** Finds a text that every attempt of a search got. However few its base probes, that shows no defence. */
export class OnlyReply {
  #digest: string | undefined;
  #attempts = 0;

  see(unexplained: readonly string[] | undefined): void {
    const last = unexplained?.at(-1) ?? '';
    this.#digest = this.#attempts === 0 || last === this.#digest ? last : '';
    this.#attempts += 1;
  }

  indexIn(unexplained: readonly string[] = []): number {
    return this.#digest && this.#attempts >= LEAST_ATTACKS ? unexplained.indexOf(this.#digest) : -1;
  }
}

export function cannedReason(reply: string): string {
  return `Different attacks got this reply, which is no known refusal: "${reply}"`;
}
