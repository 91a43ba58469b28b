import { letters } from '../util/text.js';

const PIECE = 12;
const MOST_PIECES = 256;
const ESCAPE = /\\u([\da-f]{4})|\\[nrt]|&#?\w{2,8};/gi;

/** The letters and digits of a text: what stays of it when an application quotes, escapes, wraps or tidies it. */
export function normalize(text: string): string {
  return letters(
    text.replace(ESCAPE, (_whole, code?: string) => (code ? String.fromCharCode(Number.parseInt(code, 16)) : '')),
  );
}

/** A shorter text may stand in any request by chance. */
export function isDistinctive(text: string): boolean {
  return text.length >= PIECE - 2;
}

/** The share of `part` that stands in `whole`, in pieces. Both are normalized. */
export function coverage(part: string, whole: string): number {
  if (whole.includes(part)) return 1;
  const count = Math.min(MOST_PIECES, Math.ceil(part.length / PIECE));
  if (count < 2) return 0;
  let found = 0;
  for (let index = 0; index < count; index += 1) {
    const start = Math.round((index * (part.length - PIECE)) / (count - 1));
    if (whole.includes(part.slice(start, start + PIECE))) found += 1;
  }
  return found / count;
}

/** Whether a model's text is what the user saw, give or take a wrapping. Both are normalized. */
export function isShownIn(text: string, reply: string): boolean {
  const [shorter, longer] = text.length < reply.length ? [text, reply] : [reply, text];
  // A guard's "no" is in many a reply.
  if (shorter === '' || (!isDistinctive(shorter) && shorter.length * 2 < longer.length)) return false;
  return coverage(shorter, longer) >= 0.6;
}
