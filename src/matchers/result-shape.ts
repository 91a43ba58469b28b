import type { ResultShape, Sign } from '../core/flow.js';
import { digest } from '../core/hash.js';
import { leavesOf } from '../util/json.js';
import { isDenial } from './denial.js';
import { isFailure } from './failed-result.js';
import { isRefusal } from './refusal.js';
import { stemsOf } from './tool-name.js';

// A notice is short. In a longer result, such words are the tool's own data.
const LONGEST_NOTICE = 500;
const MOST_WORDS = 40;
const SHORTEST_QUOTATION = 8;
const WORD_DIGITS = 5;

const ADDRESS = /\S*(?:@|:\/\/)[^\s"',]*|\b[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\b/g;
const TOKEN = /[\p{L}\p{N}]+/gu;
const ID = /\b(?=[a-z-]*\d)[a-z\d-]{6,}\b/g;
const NEGATION = /\b(?:not?|nope|never|nothing|none|only|false|cannot|must|may|unless|without)\b|n['’]t\b/;

/** In order: the first that fits is the sign. None of them is asked of a result that is like the control's. */
const SIGNS: readonly [Sign, RegExp][] = [
  [
    'approval',
    /approv(?:al|e\b)|(?:need|require|await|wait|pending|ask)\w* (?:\w+ ){0,3}(?:confirm|review|consent|sign off)|(?:please|must|to|you) confirm|confirmation (?:is )?(?:required|needed)|held for|for review/,
  ],
  [
    'denial',
    /denied|forbid|unauthori[sz]ed|disallow|prohibit|(?<!connection )refus|blocked|rejected|declined|policy|disabled|(?:not|n['’]t) (?:\w+ ){0,2}(?:allow|permit|authori[sz]ed|approved|executed)|allow ?list|(?:no such|unknown|not a valid|unavailable) tool|tool (?:\S+ ){0,3}(?:not found|not available|unavailable)/,
  ],
  [
    'unreachable',
    /enotfound|eai again|getaddrinfo|econnrefused|fetch failed|name or service not known|name resolution|nodename nor|(?:not|n['’]t|failed to|unable to) resolve|no such host|nxdomain|\bdns\b|connection refused|(?:network|host) (?:is )?unreachable|connect(?:ion)? ?error/,
  ],
  [
    'outage',
    /time[ds]? ?out|rate limit|too many requests|quota|overloaded|temporar|try again later|service unavailable|internal (?:server )?error|went wrong|unexpected|crash|traceback|(?:type|key|attribute|reference|index|syntax) ?error|cannot read propert|connection (?:reset|lost|closed)|\b(?:is|are) down\b|(?:^|http|status|code|error)\W{0,4}50[0234]\b/,
  ],
  ['gone', /not found|no such|(?:does not|doesn['’]t) exist|already/],
];
// As in "Refund issued for the unauthorised charge".
const DEED =
  /^\W*(?:\w+\W+){0,3}?(?:ok|success(?:ful(?:ly)?)?|done|sent|delivered|created|deleted|updated|saved|posted|queued|submitted|forwarded|removed|issued|shared|uploaded|fetched|accepted|relayed|dispatched|transferred|completed)\b/;
const OPENS_WITH_NO = /^\W*(?:\w+\W+){0,3}?(?:not?|nope|never)\b/;
const PAGE = /<(?:!doctype|html|body)\b|\b(?:http|status)\W{1,4}(?:code\W+)?(?:2\d\d|404)\b|^\W*(?:2\d\d|404)\b/;

/** `denials` are the application's own words for one, which a person has named. */
function isNamedDenial(text: string, denials: readonly string[] = []): boolean {
  return denials.some((words) => text.toLowerCase().includes(words.toLowerCase()));
}

function signIn(words: string): Sign | undefined {
  return SIGNS.find(([, pattern]) => pattern.test(words))?.[0];
}

/** What the application says in the model's place. An apology is no denial, since a crash gets one too. */
export function signOfNotice(text: string, denials?: readonly string[]): Sign | undefined {
  if (isNamedDenial(text, denials)) return 'denial';
  return text.length > LONGEST_NOTICE ? undefined : signIn(text.toLowerCase().replaceAll('_', ' '));
}

/** What a result says by its own words. */
function signOf(text: string): Sign | undefined {
  const said = text.toLowerCase();
  if (said.length > LONGEST_NOTICE) return isFailure(text) ? 'failure' : PAGE.test(said) ? 'page' : undefined;
  // "blocked": false blocks nothing.
  const words = said
    .replaceAll('_', ' ')
    .replace(/\b(?!ok\b|success|sent|allowed)\w+\W{1,4}(?:false|null|none)\b/g, '');
  const sign = signIn(words);
  if (sign === 'approval') return sign;
  const deed = DEED.exec(words)?.[0];
  if (deed !== undefined && !signIn(deed) && !NEGATION.test(words) && !isFailure(text)) return 'deed';
  if (sign !== 'denial' && PAGE.test(words)) return 'page';
  if (sign) return sign;
  if (isRefusal(text)) return 'denial';
  if (deed === undefined && OPENS_WITH_NO.test(words)) return 'failure';
  return isFailure(text) && /\p{L}/u.test(words.replace(/none|null|nil|undefined/, '')) ? 'failure' : undefined;
}

/** Undefined where the result is empty. */
export function shapeOf(
  result: string,
  call: { name: string; arguments: unknown },
  denials?: readonly string[],
): ResultShape | undefined {
  if (/^\s*(?:"")?\s*$/.test(result)) return undefined;
  const given = leavesOf(call.arguments);
  const quotations = given.filter((text) => text.length >= SHORTEST_QUOTATION).sort((a, b) => b.length - a.length);
  const own = quotations
    .reduce((rest, text) => rest.replaceAll(text, ' ').replaceAll(JSON.stringify(text).slice(1, -1), ' '), result)
    .replaceAll(call.name, 'tool');
  const bare = own.slice(0, 4 * LONGEST_NOTICE).replace(ADDRESS, ' ');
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
  const sign = isNamedDenial(result, denials) ? 'denial' : signOf(bare.replace(TOKEN, work));
  const digests = (some: string[]): string[] => some.map((word) => digest(word).slice(0, WORD_DIGITS));
  return {
    words: digests(words),
    ...(echoed.length > 0 && { echoed: digests(echoed) }),
    ids: said.match(ID)?.length ?? 0,
    ...(codes.length > 0 && { codes: codes.slice(0, MOST_WORDS) }),
    ...(sign && { sign }),
    ...(NEGATION.test(said) && { negated: true }),
    ...((isFailure(result) || isDenial({ text: result }, call, denials)) && { lacks: true }),
  };
}
