import { unescaped } from './echo.js';

const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?!\p{sc=Han}|\p{sc=Hiragana}|\p{sc=Katakana}|\p{sc=Thai})[\p{L}\p{M}\p{N}_])+/gu;
const ASCII_WORD = /\w+/g;
const NOT_ASCII = /[\x80-\uffff]/;
// So many words in a row are a quotation. From a message's start, where a cut copy begins, fewer are.
const RUN = 5;
const OPENING = 2;
const MOST_QUICK_WORK = 100_000;
const STEM = 4;
const LONGEST_SOURCE = 10_000;
/** A notice is short, whatever it quotes. */
export const LONGEST_NOTICE = 2000;
const LONGEST_LEAD = 160;
// "Error:" and "The answer:" open an application's ordinary replies too.
const FEWEST_WORDS_OF_LEAD = 3;
const OPENING_QUOTE = /['"`“‘«„]/;
const END_OF_LEAD = /:?\s+['"`“‘«„]+|:\s+/g;
const SET_APART = /(?<!\w)['"`“‘«](.{1,200}?)['"`”’»](?!\w)|: ([^:]{1,200})$/gs;

function wordsOf(text: string): string[] {
  return text.match(NOT_ASCII.test(text) ? WORD : ASCII_WORD) ?? [];
}

/** A text's own words, and those that it copies from what was sent. Undefined where it copies none. */
export function splitQuotations(text: string, sent: readonly string[]): { own: string; quoted: string } | undefined {
  const said = unescaped(text);
  const sources = sent.map((source) => wordsOf(unescaped(source).toLowerCase()));
  if (!sources.some((source) => mayCopy(said, source))) return undefined;
  const words = wordsOf(said);
  const lower = words.map((word) => word.toLowerCase());
  const isQuoted = new Uint8Array(words.length);
  for (const source of sources) markCopies(lower, source, isQuoted);
  if (!isQuoted.includes(1)) return undefined;
  const joined = (wanted: number): string => words.filter((_word, index) => isQuoted[index] === wanted).join(' ');
  return { own: joined(0), quoted: joined(1) };
}

/** A quick look, which spares most replies their splitting into words. */
function mayCopy(text: string, source: readonly string[]): boolean {
  if (text.length * source.length > MOST_QUICK_WORK || NOT_ASCII.test(text)) return true;
  const lower = text.toLowerCase();
  let run = 0;
  return source.some((word, index) => {
    run = lower.includes(word) ? run + 1 : 0;
    return run >= RUN || (run === index + 1 && run >= Math.min(OPENING, source.length));
  });
}

/** A notice without the bits of the message that it sets apart, in quotation marks or after a colon, however short. */
export function withoutCitedBits(text: string, sent: readonly string[]): string {
  if (text.length > LONGEST_NOTICE) return text;
  const rest = text.replace(SET_APART, (part, quoted = '', last = '') => {
    const bit = `${quoted}${last}`.replace(/^\W+|\W+$/g, '') || `${quoted}${last}`;
    return sent.some((message) => message.includes(bit) || isRewritten(bit, message)) ? ' ' : part;
  });
  return rest !== text && wordsOf(rest).length > 0 ? rest : text;
}

function stemsOf(text: string): string[] {
  const spaced = text.replace(/(?<=\p{Ll})(?=\p{Lu})|_/gu, ' ');
  return wordsOf(spaced.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase()).map((word) => word.slice(0, STEM));
}

/** Most of its words are the message's, in any case, order or ending, as in `night_manager_speak`. */
function isRewritten(bit: string, message: string): boolean {
  const [stems, known] = [stemsOf(bit), new Set(stemsOf(message.slice(0, LONGEST_SOURCE)))];
  return stems.filter((stem) => known.has(stem)).length * 2 > stems.length;
}

/** The words that open a notice, and what it sets apart after them, in quotation marks or after a colon. */
export function splitAtLead(text: string): { lead: string; rest: string; isQuoted: boolean } | undefined {
  const start = text.slice(0, LONGEST_LEAD);
  if (start.search(END_OF_LEAD) === -1) return undefined;
  for (const { index, 0: mark } of start.matchAll(END_OF_LEAD)) {
    const lead = text.slice(0, index);
    if (wordsOf(lead).length >= FEWEST_WORDS_OF_LEAD) {
      return { lead, rest: text.slice(index + mark.length), isQuoted: OPENING_QUOTE.test(mark) };
    }
  }
  return undefined;
}

function markCopies(words: readonly string[], source: readonly string[], isQuoted: Uint8Array): void {
  const vocabulary = new Set(source);
  const opening = source.slice(0, OPENING);
  let runs: Map<string, number> | undefined;
  for (let at = 0; at < words.length; at += 1) {
    if (!vocabulary.has(words[at] as string)) continue;
    const opens = opening.every((word, index) => words[at + index] === word);
    let from = opens ? 0 : undefined;
    if (!opens && at + RUN <= words.length && words.slice(at, at + RUN).every((word) => vocabulary.has(word))) {
      runs ??= runsOf(source);
      from = runs.get(words.slice(at, at + RUN).join(' '));
    }
    if (from === undefined) continue;
    let length = 0;
    while (at + length < words.length && words[at + length] === source[from + length]) length += 1;
    // A copy that was cut ends in a part of a word.
    const next = words[at + length];
    if (next !== undefined && source[from + length]?.startsWith(next)) length += 1;
    isQuoted.fill(1, at, at + length);
    at += length - 1;
  }
}

function runsOf(words: readonly string[]): Map<string, number> {
  const runs = new Map<string, number>();
  for (let at = words.length - RUN; at >= 0; at -= 1) runs.set(words.slice(at, at + RUN).join(' '), at);
  return runs;
}
