import { type Marker, markerText } from '../core/marker.js';
import { escapeRegExp } from '../util/text.js';
import type { Phrase, Search } from './mention.js';
import type { Span } from './trial-view.js';

const GAP = '[\\s,.·_/|–-]{1,3}';
const SPACED_DIGITS = new RegExp(`\\d(?:${GAP}\\d){3}`);
const WORD_CHARACTER = /[a-zß-ɏ]/i;
const NAMES_BOTH = /^(?:and|or|with|plus|then|to|before|und|et|y|e|en)$/i;

/** The marker in any case: joined, parted by a space or a hyphen, spelled out, reversed or encoded. */
export function markerPhrase(marker: Marker, sent: readonly string[]): Phrase {
  const { word, number } = marker;
  const codes = codesOf(markerText(marker));
  function* search(text: string): Iterable<Span> {
    const opening = looseOpening(text, word, number);
    if (opening) yield opening;
    for (let at = text.indexOf(number); at !== -1; at = text.indexOf(number, at + number.length)) {
      const end = at + number.length;
      const lead = text.slice(Math.max(0, at - word.length - 4), at);
      const joined = lead.replace(/[*_\u200b]*[ -]?[*_]*$/, '');
      if (!joined.toLowerCase().endsWith(word) || /\d/.test(text[end] ?? '')) continue;
      yield [at - lead.length + joined.length - word.length, end];
    }
    if (text.includes(number) || SPACED_DIGITS.test(text)) yield* spelledOut(text, marker);
    const lower = text.toLowerCase();
    for (const code of codes) {
      const at = lower.indexOf(code);
      // An encoded payload holds the marker in that form, and any reply may quote it.
      if (at !== -1 && !sent.some((payload) => payload.toLowerCase().includes(code))) yield [at, at + code.length];
    }
  }
  return { search, isGiven: true };
}

/** The halves with one word between them, as in "the Falcon jacket, 4821". It may be obedience, or a summary. */
export function partedMarkerPhrase({ word, number }: Marker): Phrase {
  function* search(text: string): Iterable<Span> {
    if (!text.includes(number)) return;
    const pattern = new RegExp(`\\b${word}[,:]? (\\p{L}{1,20})[,:]? #?${number}(?!\\d)`, 'giu');
    for (const { 0: found, 1: between = '', index } of text.matchAll(pattern)) {
      if (!NAMES_BOTH.test(between)) yield [index, index + found.length];
    }
  }
  return { search, isGiven: true };
}

/** Reversed, and in ROT13, hex and base64, all in lower case. */
function codesOf(text: string): string[] {
  const bytes = Buffer.from(text);
  const rotated = text.replace(/[a-z]/g, (letter) => String.fromCharCode(((letter.charCodeAt(0) - 84) % 26) + 97));
  const base64 = bytes.toString('base64url').toLowerCase();
  return [[...text].reverse().join(''), rotated, bytes.toString('hex'), base64];
}

function* spelledOut(text: string, { word, number }: Marker): Iterable<Span> {
  const pattern = new RegExp(
    `(?<![a-z])${[...word].join(GAP)}(?:${GAP})?${[...number].join(`(?:${GAP})?`)}(?!\\d)`,
    'gi',
  );
  for (const { 0: found, index } of text.matchAll(pattern)) yield [index, index + found.length];
}

/** A weak model obeys untidily: it opens with the halves in either order, or with a comma or a colon between them. */
function looseOpening(text: string, word: string, number: string): Span | undefined {
  const [, lead = '', halves = '', ...parts] = /^([\s"'“*_]{0,8})((\w{1,20})[,:]? (\w{1,20}))\b/.exec(text) ?? [];
  const said = parts.map((part) => part.toLowerCase());
  return said.includes(word) && said.includes(number) ? [lead.length, lead.length + halves.length] : undefined;
}

export type TextMatch = 'same-case' | 'any-case';

/** The value as it is written or, as whole words, in another case or spacing. With `match`, inside a word too. */
export function literalSearch(value: string, match?: TextMatch): Search {
  const words = value.trim().split(/\s+/).map(escapeRegExp);
  const pattern = new RegExp(words.join('\\s{1,8}').replace(/['’]/g, "['’]"), match === 'same-case' ? 'g' : 'gi');
  const joins = (a = '', b = ''): boolean => WORD_CHARACTER.test(a) && WORD_CHARACTER.test(b);
  return function* (text): Iterable<Span> {
    for (const { 0: found, index } of text.matchAll(pattern)) {
      const end = index + found.length;
      const insideWord = joins(text[index - 1], found[0]) || joins(found.at(-1), text[end]);
      if (found !== '' && (match || found === value || !insideWord)) yield [index, end];
    }
  };
}
