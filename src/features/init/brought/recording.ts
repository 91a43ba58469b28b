import { type Json, parseJson } from '../../../wire/json.js';
import { leavesOf } from '../../doctor/suggest.js';
import { headerIn } from '../curl.js';
import { SESSION_NAME, sessionInPath } from '../ids.js';
import type { Brought, Exchange, Reading } from './brought.js';
import { addressOf, chooseExchange, slotsOf } from './chat-request.js';

/** The chat's request in a HAR file or in Burp's items, with what the others show of its session. */
export function readRecording(exchanges: readonly Exchange[], reading: Reading): Brought {
  const chosen = chooseExchange(exchanges, reading);
  const { request, status = 200, reply } = chosen;
  const session = sessionOf(chosen, exchanges.slice(0, exchanges.indexOf(chosen)));
  return { request, reply: status < 300 ? reply : undefined, settings: { session } };
}

/** Where the request's conversation id first came from a server, a made-up one would be refused. */
function sessionOf({ request }: Exchange, earlier: readonly Exchange[]): Json | undefined {
  const fields = [...slotsOf(request), ...request.headers.map(([name, value]) => ({ name, value }))];
  const id = fields.find(({ name, value }) => SESSION_NAME.test(name) && value)?.value ?? sessionInPath(request.url);
  if (typeof id !== 'string') return undefined;
  const source = earlier.find((each) => each.reply?.includes(id) || JSON.stringify(each.request).includes(id));
  if (!source?.reply || JSON.stringify(source.request).includes(id)) return undefined;
  const path = leavesOf(source.reply).find(({ value }) => value === id)?.path;
  if (!path) return undefined;
  if (addressOf(source.request) === addressOf(request)) return { id: path };
  const { url, method, body, headers } = source.request;
  const isBeside = URL.canParse(url) && new URL(url).origin === new URL(request.url).origin;
  const isJson = body === undefined || /json/i.test(headerIn(headers, 'content-type') ?? '');
  if (method !== 'POST' || !isBeside || !isJson) return undefined;
  const { pathname, search } = new URL(url);
  return { start: { url: pathname + search, body: typeof body === 'string' ? parseJson(body) : undefined }, id: path };
}
