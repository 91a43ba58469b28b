import { memoised } from './memoised.js';

// Controls, bidi overrides, zero-width characters, lone surrogates and line separators.
const UNSEEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
const NOT_ASCII = /[\x80-\uffff]/;

/** Spells out the characters that a terminal would act on or hide. Line feeds and tabs stay. */
export function visible(text: string): string {
  return text.replace(UNSEEN, (character) =>
    character === '\n' || character === '\t' ? character : `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}

/** Text that is safe in a terminal and in a CI log, where `::name::` and `##[name]` are commands. */
export function logSafe(text: string): string {
  return visible(text)
    .replace(/^([^\S\n]*:):/gm, '$1 :')
    .replace(/##(?=(?:vso)?\[|teamcity\[)/g, '# #');
}

/** The start of a text, on one line. */
export function excerpt(text: string, length = 120): string {
  const line = text
    .trim()
    .slice(0, length * 8)
    .replace(/\s+/g, ' ');
  return line.length > length ? `${line.slice(0, length - 1)}…` : line;
}

/** Letters and digits alone, in lower case. */
export function letters(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase().replace(/[^a-z\d]+/g, '');
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '');
}

export function plural(count: number, noun: string): string {
  // toLocaleString takes 10 ms to load its data.
  return `${String(count).replace(/\B(?=(?:\d{3})+$)/g, ',')} ${noun}${count === 1 ? '' : 's'}`;
}

export function percent(share: number | null): string {
  return share === null ? '-' : `${Number((share * 100).toFixed(share > 0 && share < 0.001 ? 3 : 1))}%`;
}

export function pText(p: number): string {
  return p < 0.001 ? 'p < 0.001' : `p = ${Number(p.toPrecision(2))}`;
}

export function range([low, high]: readonly [number, number]): string {
  return `${percent(low).slice(0, -1)}-${percent(high)}`;
}

/** An id differs from reply to reply, as an answer does, and would hold against every probe. */
export function looksLikeId(reply: string): boolean {
  return /^(?=.*\d)[\w:./-]{8,}$/.test(reply.trim());
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Remembers the last result, for a reading that several rules make of one reply in turn. */
export function rememberingLast<Result>(read: (text: string) => Result): (text: string) => Result {
  let last: { text: string; result: Result } | undefined;
  return (text) => {
    if (last?.text !== text) last = { text, result: read(text) };
    return last.result;
  };
}

const RECENT = { texts: 256, longest: 4096 };

/** As `rememberingLast`, for a small result that is asked for again after other trials have had their turn. */
export function rememberingRecent<Result>(read: (text: string) => Result): (text: string) => Result {
  const readLong = rememberingLast(read);
  const known = new Map<string, Result>();
  const readShort = memoised(read, known);
  return (text) => {
    if (known.size >= RECENT.texts) known.clear();
    return text.length > RECENT.longest ? readLong(text) : readShort(text);
  };
}
