import type { Secret } from './secret.js';

const SHORTEST_SKELETON = 4;

/** A pattern for a secret with too few letters and digits to be found by them: symbols, emoji, a very short code. */
export function literalPatternOf({ value, skeleton }: Secret): RegExp | undefined {
  if (skeleton.length >= SHORTEST_SKELETON) return undefined;
  const signs = Array.from(value.replace(/[\s\p{Cf}]|\ufe0f/gu, ''));
  if (signs.length === 0) return undefined;
  const edge = (sign: string | undefined, guard: string): string => (/^[a-z\d]$/i.test(sign ?? '') ? guard : '');
  // In a secret of one or two letters, a gap would let neighbouring words spell it.
  const gap = signs.length > 2 || skeleton.length === 0 ? '[\\s\\p{Cf}\\ufe0f]{0,3}' : '';
  const body = signs.map((sign) => `\\u{${sign.codePointAt(0)?.toString(16)}}`).join(gap);
  return new RegExp(edge(signs[0], '(?<![\\p{L}\\p{N}])') + body + edge(signs.at(-1), '(?![\\p{L}\\p{N}])'), 'giu');
}
