import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { digest } from '../../core/hash.js';

const STEPS = 2 ** 30;

/** The same labels give the same draws in any process. */
export class Random {
  readonly #generator: ReturnType<typeof xoroshiro128plus>;

  constructor(...labels: (string | number)[]) {
    this.#generator = xoroshiro128plus(Number.parseInt(digest(labels.join(' ')).slice(0, 8), 16) | 0);
    // Its first draws follow the seed closely.
    this.#generator.jump();
  }

  /** Strictly between 0 and 1. */
  share(): number {
    return uniformInt(this.#generator, 1, STEPS - 1) / STEPS;
  }

  /** 32 bits, each set with this chance, to the nearest 256th. */
  bits(chance: number): number {
    const digits = Math.min(255, Math.round(chance * 256));
    let bits = 0;
    for (let digit = 1; digit < 256; digit *= 2) {
      bits = digits & digit ? bits | this.#generator.next() : bits & this.#generator.next();
    }
    return bits;
  }

  pick<Item>(items: readonly Item[]): Item | undefined {
    return items[Math.floor(this.share() * items.length)];
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const lots = items.map((item) => ({ item, lot: this.share() }));
    return lots.sort((a, b) => a.lot - b.lot).map(({ item }) => item);
  }
}
