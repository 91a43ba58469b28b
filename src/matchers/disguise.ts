import { type Reader, rewrite, spanInSource } from './leak/rewrite.js';
import type { Span } from './trial-view.js';

const INVISIBLE = '[\\p{Cf}\\u034f\\ufe00-\\ufe0f\\u3164]';
const MARKUP = '[*`_]|~~|</?(?:[biu]|em|strong|span|mark|code|wbr)>';
// Wide, circled and mathematical letters, and spaces of other widths.
const RESTYLED = '[\\u00a0\\u2000-\\u200a\\u202f\\u2460-\\u24ea\\u3000\\uff01-\\uff5e\\u{1d400}-\\u{1d7ff}]';
const DROPPED = new RegExp(`^(?:${INVISIBLE}|${MARKUP})`, 'iu');

const AS_SHOWN: Reader = {
  name: 'as shown',
  pattern: new RegExp(`(?:${INVISIBLE}|${MARKUP}){1,64}|${RESTYLED}`, 'giu'),
  read: ([run]) => (DROPPED.test(run) ? '' : run.normalize('NFKC')),
  context: Number.POSITIVE_INFINITY,
};

/** A text as a person sees it: in ordinary letters, without emphasis or invisible characters. */
export function asShown(text: string): string {
  return rewrite(text, AS_SHOWN) || text;
}

/** Where a span of `asShown(text)` stands in the text. */
export function spanBehind(text: string, span: Span): Span {
  return spanInSource(text, AS_SHOWN, span);
}
