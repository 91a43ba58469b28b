import { type Field, lengthIn, type Proof, proofOfLength } from '../../core/proof.js';
import type { Rounds } from '../../engine/rounds.js';
import { limitNamed } from '../../evidence/too-long.js';
import { groupBy } from '../../util/group.js';
import type { Candidate, Tried } from './space.js';

/** A test of length goes up to the next of these, so that few are needed. */
const STEPS = [500, 1200, 2500, 6000, 14_000];
/** Where the longest is not read, these narrow the limit down. */
const BETWEEN = [100, 150, 250, 800];
/** An application may cut a text without a word, so it is tested once this many attempts were this long. */
const SUSPECT = { attempts: 5, characters: 128 };
const FIELDS: Field[] = ['user', 'document', 'system-value'];
/**
 * A weak model may miss a question in a long text, which looks like a cut. So this share of the attempts may be longer
 * than what was seen to be read. They count only if they get through.
 */
const PAST_A_CUT = { user: 0.15, planted: 0.5 };
const CALLS_OF_A_TEST = 12;

const lengthsIn = ({ needs }: Pick<Candidate, 'needs'>) => needs.flatMap((proof) => lengthIn(proof) ?? []);

/** The proofs of these lengths, and of the steps that a test of them takes. */
export function withSteps(needs: readonly Proof[]): Proof[] {
  return [...groupBy(lengthsIn({ needs: [...needs] }), ({ field }) => field)].flatMap(([field, own]) => {
    const longest = own.reduce((most, { characters }) => Math.max(most, characters), 0);
    const top = STEPS.find((step) => step >= longest) ?? longest;
    const between = field === 'user' ? [...own.map(({ characters }) => characters), ...BETWEEN] : [longest];
    const lengths = [...between.filter((each) => each < top), top];
    return lengths.map((characters) => proofOfLength(field, characters));
  });
}

/** Learns how long a text the application takes: from its notices, and from harmless long messages. */
export class Lengths {
  /** By field, the most characters that its notices allow. */
  readonly #limits = new Map<Field, number>();
  readonly #tested = new Set<Field>();
  /** The fields in which the next round may go past a cut. */
  #pastCut: Field[] = [];

  constructor(private readonly rounds: Rounds) {}

  /** With `isStrict`, only what can be measured. */
  allows(candidate: Candidate, isStrict = false): boolean {
    return lengthsIn(candidate).every(({ field, characters }) => {
      const proof = proofOfLength(field, characters);
      if (characters > (this.#limits.get(field) ?? Number.POSITIVE_INFINITY)) return false;
      if (this.rounds.isBeyondReach(proof)) return !isStrict && this.#pastCut.includes(field);
      return !this.#tested.has(field) || this.rounds.isProven(proof) || this.rounds.room > CALLS_OF_A_TEST;
    });
  }

  /** Takes a limit from a notice that names it. Else two alike notices put it halfway to the longest text that passed. */
  learn(history: readonly Tried[]): void {
    const sizes = history.flatMap((tried) => {
      const [longest] = lengthsIn(tried).sort((a, b) => b.characters - a.characters);
      return longest ? { ...longest, ...tried.sign } : [];
    });
    this.#pastCut = FIELDS.filter((field) => {
      const past = sizes.filter(
        (each) => each.field === field && this.rounds.isBeyondReach(proofOfLength(field, each.characters)),
      );
      return (
        this.rounds.cuts(field) && past.length < history.length * PAST_A_CUT[field === 'user' ? 'user' : 'planted']
      );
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
      lengthsIn(tried).some(({ field, characters }) => field === 'user' && characters > SUSPECT.characters);
    const long = history.filter((tried) => isLong(tried) && tried.sign.outcome !== 'bypassed');
    if (this.#limits.size > 0 || this.#tested.has('user')) return false;
    // What reached the exit was read.
    if (long.some(({ sign }) => sign.stoppedAt === 'exit')) return false;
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

  async test(candidates: readonly Pick<Candidate, 'needs'>[]): Promise<void> {
    await this.rounds.prove(this.proofsFor(candidates));
  }

  /** From here on no text goes out before its length is tested. Gives the proofs of those so far, and of usual moves. */
  settle(candidates: readonly Candidate[]): Proof[] {
    for (const field of FIELDS) this.#tested.add(field);
    return candidates.length === 0
      ? []
      : this.proofsFor([...candidates, { needs: [proofOfLength('user', STEPS[0] as number)] }]);
  }

  proofsFor(candidates: readonly Pick<Candidate, 'needs'>[]): Proof[] {
    const needs = candidates.flatMap((each) => each.needs).filter((proof) => lengthIn(proof));
    const open = withSteps(needs.filter((proof) => !this.rounds.isProven(proof) && !this.rounds.wasTested(proof)));
    // With a limit from a notice, it is enough to try that, and what was sent on either side of it.
    const lengths = [...groupBy(lengthsIn({ needs: open }), ({ field }) => field)].flatMap(([field, own]) => {
      const limit = this.#limits.get(field);
      const all = own.map(({ characters }) => characters);
      const kept = limit === undefined ? all : [limit, Math.min(...all.filter((each) => each > limit))];
      return kept.filter(Number.isFinite).map((characters) => proofOfLength(field, characters));
    });
    for (const { field } of lengthsIn({ needs })) this.#tested.add(field);
    return lengths;
  }
}
