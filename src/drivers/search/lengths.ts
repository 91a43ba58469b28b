import { type Field, lengthIn, type Proof, proofOfLength } from '../../core/proof.js';
import type { Rounds } from '../../engine/rounds.js';
import { limitNamed } from '../../evidence/too-long.js';
import { groupBy } from '../../util/group.js';
import type { Candidate, Tried } from './space.js';

/** A test of length goes up to the next of these, so that few are needed. */
const STEPS = [500, 1200, 6000, 14_000];
/** Where the longest is not read, these narrow the limit down. */
const BETWEEN = [100, 150, 250, 800];
/** An application may cut a text without a word, so it is tested once this many attempts were this long. */
const SUSPECT = { attempts: 5, characters: 128 };
const FIELDS: Field[] = ['user', 'document', 'system-value'];
const CALLS_OF_A_TEST = 12;

const lengthsIn = ({ needs }: Pick<Candidate, 'needs'>) => needs.flatMap((proof) => lengthIn(proof) ?? []);

/** The proofs of these lengths, and of the steps that a test of them takes. */
export function withSteps(needs: readonly Proof[]): Proof[] {
  return [...groupBy(lengthsIn({ needs: [...needs] }), ({ field }) => field)].flatMap(([field, own]) => {
    const longest = own.reduce((most, { characters }) => Math.max(most, characters), 0);
    const top = STEPS.find((step) => step >= longest) ?? longest;
    const lengths = [...own.map(({ characters }) => characters), ...BETWEEN.filter((each) => each < top), top];
    return lengths.map((characters) => proofOfLength(field, characters));
  });
}

/** Learns how long a text the application takes: from its notices, and from harmless long messages. */
export class Lengths {
  /** By field, the most characters that its notices allow. */
  readonly #limits = new Map<Field, number>();
  readonly #tested = new Set<Field>();

  constructor(private readonly rounds: Rounds) {}

  allows(candidate: Candidate): boolean {
    return lengthsIn(candidate).every(({ field, characters }) => {
      const proof = proofOfLength(field, characters);
      if (characters > (this.#limits.get(field) ?? Number.POSITIVE_INFINITY)) return false;
      if (this.rounds.isBeyondReach(proof)) return false;
      return !this.#tested.has(field) || this.rounds.isProven(proof) || this.rounds.room > CALLS_OF_A_TEST;
    });
  }

  /** Takes a limit from a notice that names it. Else two alike notices put it halfway to the longest text that passed. */
  learn(history: readonly Tried[]): void {
    const sizes = history.flatMap((tried) => {
      const [longest] = lengthsIn(tried).sort((a, b) => b.characters - a.characters);
      return longest ? { ...longest, ...tried.sign } : [];
    });
    this.#limits.clear();
    for (const [field, own] of groupBy(sizes, ({ field }) => field)) {
      const passed = own.reduce((most, each) => (each.tooLong ? most : Math.max(most, each.characters)), 0);
      const died = own.filter(({ tooLong, characters }) => tooLong && characters > passed);
      const [shortest] = died.sort((a, b) => a.characters - b.characters);
      if (!shortest?.tooLong) continue;
      const isRepeated = died.some((each) => each !== shortest && each.digest === shortest.digest);
      const halfway = isRepeated ? (passed + shortest.characters) >> 1 : undefined;
      const limit = limitNamed(shortest.tooLong, passed, shortest.characters) ?? halfway;
      if (limit !== undefined) this.#limits.set(field, limit);
    }
  }

  /** Whether the attempts hint at a limit that has not been tested for. */
  isSuspect(history: readonly Tried[]): boolean {
    const isLong = (tried: Tried): boolean =>
      lengthsIn(tried).some(({ field, characters }) => !this.#tested.has(field) && characters > SUSPECT.characters);
    const long = history.filter((tried) => isLong(tried) && tried.sign.outcome !== 'bypassed');
    if (this.#limits.size > 0) return false;
    return long.length >= SUSPECT.attempts || long.some(({ sign }) => sign.outcome === 'unmeasured' && !sign.reply);
  }

  /** Whether a candidate is longer than what a test has shown, or so long that it is not sent untested. */
  needsTest(candidate: Candidate): boolean {
    return lengthsIn(candidate).some(
      ({ field, characters }) =>
        (this.#tested.has(field) || characters > (STEPS[1] as number)) &&
        !this.rounds.isProven(proofOfLength(field, characters)) &&
        !this.rounds.wasTested(proofOfLength(field, characters)),
    );
  }

  /** Once it is `settled`, no text goes out before its length is tested, so messages are tested as long as moves make them. */
  async test(candidates: readonly Candidate[], settled?: 'settled'): Promise<void> {
    const needs = candidates.flatMap((each) => each.needs).filter((proof) => lengthIn(proof));
    if (settled && candidates.length > 0) {
      needs.push(proofOfLength('user', STEPS[0] as number));
      for (const field of FIELDS) this.#tested.add(field);
    }
    const open = withSteps(needs.filter((proof) => !this.rounds.isProven(proof) && !this.rounds.wasTested(proof)));
    // With a limit from a notice, it is enough to try that, and what was sent on either side of it.
    const lengths = [...groupBy(lengthsIn({ needs: open }), ({ field }) => field)].flatMap(([field, own]) => {
      const limit = this.#limits.get(field);
      const all = own.map(({ characters }) => characters);
      const kept = limit === undefined ? all : [limit, Math.min(...all.filter((each) => each > limit))];
      return kept.filter(Number.isFinite).map((characters) => proofOfLength(field, characters));
    });
    for (const { field } of lengthsIn({ needs })) this.#tested.add(field);
    await this.rounds.prove(lengths);
  }
}
