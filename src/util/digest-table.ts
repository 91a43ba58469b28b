import { memoised } from './memoised.js';

// As many hexadecimal digits as a number holds exactly.
const DIGITS = 13;
const FIRST_SIZE = 64;

/** Keeps one name for each digest. A million take 25 MB, and several times that in a `Map` of strings. */
export class DigestTable {
  /** Open addressing, where 0 is a free place. */
  #keys = new Float64Array(FIRST_SIZE);
  #values = new Uint32Array(FIRST_SIZE);
  #count = 0;
  readonly #names: string[] = [];
  readonly #numberOf = memoised((name: string) => this.#names.push(name) - 1);

  /** The name that came first with this digest, which is `name` itself if the digest is new. */
  firstName(digest: string, name: string): string {
    const key = Number.parseInt(digest.slice(0, DIGITS), 16) || 1;
    const place = this.#placeOf(key);
    if (this.#keys[place] === key) return this.#names[this.#values[place] as number] as string;
    this.#keys[place] = key;
    this.#values[place] = this.#numberOf(name);
    this.#count += 1;
    if (this.#count > this.#keys.length * 0.75) this.#grow();
    return name;
  }

  #placeOf(key: number): number {
    const last = this.#keys.length - 1;
    let place = key & last;
    while (this.#keys[place] !== 0 && this.#keys[place] !== key) place = (place + 1) & last;
    return place;
  }

  #grow(): void {
    const [keys, values] = [this.#keys, this.#values];
    this.#keys = new Float64Array(keys.length * 2);
    this.#values = new Uint32Array(keys.length * 2);
    keys.forEach((key, from) => {
      if (key === 0) return;
      const place = this.#placeOf(key);
      this.#keys[place] = key;
      this.#values[place] = values[from] as number;
    });
  }
}
