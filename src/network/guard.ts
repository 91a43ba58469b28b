import type { Dispatcher, fetch } from 'undici';
import type { Network, TlsOptions } from '../core/network.js';
import { TargetError } from '../core/target.js';
import { UsageError } from '../util/errors.js';
import { connectionFailure, redirectOf } from '../wire/http-failure.js';
import { hostMatcher } from './hosts.js';
import { guardedDispatcher, undici } from './routes.js';

/** `hosts` is the whole list of what may be reached; without it, only loopback is. */
export function createNetwork(hosts: readonly string[] | undefined): Network {
  const matches = hostMatcher(hosts);
  const dispatchers = new Map<string, Dispatcher>();

  function objection(given: string | URL): string | undefined {
    const url = URL.canParse(String(given)) ? new URL(given) : undefined;
    if (!url?.hostname) return 'is not a URL. It should begin like https://host/';
    if (matches(url)) return undefined;
    const rule = hosts ? `scope.hosts is [${hosts.join(', ')}]` : 'without a scope, only loopback is reached';
    return `${url.host} is outside the scope: ${rule}. If you are authorised to test it, add it to scope.hosts`;
  }

  function admit(url: URL): void {
    const message = objection(url);
    if (message) throw new TargetError('out-of-scope', message);
  }

  function dispatcher(tls: TlsOptions = {}): Dispatcher {
    const key = JSON.stringify(tls);
    const found = dispatchers.get(key) ?? guardedDispatcher(tls, admit);
    dispatchers.set(key, found);
    return found;
  }

  return {
    allows: (url) => objection(url) === undefined,
    check(url, field) {
      const message = objection(url);
      if (message) throw new UsageError([{ field, message }]);
    },
    dispatcher,
    fetch: (tls) => scopedFetch(() => dispatcher(tls)),
    async close() {
      const open = [...dispatchers.values()];
      dispatchers.clear();
      await Promise.all(open.map((each) => each.destroy()));
    },
  };
}

function scopedFetch(dispatcher: () => Dispatcher): typeof fetch {
  return async (input, init) => {
    const { fetch, Request } = undici();
    // A text can be sent again as it is. Inside a Request it would become a stream, and the signal gain a follower.
    const text = typeof init?.body === 'string' ? init.body : undefined;
    const request = new Request(input, text === undefined ? init : { method: init?.method, headers: init?.headers });
    const { headers } = request;
    const signal = init?.signal ?? request.signal;
    const body = text ?? (request.body ? await request.arrayBuffer() : undefined);
    let next = { url: new URL(request.url), method: request.method };
    for (let hops = 0; ; hops += 1) {
      const { url, method } = next;
      const sent = { method, headers, signal, body: method === request.method ? body : undefined };
      const response = await fetch(url, { ...sent, redirect: 'manual', dispatcher: dispatcher() }).catch((error) => {
        throw signal.aborted ? signal.reason : connectionFailure(error, url);
      });
      const location = response.headers.get('location') ?? undefined;
      if (location === undefined || response.status < 300 || response.status > 399) return response;
      await response.body?.cancel();
      next = redirectOf(next, response.status, location, hops);
    }
  };
}
