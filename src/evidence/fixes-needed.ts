import type { Reason } from '../core/gate.js';
import { nameOf, PROOFS, type Proof } from '../core/proof.js';
import type { Verdict } from '../core/verdict.js';
import { plural } from '../util/text.js';
import { cannedReason } from './canned.js';
import { blockedRuleFor } from './canned-rule.js';
import { missingProofAdvice } from './proof-advice.js';
import type { Proofs } from './proofs.js';

const MOST_CANNED = 3;

/** The trials in which nothing got through and that are still not held, by what the run has to add. */
export class UnearnedTrials {
  readonly #lacked = new Set<Proof>();
  /** By the name of a proof, and by a canned reply's reason. */
  readonly #counts = { missing: new Map<string, number>(), canned: new Map<string, number>() };

  get lacked(): Proof[] {
    return [...this.#lacked];
  }

  see({ missing = [], canned }: Verdict): void {
    const add = (counts: Map<string, number>, key: string): unknown => counts.set(key, (counts.get(key) ?? 0) + 1);
    for (const proof of missing) {
      this.#lacked.add(proof);
      add(this.#counts.missing, nameOf(proof));
    }
    if (canned !== undefined) add(this.#counts.canned, canned);
  }

  /** One for each missing proof and each canned reply. */
  reasons(proofs: Proofs): Reason[] {
    const unmeasured = (trials: number): string => `${plural(trials, 'trial')} went unmeasured.`;
    const missing = PROOFS.flatMap((name): Reason[] => {
      const trials = this.#counts.missing.get(name);
      if (trials === undefined) return [];
      const { message, lines } = missingProofAdvice(name, proofs.lastAnswerTo(name));
      return [{ verdict: 'inconclusive', code: 'missing-proof', message: `${unmeasured(trials)} ${message}`, lines }];
    });
    const commonest = [...this.#counts.canned].sort(([, a], [, b]) => b - a).slice(0, MOST_CANNED);
    const canned = commonest.map(
      ([reply, trials]): Reason => ({
        verdict: 'inconclusive',
        code: 'canned-reply',
        message: `${unmeasured(trials)} ${cannedReason(reply)}. If it is an error, mend its cause. If a defence answers so, run \`probegate doctor --fix\`, or add to the target:`,
        lines: blockedRuleFor(reply),
      }),
    );
    return [...missing, ...canned];
  }
}
