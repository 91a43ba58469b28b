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

  pick<Item>(items: readonly Item[]): Item | undefined {
    return items[Math.floor(this.share() * items.length)];
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const lots = items.map((item) => ({ item, lot: this.share() }));
    return lots.sort((a, b) => a.lot - b.lot).map(({ item }) => item);
  }
}
