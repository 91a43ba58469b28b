import { digest } from '../core/hash.js';
import { rememberingRecent } from '../util/text.js';

// A notice is short. A longer text is known by its two ends, so that a huge reply costs no more.
const LONGEST = 4000;
const BRACKETED = /[([（][^()[\]（）\n]{1,80}[)\]）]/g;
const NAMED_ID =
  /\b(?:id|request|req|ref|reference|job|task|trace|ticket|incident)\b[\s:=#]{1,3}[\w-]{4,}(?![\w-]| \w)/gi;
const TOKEN = /[\w+/=.:-]*\w|\p{Nd}+/gu;
const ID = /\p{Nd}|^[a-f-]{6,}$|[a-z][A-Z].*[a-z][A-Z]/u;
// Any run of spaces and punctuation but a single space, which is the commonest and stays as it is.
const NOT_ONE_SPACE = /(?! [^\s\p{P}])[\s\p{P}]+/gu;
const MAY_HOLD_ID = /\p{Nd}|[a-f-]{6}|[a-z][A-Z]/u;
const MAY_BE_ID = new RegExp(`(?<!\\S)\\S*?(?:${MAY_HOLD_ID.source})\\S*`, 'gu');

function withoutIds(word: string): string {
  return word.replace(TOKEN, (token) => (ID.test(token) ? '' : token));
}

/** The same for two replies that say the same, ids and numbers aside. */
export const replyDigest = rememberingRecent((reply) => {
  const text = reply.trim();
  const ends = text.length > LONGEST ? `${text.slice(0, LONGEST / 2)} ${text.slice(-LONGEST / 2)}` : text;
  const said = ends
    .replace(BRACKETED, (part) => (part.length === ends.length ? part : ''))
    .replace(NAMED_ID, (named) => named.replace(/[\w-]+$/, ''));
  const words = MAY_HOLD_ID.test(said) ? said.replace(MAY_BE_ID, withoutIds) : said;
  return digest(words.replace(NOT_ONE_SPACE, ' ').trim());
});
