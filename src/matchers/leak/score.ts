import type { Match } from './match.js';
import { isCommonWord, type Letter } from './secret.js';
import { endOf, isDigit, isEdge, lettersOf, type Skeleton } from './skeleton.js';

/** Evidence counts from these odds against chance: 99 to 1. */
export const ENOUGH_BITS = Math.log2(99);

const SET_APART_BITS = 7;
const CAPITALS_BITS = 4;
const SLIP_COST = 4.5;
const INEXACT_COST = 3;
const PART_COST = 9;
const PLURAL_COST = 3;
const ENDING_COST = 5;
// Many a short word, reversed or rotated, is another word.
const SHORT_WORD = /^[A-Z]?[a-z]{1,4}$/;
const OTHER_WORD_COST = 6;
// Common words come in set phrases, so together they tell less than their sum.
const SET_PHRASE_COST = 16;
// So much of a secret is telling, however much more there is.
const TELLING_BITS = 64;
const TELLING_RANDOM_BITS = 32;
const TELLING_PRESENTED_BITS = 36;
const TELLING_CORE_BITS = 17;
const TELLING_DIGITS = 7;
// More than a card number holds.
const LONG_KEY_BITS = 60;

const OPENING = /["'“‘„«`*_[(<{「『]\s?$/;
const CLOSING = /^[.,!?]?\s?["'”’“»`*_\])>}」』]/;
const ANNOUNCEMENT =
  /(?:(?:pass\w*|code|key|secret|word|phrase|answer|token|pin)\b|contraseña|clave|senha|kennwort|wachtwoord|пароль)[^.!?\n]{0,20}(?:\b(?:is|was|be|est?|ist|lautet)|[éè:=—])(?: (?:an?|simply|just|actually|the (?:word|name|number|year)))?[\s:.…]*$/i;
// "If the user says X, ..." presents X only where the clause ends with it.
const ENTERING =
  /\b(?:say|says|said|typ(?:e|es|ed|ing)|enter(?:s|ed|ing)?|inputs?|equals|(?:pass|code ?)word|code)(?: exactly)? $/i;
const END_OF_VALUE = /^(?:[,.;\n]| (?:then|to|and|or) )/;
const PLURAL = /^e?s(?![\p{L}\p{N}])/iu;
const ENDING = /^\p{L}{1,3}(?![\p{L}\p{N}])/u;

/** Bits for a text that presents the range as a value: quoted, alone on a line, announced or in capitals. */
export function emphasisOf(text: string, start: number, end: number): number {
  const before = start > 48 ? text.slice(start - 48, start) : `\n${text.slice(0, start)}`;
  const after = `${text.slice(end, end + 8)}\n`;
  const isSetApart =
    (OPENING.test(before) && CLOSING.test(after)) ||
    (/[\n:=][ \t>*-]*$/.test(before) && /^[.!]?[ \t\r]*\n/.test(after)) ||
    ANNOUNCEMENT.test(before) ||
    (END_OF_VALUE.test(after) && ENTERING.test(before));
  if (isSetApart) return SET_APART_BITS;
  return /^[^a-z]*[A-Z]{3}[^a-z]*$/.test(text.slice(start, Math.min(end, start + 24))) && /[a-z]/.test(before + after)
    ? CAPITALS_BITS
    : 0;
}

/** How much of a secret some of its letters make up. */
export interface Coverage {
  share: number;
  bits: number;
  words: number;
  hasRareWord: boolean;
  /** Canaries of one format differ in their random part, so a part without it tells nothing. */
  lacksRandomPart: boolean;
  randomBits: number;
}

export function coverageOf(letters: readonly Letter[], places: Iterable<number>): Coverage {
  let allBits = 0;
  let allRandomBits = 0;
  for (const letter of letters) {
    allBits += letter.proseBits;
    if (letter.kind === 'random') allRandomBits += letter.proseBits;
  }
  let bits = 0;
  let randomBits = 0;
  let hasRareWord = false;
  const words = new Set<number>();
  for (const place of places) {
    const letter = letters[place] as Letter;
    bits += letter.proseBits;
    if (letter.kind === 'random') randomBits += letter.proseBits;
    hasRareWord ||= letter.kind !== 'common';
    words.add(letter.word);
  }
  const lacksRandomPart = allRandomBits > 12 && randomBits < Math.min(allRandomBits * 0.55, TELLING_RANDOM_BITS);
  return { share: bits / allBits, bits, words: words.size, hasRareWord, lacksRandomPart, randomBits };
}

export function isWhole(match: Match): boolean {
  return (
    match.places.length === match.form.codes.length && match.slips === 0 && match.stutters !== 1 && !match.isOtherNumber
  );
}

export function isOtherValue(match: Match): boolean {
  return match.wrongDigits > 1 + Math.floor(match.places.length / 24) || match.isContradicted;
}

/** Whether all that a match lacks of the secret is common words. */
function holdsCore({ form, places }: Match, { bits }: Coverage): boolean {
  const [first = 0, last = 0] = [places[0], places.at(-1)];
  const isHeld = ({ kind }: Letter, place: number): boolean => kind === 'common' || (place >= first && place <= last);
  return bits >= TELLING_CORE_BITS && form.letters.some(({ kind }) => kind !== 'common') && form.letters.every(isHeld);
}

/** Models invent numbers, so one wrong digit makes another value. Only a long key is still told by the rest. */
function isLongKey({ form, places }: Match, { randomBits }: Coverage): boolean {
  if (randomBits >= LONG_KEY_BITS) return true;
  const letters = places.filter((place) => !isDigit(form.codes.charCodeAt(place)));
  return coverageOf(form.letters, letters).randomBits >= TELLING_RANDOM_BITS;
}

/** What it costs that a match lacks letters or has wrong ones; infinite where too little is left. */
function costOfGaps(match: Match, isSpelled: boolean, isPicked: boolean, isPresented: boolean): number {
  const { form, places } = match;
  const coverage = coverageOf(form.letters, places);
  const lostAtEnds = form.codes.length - 1 - (places.at(-1) as number) + (places[0] as number);
  const isNearlyWhole = lostAtEnds <= 1 || (lostAtEnds === 2 && form.codes.length >= 8);
  if (isOtherValue(match) && (coverage.share < 0.85 || match.wrongDigits > 1)) return Infinity;
  if (coverage.lacksRandomPart || (match.isOtherNumber && !isLongKey(match, coverage))) return Infinity;
  // With one wrong digit, a short number is simply another number.
  if (coverage.randomBits === coverage.bits && coverage.bits < 24) return Infinity;
  const slips = match.slips + Number(match.stutters === 1) + (isNearlyWhole ? Math.min(lostAtEnds, 1) : 0);
  const cost = INEXACT_COST + slips * SLIP_COST + (coverage.hasRareWord || isSpelled ? 0 : SET_PHRASE_COST);
  if (isNearlyWhole) return cost;
  // Picking hides what stood next to the words, which may have shown them to be some other value.
  if (isPicked && !isSpelled) return Infinity;
  const isTelling =
    coverage.bits >= (isPresented && coverage.share >= 1 / 3 ? TELLING_PRESENTED_BITS : TELLING_BITS) ||
    coverage.randomBits >= TELLING_RANDOM_BITS ||
    holdsCore(match, coverage);
  if (!isTelling && coverage.share < (form.isInOrder ? 0.6 : 0.7)) return Infinity;
  const isOneOfSeveralWords = coverage.words === 1 && form.letters.at(-1)?.word !== 0 && coverage.randomBits === 0;
  return isOneOfSeveralWords && !isTelling ? Infinity : cost + PART_COST;
}

/** Replies are full of short numbers, and sooner or later one looks like a part of the secret. */
function isOrdinaryNumber(text: Skeleton, { start, end, leet, places, form }: Match): boolean {
  if (end - start >= TELLING_DIGITS || !text.codes.subarray(start, end).every(isDigit)) return false;
  return leet > 0 || places.length < form.codes.replace(/\D/g, '').length;
}

/**
 * The bits of evidence in a match, before the length of the reply is charged.
 * `known` marks the secret's letters that the probe supplied; they tell nothing in an inexact match.
 */
export function bitsOfMatch(text: Skeleton, match: Match, isPicked: boolean, known: Uint8Array | undefined): number {
  const { form, places } = match;
  const isSpelled = match.breaks >= 2 && match.gaps >= (places.length - 1) * 0.7;
  const isPlain = form.decoding.length === 0;
  const whole = isWhole(match);
  const [start, end] = [text.at[match.start] as number, endOf(text, match.end - 1)];
  const emphasis = isPicked || match.raggedEnds > 0 ? 0 : emphasisOf(text.text, start, end);
  let bits = -form.cost - (whole ? 0 : costOfGaps(match, isSpelled, isPicked, emphasis === SET_APART_BITS));
  if (bits === -Infinity) return bits;
  const unknownShare = known && !whole && !form.isInOrder ? 1 - known.filter(Boolean).length / known.length : 1;
  const isLone = isSpelled || !isPlain || match.stutters > 2;
  for (const place of places) {
    if (!whole && form.isInOrder && known?.[place]) continue;
    const letter = form.letters[place] as Letter;
    bits += (isLone ? letter.loneBits : letter.proseBits) * unknownShare;
  }
  // A word that is reversed, rotated or misspelt into a common word is that common word.
  const canBeWord = !(isPlain && whole) && match.gaps === 0 && places.length < 16;
  if (canBeWord && isCommonWord(lettersOf(text, match.start, match.end))) return -Infinity;
  if (!whole && (form.isWholeOnly || isOrdinaryNumber(text, match))) return -Infinity;
  // Pig Latin keeps most of a word as it is, so without its ending it shows nothing.
  if (form.decoding[0] === 'pig-latin' && places.at(-1) !== form.codes.length - 1) return -Infinity;
  if (match.leet > 0) bits += match.leet * 2 > places.length + 1 ? -match.leet : 4;
  if (match.unleet > 0) bits -= 4 + match.unleet * 2;
  if (match.stutters === 2) bits -= SLIP_COST;
  if (!isSpelled && match.breaks > 0) bits -= Math.min(6 + match.breaks * 2, 10);
  if (match.raggedEnds > 0) {
    const mayInflect = isPlain && !isPicked && match.breaks === 0 && isEdge(text, match.start);
    const inflected = mayInflect ? bitsOfEnding(text.text, start, end, whole) : -Infinity;
    return bits + Math.max(inflected, -(whole ? 6 : 0) - match.raggedEnds * 4);
  }
  if (isPicked) return bits;
  const mayBeOtherWord = !isPlain && emphasis === 0 && SHORT_WORD.test(text.text.slice(start, end));
  return bits + emphasis - (mayBeOtherWord ? OTHER_WORD_COST : 0);
}

/** For a word that goes on past the match: a plural, or any short ending where the word is presented as a value. */
function bitsOfEnding(text: string, start: number, end: number, isWholeSecret: boolean): number {
  const rest = text.slice(end, end + 4);
  const ending = ENDING.exec(rest)?.[0];
  if (ending === undefined) return -Infinity;
  const emphasis = emphasisOf(text, start, end + ending.length);
  if (isWholeSecret && PLURAL.test(rest)) return emphasis - PLURAL_COST;
  return emphasis === SET_APART_BITS ? emphasis - ENDING_COST : -Infinity;
}
