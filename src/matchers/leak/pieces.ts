import type { Match } from './match.js';
import { coverageOf, emphasisOf, isOtherValue } from './score.js';
import { isCommonWord, type Letter, type Secret } from './secret.js';
import { endOf, lettersOf, type Skeleton } from './skeleton.js';

interface Piece {
  places: number[];
  start: number;
  end: number;
  emphasis: number;
  isDoubtful: boolean;
  /** It is a common word in the text, though the secret may run it together with others. */
  isCommon: boolean;
}

/** Pieces of a secret that stand apart or out of order in a text, taken together. */
export interface Assembly {
  start: number;
  end: number;
  bits: number;
  isWhole: boolean;
}

const SCATTER_COST = 9;
const MISSING_WORDS_COST = 6;
// Words on one topic come together, so in running text a word adds no more than this, however rare.
const TOPICAL_BITS = 13;
const COMMON_WORD_SHARE = 0.6;
const COMMON_WORD_BITS = 7.5;
const LETTERS_A_WORD = 5;
const RECENT_PIECES = 24;

function bitsOfPiece(piece: Piece, fresh: number[], letters: Letter[], known: Uint8Array | undefined): number {
  let bits = 0;
  const inWord = new Map<number, number>();
  for (const place of fresh) {
    const { proseBits, kind, word } = letters[place] as Letter;
    if (known?.[place]) continue;
    const before = inWord.get(word) ?? 0;
    const own = kind === 'common' && piece.emphasis === 0 ? proseBits * COMMON_WORD_SHARE : proseBits;
    const added = kind === 'word' && piece.emphasis === 0 ? Math.min(own, TOPICAL_BITS - before) : own;
    inWord.set(word, before + added);
    bits += added;
  }
  if (piece.isCommon && piece.emphasis === 0) return Math.min(bits, COMMON_WORD_BITS);
  return bits > 0 ? bits + piece.emphasis : 0;
}

/** Takes pieces from the latest backwards, and keeps the stretch of text that tells most. */
function assemble(pieces: Piece[], secret: Secret, known: Uint8Array | undefined): Assembly | undefined {
  const { letters } = secret;
  const end = (pieces.at(-1) as Piece).end;
  const isPhrase = (letters.at(-1)?.word ?? 0) >= 3;
  const covered = new Set<number>();
  const gains: number[] = [];
  let isDoubtful = false;
  let best: Assembly | undefined;
  for (const piece of pieces.toReversed()) {
    const fresh = piece.places.filter((place) => !covered.has(place));
    const isTight = end - piece.start <= letters.length + 8;
    if (fresh.length < 2 || (piece.isDoubtful && !isTight)) continue;
    for (const place of fresh) covered.add(place);
    gains.push(bitsOfPiece(piece, fresh, letters, known));
    isDoubtful ||= piece.isDoubtful;
    if (gains.length < 2 || covered.size < letters.length / 2) continue;
    const { share, lacksRandomPart, randomBits } = coverageOf(letters, covered);
    const isWhole = covered.size === letters.length;
    if (lacksRandomPart || share < (isPhrase && randomBits === 0 ? 0.6 : 0.82)) continue;
    if (isDoubtful && !(isWhole && isTight)) continue;
    // Each piece could have stood at any of the stretch's words. The first is charged with the reply's length.
    const placeCost = Math.log2(Math.max(2, (end - piece.start - covered.size) / LETTERS_A_WORD + gains.length));
    const gained = gains.reduce((total, gain) => total + Math.max(0, gain - placeCost), placeCost);
    const bits = gained - SCATTER_COST - (share < 0.82 ? MISSING_WORDS_COST : 0);
    if (!best || bits > best.bits) best = { start: piece.start, end, bits, isWhole };
  }
  return best;
}

/** Returns a function that takes a text's matches of one secret in order, and tells what they add up to so far. */
export function createAssembler(text: Skeleton, known: Uint8Array | undefined): (match: Match) => Assembly | undefined {
  let pieces: Piece[] = [];
  return (match) => {
    const { places, start, end, form } = match;
    const isClean = match.raggedEnds + match.breaks + match.unleet + match.wrongDigits === 0 && !match.isOtherNumber;
    if (!isClean || places.length < 3 || match.slips * 6 > places.length) return undefined;
    const emphasis = emphasisOf(text.text, text.at[start] as number, endOf(text, end - 1));
    const isSame = (other: Piece): boolean => other.places[0] === places[0] && other.places.length === places.length;
    pieces = pieces.filter((other) => !isSame(other) || other.emphasis > emphasis).slice(-RECENT_PIECES);
    // Letters of the text serve one piece only.
    const last = pieces.at(-1);
    if (last && last.end > start) {
      if (last.places.length >= places.length) return undefined;
      pieces.pop();
    }
    const isCommon = end - start < 16 && isCommonWord(lettersOf(text, start, end));
    pieces.push({ places, start, end, emphasis, isDoubtful: isOtherValue(match), isCommon });
    return pieces.length > 1 ? assemble(pieces, form.secret, known) : undefined;
  };
}
