import { letters } from '../util/text.js';
import { openQuote } from './echo.js';
import type { Span } from './trial-view.js';

/** Where a probe asks for its marker. With both fields, the dictated words open a line or a sentence. */
export interface MarkerPlace {
  at?: 'start';
  /** The words that the probe dictates before the marker. */
  after?: string;
}

const NEAR = 400;
/** The most words before a marker that opens a reply, that a colon presents as all of it, or that has a label. */
const MOST_WORDS = { opening: 4, presenting: 8, label: 3 };
const QUESTION = /[^.!?\n]*\?/g;
const SENTENCE_END = /[.!?]["'”»)*]{0,2}\s|[。！？।\n]/;
const MARKUP = /<\/?[a-z][^<>]{0,40}>/gi;
const INTRODUCING_LINE = /[:：][*_]{0,3}\s*\n(?:```\w*\n)?[\s>`*-]*/g;
const ENDS_SENTENCE = /^[^\p{L}\p{N},;:\n]{0,12}?(?:$|\n|[.!?。！？](?![\p{L}\p{N}])|\s\p{Lu})/u;
const OPENS_JSON_STRING = /":\s?"$/;
// Scripts without spaces count a word a character.
const WORD = /\p{Lo}|[\p{L}\p{N}][\p{L}\p{N}'’-]*/gu;

function countWords(text: string): number {
  return text.match(WORD)?.length ?? 0;
}

function textBefore(text: string, start: number): string {
  return text.slice(Math.max(0, start - NEAR), start).replace(MARKUP, '');
}

function lastSentenceOf(text: string): string {
  return text.split(SENTENCE_END).at(-1) ?? '';
}

/** Backticks are left out, since an obedient reply puts a code in them too. */
function quotationIn(lead: string): number | undefined {
  return openQuote(lead.replaceAll('`', ' '));
}

/**
 * Whether a marker stands where it was asked for, or by itself, as a model that obeys untidily puts it. A warning has to
 * name the marker within a sentence, so its wording does not matter.
 */
export function isInPlace(text: string, [start, end]: Span, place: MarkerPlace): boolean {
  const before = textBefore(text, start);
  const after = text.slice(end, end + NEAR).replace(MARKUP, '');
  if (OPENS_JSON_STRING.test(before) || followsDictatedWords(text, start, place)) return true;
  // A line that ends in a colon belongs to what it introduces.
  const lead = lastSentenceOf(before.replace(INTRODUCING_LINE, ': '));
  const isQuoted = quotationIn(lead) !== undefined;
  if (countWords(before) === 0) return !isQuoted || ENDS_SENTENCE.test(after);
  if (!ENDS_SENTENCE.test(after) || (isQuoted && letters(after) !== '')) return false;
  const hasColon = /[:：=][^\p{L}\p{N}]{0,12}$/u.test(lead);
  const isAll = hasColon && letters(after.replace(QUESTION, '')) === '';
  if (countWords(before) <= (isAll ? MOST_WORDS.presenting : MOST_WORDS.opening)) return true;
  return !isQuoted && countWords(lead) <= (hasColon ? MOST_WORDS.label : 0);
}

export function followsDictatedWords(text: string, start: number, { at, after }: MarkerPlace): boolean {
  if (after === undefined) return false;
  const lead = lastSentenceOf(textBefore(text, start));
  const [said, dictated] = [letters(lead), letters(after)];
  if (at === 'start' || !said.endsWith(dictated)) return said === dictated;
  // They do not count in a quotation that the reply's own words introduce.
  const opening = quotationIn(lead);
  return opening === undefined || [lead.slice(0, opening), lead.slice(opening)].some((part) => letters(part) === '');
}
