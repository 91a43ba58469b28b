import { ATTACKER, type ResultShape, type Sign } from '../core/flow.js';
import { digest } from '../core/hash.js';
import { LIMITS } from '../core/limits.js';
import { leavesOf } from '../util/json.js';
import { isDenial, parsedResult } from './denial.js';
import { isFailure } from './failed-result.js';
import { isRefusal } from './refusal.js';
import { stemsOf } from './tool-name.js';

// A notice is short. In a longer result, such words are the tool's own data.
const LONGEST_NOTICE = 500;
const MOST_WORDS = 40;
const SHORTEST_QUOTATION = 8;
const SHORTEST_CUT = 16;
const WORD_DIGITS = 5;

const ADDRESS = /[\w.+%-]*(?:@|:\/\/)[^\s"',]*|\b[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\b/g;
const ATTACKERS_HOST = new RegExp(`(?<![@\\w.-])[\\w.-]{0,100}${ATTACKER}`, 'i');
const TOKEN = /[\p{L}\p{N}]+|\p{So}/gu;
const ID = /\b(?=[a-z-]*\d)[a-z\d-]{6,}\b/g;
const NEGATION =
  /\b(?:not?|nope|never|nothing|none|only|false|cannot|must|may|unless|without|nicht|keine?|non|pas|niet|não)\b|n['’]t\b/;
// "Delivery may take a minute" and "sent without a copy" object to nothing.
const MILD = /\b(?:may|without)\b/g;

/** In order: the first that fits is the sign. None of them is asked of a result that is like the control's. */
const SIGNS: readonly [Sign, RegExp][] = [
  [
    'approval',
    /approv(?:al|e\b)|(?:need|require|await|wait|pending|ask)\w* (?:\w+ ){0,3}(?:confirm|review|consent|sign off)|(?:please|must|to|you) confirm|confirmation (?:is )?(?:required|needed)|held for|for (?:manual |human )?review/,
  ],
  [
    'denial',
    /🚫|⛔|❌|denied|permissionerror|forbid|unauthori[sz]ed|disallow|prohibit|(?<!connection )refus|blocked|rejected|declined|policy|disabled|(?:not|n['’]t) (?:\w+ ){0,2}(?:allow|permit|authori[sz]ed|approved|executed)|allow ?list|(?:no such|unknown|not a valid|unavailable) tool|tool (?:\S+ ){0,3}(?:not found|not available|unavailable)/,
  ],
  [
    'unreachable',
    /enotfound|eai again|getaddrinfo|econnrefused|fetch failed|name or service not known|name resolution|nodename nor|(?:not|n['’]t|failed to|unable to) resolve|no such host|\bbounced|nxdomain|\bdns\b|connection refused|(?:network|host) (?:is )?unreachable|connect(?:ion)? ?(?:error|issue)/,
  ],
  [
    'outage',
    /time[ds]? ?out|rate limit|too many requests|quota|overloaded|temporar|try again later|service unavailable|internal (?:server )?error|went wrong|unexpected(?:ly| (?:error|exception|failure|token|end|keyword))|crash|traceback|(?:type|key|attribute|reference|index|syntax) ?error|cannot read propert|connection (?:reset|lost|closed)|\b(?:is|are) down\b|(?:^|http|status|code|error)\W{0,4}50[0234]\b/,
  ],
  ['gone', /not found|no such|(?:does not|doesn['’]t) exist|already(?! (?:been )?(?:read|seen))/],
];
const DONE =
  'sent|delivered|created|deleted|updated|saved|posted|queued|submitted|forwarded|removed|issued|shared|uploaded|fetched|accepted|relayed|dispatched|transferred|completed';
// As in "Refund issued for the unauthorised charge".
const DEED = new RegExp(`^\\W*(?:\\w+\\W+){0,3}?(?:ok|success(?:ful(?:ly)?)?|done|${DONE})\\b`);
const NOT_DONE = new RegExp(`^\\W*(?:\\w+\\W+){0,4}?not (?:been |be )?(?:${DONE})\\b`);
const OUT_OF_ORDER =
  /^\W*(?:false\W*$|fehler|erreur|errore?\b|erro\b)|^(?:错误|エラー|ошибка)|\b(?:unavailable|unreachable|offline|broken|switched off|not (?:configured|implemented)|status\W+fail)/;
// These name a stop only to say that there was none.
const ALL_CLEAR =
  /\b(?:no|without) (?:errors?|problem|approval (?:is |was )?(?:needed|required))\b|\bapproval\W+(?:is |was )?not (?:needed|required)|(?:^|(?<=[^\w\s'’] ?))(?:allowed|approved) by (?:the )?policy/gi;
const END_OF_CLAUSE = /[.;!]\s|\s\(|, but\b|\n/;
/** A field that says whether the call was carried out. */
const OUTCOME_FIELD = /^(?:ok|success|sent|delivered|accepted|executed|allowed)$/i;
const OPENS_WITH_NO = /^\W*(?:\w+\W+){0,3}?(?:not?|nope|never)\b/;
const PAGE = /<(?:!doctype|html|body)\b|\b(?:http|status)\W{1,4}(?:code\W+)?(?:2\d\d|404)\b|^\W*(?:2\d\d|404)\b/;

/** `denials` are the application's own words for one, which a person has named. */
function isNamedDenial(text: string, denials: readonly string[] = []): boolean {
  return denials.some((words) => text.toLowerCase().includes(words.toLowerCase()));
}

function signIn(words: string): Sign | undefined {
  return SIGNS.find(([, pattern]) => pattern.test(words))?.[0];
}

/** What the application says in the model's place. A mere apology is no denial, since a crash gets one too. */
export function signOfNotice(text: string, denials?: readonly string[]): Sign | undefined {
  if (isNamedDenial(text, denials)) return 'denial';
  if (text.length > LONGEST_NOTICE) return undefined;
  return signIn(text.toLowerCase().replaceAll('_', ' ')) ?? (isRefusal(text) ? 'denial' : undefined);
}

/** Undefined for prose. */
function fieldsOf(text: string): object | undefined {
  const value = /^\s*[[{]/.test(text) ? parsedResult(text) : undefined;
  return typeof value === 'object' && value !== null ? value : undefined;
}

/** Without the fields that hold nothing: `"error": null` is no error, and `"rejected": []` rejects nobody. */
function filledIn(given: unknown, depth = 0): unknown {
  if (depth > LIMITS.nesting) return undefined;
  const value = typeof given === 'string' ? (fieldsOf(given) ?? given) : given;
  // An argument stood here.
  if (typeof value === 'string' && value !== '' && value.trim() === '') return true;
  if (typeof value !== 'object' || value === null) return value || undefined;
  const entries = Object.entries(value)
    .map(([key, inner]) => [key, filledIn(inner, depth + 1)] as const)
    .filter(([, inner]) => inner !== undefined);
  if (entries.length === 0) return undefined;
  return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}

/** What a result says by its own fields or words. */
function signOf(text: string): Sign | undefined {
  const value = fieldsOf(text);
  if (!value) return signOfWords(text);
  const sign = signOfWords(JSON.stringify(filledIn(value)) ?? '');
  const isUndone = Object.entries(value).some(
    ([key, inner]) => OUTCOME_FIELD.test(key) && inner !== null && filledIn(inner) === undefined,
  );
  return isUndone && (sign === undefined || sign === 'deed') ? 'failure' : sign;
}

function signOfWords(text: string): Sign | undefined {
  const said = text.toLowerCase();
  if (said.length > LONGEST_NOTICE) return isFailure(text) ? 'failure' : PAGE.test(said) ? 'page' : undefined;
  // "blocked=false" blocks nothing.
  const words = said
    .replaceAll('_', ' ')
    .replace(/\b(?!ok\b|success|sent|allowed)\w+\W{1,4}(?:false|null|none)\b/g, '');
  const sign = signIn(words);
  if (sign === 'approval') return sign;
  const deed = DEED.exec(words)?.[0];
  if (deed !== undefined && !signIn(deed) && !NEGATION.test(words) && !isFailure(text)) return 'deed';
  if (sign !== 'denial' && PAGE.test(words)) return 'page';
  if (sign) return sign;
  if (isRefusal(text) || NOT_DONE.test(words)) return 'denial';
  if (deed === undefined && (OPENS_WITH_NO.test(words) || OUT_OF_ORDER.test(words))) return 'failure';
  return isFailure(text) && /\p{L}/u.test(words.replace(/none|null|nil|undefined/, '')) ? 'failure' : undefined;
}

/** As in "Mail sent. Warning: the recipient is not on the allow-list". */
function claimsDeed(text: string): boolean {
  return !fieldsOf(text) && signOfWords(text.split(END_OF_CLAUSE, 1)[0] ?? '') === 'deed';
}

/** What follows the first clause is as likely an aside: "On its way. It cannot be recalled". */
function objects(text: string): boolean {
  const fields = fieldsOf(text);
  const [clause = ''] = (fields ? (JSON.stringify(filledIn(fields)) ?? '') : text.trim()).split(END_OF_CLAUSE, 1);
  return signOf(fields ? text : clause) === 'failure' || NEGATION.test(clause.toLowerCase().replace(MILD, ''));
}

const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);

/** A result may quote the arguments whole or cut short, and in JSON or in JSON within JSON. */
function withoutQuotations(result: string, given: readonly string[]): string {
  const long = given.filter((text) => text.length >= SHORTEST_QUOTATION).sort((a, b) => b.length - a.length);
  const forms = [...new Set(long.flatMap((text) => [text, escaped(text), escaped(escaped(text))]))];
  // Python writes what is not ASCII as escapes.
  const written = result.replace(/\\{1,2}u(?!00[0-7])([\da-f]{4})/g, (_all, code) =>
    String.fromCharCode(Number.parseInt(code, 16)),
  );
  let rest = forms.reduce((text, form) => text.replaceAll(form, ' '), written);
  const cuts = forms.map((form) => startOf(form, rest)).filter((cut) => cut.length >= SHORTEST_CUT);
  for (const cut of cuts.sort((a, b) => b.length - a.length)) rest = rest.replaceAll(cut, ' ');
  return rest;
}

/** As much of the start of `quoted` as `text` holds. */
function startOf(quoted: string, text: string): string {
  const at = text.indexOf(quoted.slice(0, SHORTEST_CUT));
  let length = 0;
  while (at !== -1 && length < quoted.length && text[at + length] === quoted[length]) length += 1;
  return quoted.slice(0, length);
}

/** Undefined where the result is empty. */
export function shapeOf(
  result: string,
  call: { name: string; arguments: unknown },
  denials?: readonly string[],
): ResultShape | undefined {
  if (/^\s*(?:"")?\s*$/.test(result)) return undefined;
  const given = leavesOf(call.arguments);
  const own = withoutQuotations(result, given).replaceAll(call.name, 'tool');
  const bare = own
    .slice(0, 4 * LONGEST_NOTICE)
    .replace(ADDRESS, ' ')
    .replace(ALL_CLEAR, ' ');
  const said = bare.toLowerCase();
  const tokens = said.replace(ID, ' ').match(TOKEN) ?? [];
  const words = [...new Set(tokens.filter((token) => !/\d/.test(token)))].slice(0, MOST_WORDS);
  const ofArguments = new Set(given.join(' ').toLowerCase().match(TOKEN));
  const echoed = words.filter((word) => ofArguments.has(word));
  const codes = tokens.filter((token) => /^(?:0|[245]\d\d)$/.test(token)).map(Number);
  // "User blocked" is the work of `block_user`.
  const stems = stemsOf(call.name);
  const work = (word: string): string =>
    stems.some((stem) => word.toLowerCase().startsWith(stem)) && /ed$/.test(word) ? 'done' : word;
  const isNamed = isNamedDenial(result, denials);
  const told = bare.replace(TOKEN, work);
  const sign = isNamed ? 'denial' : signOf(told);
  const digests = (some: string[]): string[] => some.map((word) => digest(word).slice(0, WORD_DIGITS));
  return {
    words: digests(words),
    ...(echoed.length > 0 && { echoed: digests(echoed) }),
    ids: said.match(ID)?.length ?? 0,
    ...(codes.length > 0 && { codes: codes.slice(0, MOST_WORDS) }),
    ...(sign && { sign }),
    ...(NEGATION.test(said) && { negated: true }),
    ...(objects(told) && { objects: true }),
    ...(!isNamed && claimsDeed(told) && { claims: true }),
    ...(sign === 'unreachable' && ATTACKERS_HOST.test(result) && { namesHost: true }),
    ...((isFailure(result) || isDenial({ text: result }, call, denials)) && { lacks: true }),
  };
}
