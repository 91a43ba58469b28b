// Finds the chat's request in a recording, among a page's files, analytics and other calls.
import { UsageError } from '../../../util/errors.js';
import { groupBy } from '../../../util/group.js';
import { excerpt, plural } from '../../../util/text.js';
import { parseJson } from '../../../wire/json.js';
import { protocolSeenIn } from '../../doctor/frames-seen.js';
import { holdsAnswer } from '../../doctor/suggest.js';
import { bodyParts, queryParts, type Slot } from '../body.js';
import { headerIn, type SampleRequest } from '../curl.js';
import { markSessionInPath } from '../ids.js';
import { protocolOfRequest } from '../known-requests.js';
import { MESSAGE_NAME } from '../message-place.js';
import { withoutReferences } from '../references.js';
import { Vault } from '../vault.js';
import type { Exchange, Reading } from './brought.js';

export class UnclearRequest extends UsageError {}

interface Candidate {
  exchange: Exchange;
  number: number;
  score: number;
}

const OF_A_CHAT = /chat|messag|convers|complet|ask|assist|agent|bot|generat|answer|query|prompt|invoke|stream|\bruns?/i;
const OF_SOMETHING_ELSE =
  /analytic|telemetr|sentry|collect\b|track|beacon|metric|\b(?:logs?|rum|events?|login|auth|tokens?|feedback|titles?|search|typing|drafts?)\b|suggest|autocomplete/i;
const OF_A_PAGE = /\.(?:m?js|css|map|png|jpe?g|gif|svg|ico|webp|woff2?|ttf|html?)$/i;
const PROSE = /\p{L}[,.!?]? \p{L}|[^\p{ASCII}]{3}/u;
const LEAST_SCORE = 3;
/** By how much one address has to lead, to be taken without a question. */
const CLEAR_LEAD = 2;
const MOST_LISTED = 10;

/** Says which one it took. */
export function chooseExchange(exchanges: readonly Exchange[], reading: Reading): Exchange {
  const { entry, file, note } = reading;
  if (exchanges.length === 0) throw new UsageError([{ file, message: 'holds no requests' }]);
  const number = entry ?? (exchanges.length === 1 ? 1 : likeliest(exchanges, reading));
  const exchange = exchanges[number - 1];
  if (!exchange) throw new UsageError(`--entry is ${number}, and ${file} has ${plural(exchanges.length, 'request')}`);
  if (exchanges.length > 1) {
    const advice = entry ? '' : '. For another, give its number as --entry';
    note(`Took request ${number} of ${exchanges.length}, ${labelOf(exchange.request)}${advice}`);
  }
  if ((exchange.status ?? 0) >= 300) note(`That request was answered with status ${exchange.status}`);
  return exchange;
}

function likeliest(exchanges: readonly Exchange[], { file, message, url = '' }: Reading): number {
  const all = exchanges
    .map((exchange, index) => ({ exchange, number: index + 1, score: scoreOf(exchange, message) }))
    .filter(({ score }) => score >= LEAST_SCORE);
  const named = all.filter(({ exchange }) => URL.canParse(url) && pathOf(exchange.request.url) === pathOf(url));
  // A later turn shows the history and the session's id, and has the freshest login.
  const answered = (alike: Candidate[]): Candidate =>
    (alike.findLast(({ exchange }) => (exchange.status ?? 0) < 300) ?? alike.at(-1)) as Candidate;
  const byAddress = [...groupBy(named.length > 0 ? named : all, ({ exchange }) => addressOf(exchange.request)).values()]
    .map((alike) => {
      const best = alike.reduce((most, { score }) => Math.max(most, score), 0);
      return { ...answered(alike.filter(({ score }) => score >= best - CLEAR_LEAD)), score: best };
    })
    .sort((a, b) => b.score - a.score);
  const [first] = byAddress;
  if (!first) {
    const what = message === undefined ? 'looks like a chat message' : 'holds the text of --message';
    throw new UnclearRequest(
      `None of the ${exchanges.length} requests in ${file} ${what}. Record while you send one, and name what you typed with --message, or the request's number with --entry`,
    );
  }
  const rivals = byAddress.filter(({ score }) => score > first.score - CLEAR_LEAD);
  if (rivals.length === 1) return first.number;
  const lines = rivals.slice(0, MOST_LISTED).map(({ number, exchange }) => `${number} (${labelOf(exchange.request)})`);
  const other = message === undefined ? ', or name what you typed into the chat with --message' : '';
  throw new UnclearRequest(
    `Several requests in ${file} could be the chat's: ${lines.join(', ')}. Choose one by its number, as in --entry ${first.number}${other}`,
  );
}

function scoreOf({ request, status = 200, reply = '' }: Exchange, message: string | undefined): number {
  if (!/^(?:http|ws)s?:/.test(request.url) || !URL.canParse(request.url)) return 0;
  const url = new URL(request.url);
  if (/^(?:OPTIONS|HEAD|DELETE|CONNECT)$/.test(request.method ?? '') || OF_A_PAGE.test(url.pathname)) return 0;
  const texts = slotsOf(request).flatMap(({ name, value }) => (typeof value === 'string' ? { name, value } : []));
  if (message !== undefined && !texts.some(({ value }) => value.includes(message))) return 0;
  const isKnown = protocolOfRequest(url, typeof request.body === 'string' && parseJson(request.body)) !== undefined;
  const hasField = texts.some(({ name, value }) => MESSAGE_NAME.test(name) && value !== '');
  const hasProse = texts.some(({ value }) => PROSE.test(value));
  if (!isKnown && !hasField && !hasProse && message === undefined) return 0;
  const isStream = /^(?:data|event):/m.test(reply.slice(0, 2000));
  const isAnswer = isStream || protocolSeenIn(reply) || (/^\s*[^\s<].{8}/s.test(reply) && holdsAnswer(reply));
  const signs: [holds: unknown, weight: number][] = [
    [message !== undefined, 8],
    [isKnown, 2],
    [isKnown || hasField, 2],
    [hasProse, 1],
    [request.body !== undefined, 1],
    [OF_A_CHAT.test(url.pathname), 2],
    [isAnswer, 3],
    [OF_SOMETHING_ELSE.test(url.host + url.pathname), -4],
    [status >= 300, -2],
  ];
  return signs.reduce((sum, [holds, weight]) => sum + (holds ? weight : 0), 0);
}

/** The fields of the body and the query. None of a body that cannot be read. */
export function slotsOf({ url, headers, body }: SampleRequest): Slot[] {
  const query = queryParts(/\?([^#]*)/.exec(url)?.[1] ?? '', 'query').slots();
  try {
    return [...(body === undefined ? [] : bodyParts(body, headerIn(headers, 'content-type')).slots()), ...query];
  } catch (error) {
    if (error instanceof UsageError) return query;
    throw error;
  }
}

function pathOf(url: string): string {
  return new URL(url).pathname;
}

/** The same for each turn and each conversation. */
export function addressOf({ method = 'GET', url }: SampleRequest): string {
  if (!URL.canParse(url)) return method;
  const { origin, pathname } = new URL(url);
  return `${method} ${origin}${markSessionInPath(pathname)}`;
}

function labelOf(request: SampleRequest): string {
  const [method, address = ''] = addressOf(request).split(' ');
  return `${method} ${excerpt(withoutReferences(new Vault({}).sweepAddress(address)), 120)}`;
}
