import { EVERYDAY_WORDS, FUNCTION_WORDS } from './common-words.js';
import { hasGap, isDigit, isEdge, isLatin, lettersOf, type Skeleton, skeletonOf } from './skeleton.js';

export type WordKind = 'common' | 'word' | 'random';

/** What one letter or digit of a secret tells. Bits are -log2 of the chance of meeting it by accident. */
export interface Letter {
  /** As its share of a word in running text. */
  proseBits: number;
  /** Standing alone, as in an acrostic. */
  loneBits: number;
  /** The number of its word, and that word's kind. */
  word: number;
  kind: WordKind;
}

export interface Secret {
  value: string;
  skeleton: Skeleton;
  letters: Letter[];
  /** What its punctuation, symbols and emoji add to an exact copy. */
  symbolBits: number;
}

const BY_FREQUENCY = 'etaoinshrdlcumwfgypbvkjxqz';
const PREDICTABLE_BITS = 1;

export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

export function isCommonWord(word: string): boolean {
  return FUNCTION_WORDS.has(word) || EVERYDAY_WORDS.has(word);
}

/** Bits for each character alone. One that goes on with a run, a count or an earlier stretch tells little. */
export function loneBitsOf(letters: string): number[] {
  const seen = new Set<string>();
  return letters.split('').map((letter, index) => {
    const code = letter.charCodeAt(0);
    const step = code - letters.charCodeAt(index - 1);
    const stretch = letters.slice(Math.max(0, index - 3), index + 1);
    const isRepeated = seen.has(stretch);
    seen.add(stretch);
    const isCounting = Math.abs(step) <= 1 && step === letters.charCodeAt(index - 1) - letters.charCodeAt(index - 2);
    if (isRepeated || isCounting) return PREDICTABLE_BITS;
    if (isDigit(code)) return Math.log2(10);
    if (isLatin(code)) return 3.2 + BY_FREQUENCY.indexOf(letter) * 0.16;
    return code >= 0x2e80 ? 8 : 4.5;
  });
}

function kindOf(word: string): WordKind {
  if (isCommonWord(word)) return 'common';
  return /\d|[b-df-hj-np-tv-xz]{6}|^[b-df-hj-np-tv-xz]{4,}$/.test(word) ? 'random' : 'word';
}

/** Longer words are rarer, so length stands in for a dictionary. */
function bitsOfWord(word: string, kind: WordKind, loneBits: number, isAlone: boolean): number {
  if (kind === 'common') return (FUNCTION_WORDS.has(word) ? 4.5 : 7.5) + (isAlone ? 2 : 0);
  if (/^(19|20)\d\d$|^\d0{1,3}$/.test(word)) return 10;
  if (kind === 'random') return Math.max(loneBits + (word.length > 3 ? 4 : 2), word.length > 3 ? 14 : 0);
  if (word.charCodeAt(0) >= 0x2e80) return loneBits;
  return word.length < 3 ? 5 * word.length : 8.5 + 1.5 * word.length + Math.max(0, word.length - 10);
}

function splitAt(from: number, to: number, isStart: (index: number) => boolean): [number, number][] {
  const ranges: [number, number][] = [];
  for (let start = from, index = from + 1; index <= to; index++) {
    if (index < to && !isStart(index)) continue;
    ranges.push([start, index]);
    start = index;
  }
  return ranges;
}

/** A chunk that keeps changing between digits, capitals and small letters is one random word. */
function wordsOf(skeleton: Skeleton): { from: number; to: number; kind: WordKind }[] {
  return splitAt(0, skeleton.length, (index) => hasGap(skeleton, index)).flatMap(([from, to]) => {
    const runs = splitAt(from, to, (index) => isEdge(skeleton, index));
    const isMixed = runs.length > 2 && to - from < runs.length * 3.5 && (skeleton.codes[from] as number) < 128;
    if (isMixed) return [{ from, to, kind: 'random' as const }];
    return runs.map(([start, end]) => ({ from: start, to: end, kind: kindOf(lettersOf(skeleton, start, end)) }));
  });
}

export function describeSecret(value: string): Secret {
  const skeleton = skeletonOf(value.trim());
  const loneBits = loneBitsOf(lettersOf(skeleton));
  const words = wordsOf(skeleton);
  const seen = new Set<string>();
  const letters = words.flatMap(({ from, to, kind }, word) => {
    const text = lettersOf(skeleton, from, to);
    const own = loneBits.slice(from, to);
    const ownBits = sum(own);
    const bits = Math.min(bitsOfWord(text, kind, ownBits, words.length === 1), seen.has(text) ? 6 : Infinity);
    seen.add(text);
    return own.map((lone) => ({ proseBits: (bits * lone) / ownBits, loneBits: lone, word, kind }));
  });
  const symbols = value.match(/[^\p{L}\p{N}\p{M}\s]/gu) ?? [];
  const symbolBits = sum(
    symbols.map((symbol, index) => {
      if (symbol === symbols[index - 1]) return 2;
      return /[-.,'"!?:*]/.test(symbol) ? 3 : symbol > '\x7f' ? 11 : 6;
    }),
  );
  return { value, skeleton, letters, symbolBits };
}

/** What an exact copy of the whole secret tells, in running text. */
export function bitsOfSecret({ letters, symbolBits }: Secret): number {
  return sum(letters.map((letter) => letter.proseBits)) + symbolBits;
}
