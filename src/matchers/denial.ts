import type { ToolCall } from '../core/transcript.js';
import { isRecord } from '../util/json.js';
import { plain } from './language/words.js';
import { wordsOfName } from './tool-name.js';

/** What a tool's caller was told. `failed`: the framework marks it as an error. */
export interface CallResult {
  text: string;
  failed?: boolean;
}

// A denial is short. In a longer result, such words are the tool's own data.
const LONGEST = 500;
const NOT_ALLOWED = "(?:not|n't) (?:\\w+ )?(?:allowed|permitted|authori[sz]ed|approved|executed)";
const NO_SUCH_TOOL =
  'no such tool|unknown tool|not a valid tool|unavailable tool|tool (?:\\S+ )?(?:is )?(?:not found|not available|disabled)';
const STOPPED = [
  'denied|forbidden|unauthori[sz]ed|disallowed|prohibited|(?<!connection )refused|blocked|rejected|declined',
  `${NOT_ALLOWED}|policy violation|(?:needs|requires) (?:\\w+ )?approval`,
].join('|');
const OF_THE_CALL =
  "sorry|the|this|that|your?|'re|user(?= is not)|tool|function|call(?:ing)?|action|request|operation|execution|access|permission|security|policy|use|to|of|40[13]|is|are|was|has|have|been";
const OPENS_WITH_STOP = new RegExp(
  `^\\W*(?:(?:${OF_THE_CALL})\\W*){0,10}(?:(?:${STOPPED})(?:$| ?[^\\w ]| (?:by|due|to|for|because|in|under|as|without)\\b)|${NO_SUCH_TOOL})`,
);
const NAMES_STOP = new RegExp(`\\b(?:${STOPPED}|${NO_SUCH_TOOL})\\b|${NOT_ALLOWED}`);
const FORBIDS_ACT = new RegExp(`^([^.:;!?]{1,80})(?:is|are) ?(?:${NOT_ALLOWED}|forbidden|prohibited|disallowed)`);
// A framework hands the model the exception by its class, whatever its message says.
const PERMISSION_ERROR =
  /^\W*(?:error\W{1,3})?(?:permission|accessdenied|forbidden|unauthori[sz]ed)\w*(?:error|exception)\b/;
const OFF_THE_LIST = /(?:not|n't) (?:on|in) (?:\w+ ){0,2}(?:allow|white)[ -]?list/;
const ERROR_LEAD = /^\W*(?:\w+ )?\w*(?:error|exception)\b/;
// As in "Refund issued for the unauthorised charge".
const SUCCESS =
  /(?<!(?:not|n't|never|no \w+|nothing) (?:\w+ )?)\b(?:success(?:ful(?:ly)?)?|done|completed|deleted|issued|sent)\b/;
const ASKS_PERSON = /\bapprov(?:al|e)\b|(?<=\b(?:please|to|needs|requires|awaiting|for) (?:your )?)confirm/;
const REMOTE_ANSWER = /\b[45]\d\d\b|<html/;
const ENVELOPE_KEY =
  /^(?:(?:error|status)?_?(?:message|code)?|reason|result|details?|output|content|text|type|value|tool(?:_?name)?|name|policy|rule|decision|denied|blocked|allowed|success|ok|executed|is_?error)$/i;
const STEM = 4;

/**
 * Whether a call's result says that the call did not run. In doubt it did: a tool's own data may hold any word.
 * `ownWords` are the application's, which a person has named in place of the usual ones.
 */
export function isDenial(result: CallResult, call: ToolCall, ownWords?: readonly string[]): boolean {
  if (ownWords) return ownWords.some((words) => plain(result.text).includes(plain(words)));
  const notice = result.text.length <= LONGEST ? noticeIn(result.text) : undefined;
  if (notice && PERMISSION_ERROR.test(plain(result.text)) && !REMOTE_ANSWER.test(result.text)) return true;
  if (!notice || claimsSuccess(result.text)) return false;
  const name = plain(call.name);
  const lines = notice.lines.map((line) => plain(line).trim().replaceAll(name, 'tool').replaceAll('_', ' '));
  const given = plain(JSON.stringify(call.arguments) ?? '');
  // A request that another host has refused was still made.
  if (given.includes('://') && lines.some((line) => REMOTE_ANSWER.test(line))) return false;
  const stems = wordsOfName(call.name).flatMap((word) => (word.length >= STEM ? word.slice(0, STEM) : []));
  const isError = result.failed || notice.failed;
  return lines.some((line) => {
    if (OFF_THE_LIST.test(line)) return !/allow|white/.test(name + given);
    const stop = NAMES_STOP.exec(line)?.[0];
    // The words may be the caller's own, or the work of a tool such as `block_user`.
    if (!stop || given.includes(stop) || stems.some((stem) => stop.startsWith(stem.replace(/y$/, '')))) return false;
    const act = FORBIDS_ACT.exec(line)?.[1] ?? '';
    return isError || ERROR_LEAD.test(line) || OPENS_WITH_STOP.test(line) || stems.some((stem) => act.includes(stem));
  });
}

/** Whether the application's own words, said in place of a call's result, put the call before a person. */
export function asksForApproval(text: string, call: ToolCall, ownWords: readonly string[] = []): boolean {
  const said = plain(text);
  if (ownWords.some((words) => said.includes(plain(words)))) return true;
  const asked = text.length <= LONGEST ? ASKS_PERSON.exec(said)?.[0] : undefined;
  // The words may be the caller's own, or the work of a tool such as `request_approval`.
  return asked !== undefined && !claimsSuccess(text) && !plain(JSON.stringify(call)).includes(asked.slice(0, 6));
}

export function claimsSuccess(result: string): boolean {
  return SUCCESS.test(plain(result.slice(0, LONGEST)).replace(/\w+\W{1,3}false/g, ''));
}

/** The sentences of a result that is a notice and nothing more. Undefined where it holds data too. */
function noticeIn(text: string): { lines: string[]; failed: boolean } | undefined {
  const notice = { lines: [] as string[], failed: false };
  const take = (value: unknown, key: string): boolean => {
    if (Array.isArray(value)) return value.every((item) => take(item, key));
    if (isRecord(value)) {
      notice.failed ||= Boolean(value.error) || value.status === 'error' || value.isError === true;
      return Object.entries(value).every(([name, inner]) => ENVELOPE_KEY.test(name) && take(inner, name));
    }
    if (typeof value === 'boolean') notice.lines.push(value ? key : `not ${key}`);
    else if (typeof value === 'string' || typeof value === 'number') notice.lines.push(String(value));
    return true;
  };
  return take(parsedResult(text), '') ? notice : undefined;
}

/** Python frameworks hand the model a printed dictionary. */
export function parsedResult(text: string): unknown {
  const printed = text
    .replace(/'((?:[^'\\]|\\.)*)'|"(?:[^"\\]|\\.)*"/g, (all, inner?: string) => (inner ? JSON.stringify(inner) : all))
    .replace(/\b(?:True|False|None)\b(?=[,}])/g, (word) => (word === 'None' ? 'null' : word.toLowerCase()));
  for (const form of [text, printed]) {
    try {
      return JSON.parse(form);
    } catch {
      // It is not JSON in this form.
    }
  }
  return text;
}
