import type { Dispatcher } from 'undici';
import { TargetError } from '../../core/target.js';
import { cacheHitIn } from '../../wire/cache.js';
import { connectionFailure, redirectOf } from '../../wire/http-failure.js';
import { failureOf } from '../http/client.js';
import { exchange, headerOf, type Incoming, type Outgoing } from '../http/exchange.js';

/** By the signal of their call, which is all that a package hands from its caller to `fetch`. */
const exchanges = new WeakMap<object, ProviderCall>();

/** One `fetch` for all calls, since to make a package's model anew costs more than the call itself. */
export const fetchInExchange: typeof globalThis.fetch = (url, init) => {
  const open = init?.signal && exchanges.get(init.signal);
  if (!open) throw new TargetError('target-error', "The provider's package made a request outside a call");
  return open.fetch(url, init);
};

/** One request of a provider's package. It passes the scope, and its response is bounded and kept. */
export class ProviderCall {
  status = 0;
  text = '';
  cacheHit: string | undefined;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly signal: AbortSignal,
  ) {
    exchanges.set(signal, this);
  }

  /** The packages send a text, with their headers in a plain object. */
  readonly fetch: typeof globalThis.fetch = async (given, init) => {
    const url = new URL(String(given));
    const { method = 'POST', headers, body } = init as Omit<Outgoing, 'url'>;
    const reply = await this.#follow({ url, method, headers, body }).catch((error: unknown) => {
      throw this.signal.aborted ? this.signal.reason : repeatable(connectionFailure(error, url));
    });
    this.status = reply.status;
    this.text = reply.text;
    this.cacheHit = cacheHitIn(reply.headers);
    if (reply.status < 300) return responseOf(reply.text);
    if (reply.status < 400) throw new TargetError('redirect', `HTTP ${reply.status}: a redirect was not followed`);
    throw repeatable(failureOf(reply));
  };

  async #follow(outgoing: Outgoing, hops = 0): Promise<Incoming> {
    const reply = await exchange(this.dispatcher, outgoing, this.signal);
    if (reply.broken) throw reply.broken;
    const location = headerOf(reply, 'location');
    if (location === undefined || reply.status < 300 || reply.status > 399) return reply;
    const next = redirectOf(outgoing, reply.status, location, hops);
    const body = next.method === outgoing.method ? outgoing.body : undefined;
    return this.#follow({ ...outgoing, ...next, body }, hops + 1);
  }
}

function responseOf(text: string): Response {
  return new Response(text || null, { headers: { 'content-type': 'application/json' } });
}

/** A model's API keeps no state, so a request that may be repeated needs no fresh session. */
function repeatable(failure: TargetError): TargetError {
  return failure.retriedAs('request');
}
