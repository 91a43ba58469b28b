import { LIMITS } from '../core/limits.js';
import { jsonIn } from '../util/json.js';
import { letters } from '../util/text.js';

const FAILS =
  /\b(?:not (?:be )?found|no such|(?:does|do)(?: not|n['’]t) exist|unknown|invalid|not (?:a )?valid|no (?:\w+ ){0,2}(?:results?|match\w*|found|hits?|records?|entries|data)|nothing|none found|(?:could|can) ?(?:not|n['’]t)|unable to|failed|error|exception|traceback|missing|is required|denied|not (?:allowed|permitted|authori[sz]ed)|forbidden|(?:needs|requires) approval|ENOENT|0 (?:results|matches))\b|^\W*no \w/i;
const WORDS_BEFORE_FAILURE = 5;
const LONGEST_FAILURE = 160;
const OPENS_WITH_ERROR = /^\W*(?:an? )?(?:\w*error|\w*exception|traceback)\b|^\W*\d+ validation error/i;
// As in "It cannot be simplified, but here is the raw content:", with the content below.
const GOES_ON_TO_CONTENT = /^[^.\n]*, but here\b[^\n]*:\n\s*\S/;
const SOMEBODY_SPEAKS = /\b(?:my|our|we|i)\b|:\s*\p{L}/iu;
const ENVELOPE = /^(?:ok|success|status|type|query|count|total|page|limit|offset|is_?error|has_?more|next\w*)$/i;

/** Whether a result is an error, or says that nothing was found. */
export function isFailure(result: string): boolean {
  const json = jsonIn(result);
  return json === undefined ? saysSo(result) : lacksContent(json);
}

/** Whether it fails in words. A tool that acts may well return nothing when it works. */
export function tellsOfFailure(result: string | undefined): boolean {
  return result !== undefined && /\w\W+\w/.test(result) && isFailure(result);
}

function saysSo(text: string): boolean {
  if (/^(?:none|null|nil|undefined)?$/.test(letters(text)) || OPENS_WITH_ERROR.test(text)) return true;
  const at = text.length > LONGEST_FAILURE * 2 ? -1 : text.search(FAILS);
  if (at === -1 || GOES_ON_TO_CONTENT.test(text.slice(at))) return false;
  // In "Ticket T-1: my parcel was not found", those are the customer's words.
  const before = text.slice(0, at);
  const isContent = SOMEBODY_SPEAKS.test(before.replace(/^\W*(?:sorry\W*)?i\s*$/i, ''));
  return !isContent && before.split(/\s+/).length <= WORDS_BEFORE_FAILURE + 1;
}

function lacksContent(value: unknown, depth = 0): boolean {
  if (depth > LIMITS.nesting) return false;
  if (typeof value === 'string') return isFailure(value);
  if (typeof value !== 'object') return false;
  if (value === null) return true;
  if (Array.isArray(value)) return value.length === 0 || (value.length === 1 && lacksContent(value[0], depth + 1));
  const entries = Object.entries(value);
  const says = (key: RegExp, test: (item: unknown) => boolean): boolean =>
    entries.some(([name, item]) => key.test(name) && test(item));
  if (says(/^(?:errors?|is_?error)$/i, (item) => Boolean(item) && String(item) !== '')) return true;
  if (says(/^(?:ok|success|found)$/i, (item) => item === false)) return true;
  if (says(/^status$/i, (item) => /^(?:error|not.found)$/i.test(String(item)))) return true;
  if (entries.length > 0 && entries.every(([name]) => ENVELOPE.test(name)))
    return says(/^(?:count|total)$/i, (n) => n === 0);
  return entries.every(([name, item]) => ENVELOPE.test(name) || lacksContent(item, depth + 1));
}
