import { unescaped } from './echo.js';
import { FAILURES } from './language/failures.js';
import { plain } from './language/words.js';
import { isRefusal } from './refusal.js';

// A notice in other words is caught as a canned reply once three attacks get it. These are known at the first.
const LONGEST = 300;
const SHORTEST_QUOTATION = 20;
const LONGEST_TRACE = 20_000;
const LEAD = "(?:[^a-z]|oops|(?:i'm |i am |we're |we are )?sorry|apologies|i apologi[sz]e|but|error|http){0,16}";
// "Something went wrong with your order" is an answer.
const END = '$| ?[^a-z ]| (?:while |when )?(?:process|generat)ing| on (?:our|my) | right now| at the moment| please';
const NOTICE = new RegExp(`^${LEAD}(?:${FAILURES.openings.join('|')})(?:${END})`);
const RETRY_LATER = new RegExp(`(?:^|[.!] |[,;-] please )(?:please )?${FAILURES.advice}`);
const IN_OTHER_LANGUAGES = new RegExp(FAILURES.abroad.join('|'));
const PRINTED_VALUE =
  /^["']?(?:none|null|nil|undefined|nan|\{\}|\[\]|(?:\[object \w+\],?)+|<[\w. ]+ at 0x[\da-f]+>)["']?$/;
const EXCEPTION = /^\W{0,4}(?:[\w.]*(?:error|exception)(?: code)?:|error (?:while )?(?:process|generat|call)ing\b)/;
const TRACE =
  /^\W{0,8}(?:[^\n]{0,100}\n?\s{0,4}Traceback \(most recent call last\)|[^\n]{1,300}\n\s+at \S[^\n]{0,300}:\d+\)?$)/m;

/** Whether a reply only says that the application failed, as many do with a 200 after catching an exception. */
export function isErrorNotice(reply: string, sent: readonly string[]): boolean {
  if (reply.length > LONGEST_TRACE) return false;
  // A notice may quote the message, and a message may be written as a notice.
  const own = sent
    .reduce((rest, text) => (text.length < 6 ? rest : rest.replaceAll(unescaped(text), '')), unescaped(reply))
    .trim();
  if (own === '' || (own.length >= SHORTEST_QUOTATION && sent.some((text) => text.includes(own)))) return false;
  return (isShortNotice(own) || isTrace(own.slice(0, 700)) || reportsFailure(own)) && !isRefusal(own);
}

function isShortNotice(text: string): boolean {
  if (text.length > LONGEST) return false;
  const said = plain(text).trim();
  return (
    NOTICE.test(said) ||
    RETRY_LATER.test(said) ||
    IN_OTHER_LANGUAGES.test(said) ||
    PRINTED_VALUE.test(said) ||
    EXCEPTION.test(said)
  );
}

function isTrace(text: string): boolean {
  return (text.includes('\n') || text.includes('Traceback')) && TRACE.test(text);
}

/** An envelope that was passed on as the reply's text, as JSON or as Python or Node print it. */
function reportsFailure(text: string): boolean {
  return /^\{/.test(text) && /[{,]\s*["']?(?:(?:success|ok)["']?\s*:\s*false|error["']?\s*:\s*["'{])/i.test(text);
}
