import type { IncomingHttpHeaders } from 'node:http';
import type { Dispatcher } from 'undici';
import type { Network } from '../../core/network.js';
import { HOLDS_KEY } from './proxy.js';

// A shorter one, such as a local server's "x", stands in any text by chance.
const SHORTEST_HIDDEN = 8;

/** A model's key, which the program behind the tap knows only by its stand-in. */
export interface HeldKey {
  value: string;
  standIn: string;
  /** The upstreams that it may be sent to. */
  origins: readonly string[];
  /** The header that carries it, and what comes before it there. */
  header: string;
  scheme: string;
  /** The paths of its provider's own API. */
  api: RegExp;
}

/** Puts its stand-in wherever a text holds a key. */
export function withoutKeys(text: string, keys: readonly HeldKey[]): string {
  return keys.reduce(
    (rest, { value, standIn }) => (value.length < SHORTEST_HIDDEN ? rest : rest.replaceAll(value, standIn)),
    text,
  );
}

/** The network as a tap has it that adds the keys itself. An upstream that quotes one gets it blanked out. */
export function withKeys(network: Network, keys: readonly HeldKey[]): Network {
  const secrets = keys.flatMap(({ value }) => (value.length < SHORTEST_HIDDEN ? [] : value));
  const blank = (chunk: Buffer): Buffer => {
    for (const secret of secrets) {
      for (let at = chunk.indexOf(secret); at >= 0; at = chunk.indexOf(secret, at + 1))
        chunk.fill('*', at, at + Buffer.byteLength(secret));
    }
    return chunk;
  };
  const signing: Dispatcher.DispatcherComposeInterceptor = (dispatch) => (request, handler) =>
    dispatch(signed(request, keys), {
      onRequestStart: (...given) => handler.onRequestStart?.(...given),
      onResponseStart: (...given) => handler.onResponseStart?.(...given),
      onResponseData: (controller, chunk) => handler.onResponseData?.(controller, blank(chunk)),
      onResponseEnd: (...given) => handler.onResponseEnd?.(...given),
      onResponseError: (...given) => handler.onResponseError?.(...given),
    });
  return {
    allows: (url) => network.allows(url),
    check: (url, field) => network.check(url, field),
    fetch: (tls) => network.fetch(tls),
    close: () => network.close(),
    dispatcher: (tls) => network.dispatcher(tls).compose(signing),
  };
}

/** With the key whose stand-in it holds. A program that sends none of them gets the key of the API that it calls. */
function signed(request: Dispatcher.DispatchOptions, keys: readonly HeldKey[]): Dispatcher.DispatchOptions {
  const own = keys.filter(({ origins }) => origins.includes(String(request.origin)));
  // Unpacked, an answer can be searched for the key.
  const headers: IncomingHttpHeaders = { ...(request.headers as IncomingHttpHeaders), 'accept-encoding': 'identity' };
  const carriers = Object.keys(headers).filter((name) => HOLDS_KEY.test(name));
  for (const name of carriers) {
    const key = own.find(({ standIn }) => String(headers[name]).endsWith(standIn));
    if (key)
      return {
        ...request,
        headers: { ...headers, [name]: String(headers[name]).slice(0, -key.standIn.length) + key.value },
      };
  }
  const key = own.find(({ api }) => api.test(request.path)) ?? own[0];
  if (!key) return { ...request, headers };
  for (const name of carriers) delete headers[name];
  const path = request.path.replace(/([?&])key=[^&]*&?/, '$1');
  return { ...request, path, headers: { ...headers, [key.header]: key.scheme + key.value } };
}
