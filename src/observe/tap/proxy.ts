import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Dispatcher } from 'undici';
import type { Credentials } from '../../core/credentials.js';
import type { Network } from '../../core/network.js';
import { TargetError } from '../../core/target.js';
import { namesCredential } from '../../util/credential-names.js';
import { codeOf, messageOf, UsageError } from '../../util/errors.js';
import { textOfBody } from '../../wire/bytes.js';
import { endToEnd } from '../../wire/end-to-end.js';
import { connectionFailure } from '../../wire/http-failure.js';
import type { Script, Written } from '../../wire/model-apis/model-api.js';
import { MOST_BYTES, ModelExchange } from './exchange.js';
import { type CallOutcome, outcomeOf } from './outcome.js';
import type { SpareEmbeddings } from './spare-embeddings.js';

// These describe one connection, and end at a proxy.
const ROUTE_PREFIX = /^\/via\/\w+/;
const SESSION_PREFIX = /^\/for\/([\da-f]{32})/;
export const HOLDS_KEY = /^(?:authorization|.*api-?key)$/;

/** What is to become of a request: `changed` sends its body as it now is, and a script is the answer to it. */
export type Handling = 'unchanged' | 'changed' | Script;

export interface ProxyOptions {
  /** 0 takes a free one. */
  port: number;
  upstream: URL | undefined;
  /** Further upstreams, by the prefix of the paths that lead to them: /via/NAME. */
  routes?: ReadonlyMap<string, URL>;
  network: Network;
  credentials: Credentials;
  see(exchange: ModelExchange): Promise<Handling>;
  /** If it is set, a model's answer is held until it is whole. What it gives is sent in the answer's place. */
  vet?(exchange: ModelExchange, outcome: CallOutcome): Script | undefined;
  embeddings?: SpareEmbeddings;
  /** Hears why a call of a model has no upstream that may be reached. No later one will have. */
  onNoWay?(why: string): void;
}

export interface RunningProxy {
  port: number;
  stop(): Promise<void>;
}

/** For a program that serves one session: by this address, its calls are known as if they had the session's trace. */
export function originFor(port: number, session: string): string {
  return `http://127.0.0.1:${port}/for/${session.replaceAll('-', '')}`;
}

/** Listens on loopback and forwards to the upstreams, and nowhere else. */
export async function startProxy(options: ProxyOptions): Promise<RunningProxy> {
  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    relay(request, response, options).catch(() => response.destroy());
  });
  // Were the tap to close an idle connection, a request might be on its way down it.
  server.keepAliveTimeout = 0;
  await once(server.listen(options.port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    const why =
      codeOf(error) === 'EADDRINUSE' ? 'is in use, perhaps by another run' : `is refused: ${messageOf(error)}`;
    const message = `port ${options.port} ${why}. Free it, or name another here and in the application's base URL`;
    throw new UsageError([{ field: 'port', message }]);
  });
  const stop = async (): Promise<void> => {
    const closed = once(server.close(), 'close');
    server.closeAllConnections();
    await closed;
  };
  return { port: (server.address() as AddressInfo).port, stop };
}

async function relay(request: IncomingMessage, response: ServerResponse, options: ProxyOptions): Promise<void> {
  const { method = 'GET', url: target = '', headers } = request;
  const url = target.startsWith('/') && URL.parse(`http://tap${target}`);
  if (!url) return refuse(response, 400, 'the tap is a base URL, not an HTTP proxy');
  const [ofSession, session] = SESSION_PREFIX.exec(url.pathname) ?? [];
  if (ofSession) {
    url.pathname = url.pathname.slice(ofSession.length);
    headers.traceparent = `00-${session}-0000000000000001-00`;
  }
  const routed = options.routes?.get(ROUTE_PREFIX.exec(url.pathname)?.[0] ?? '');
  if (routed) url.pathname = url.pathname.replace(ROUTE_PREFIX, '');
  const sent = await bodyOf(request);
  if (!sent) return refuse(response, 413, `a request may have ${MOST_BYTES / 2 ** 20} MiB`);
  for (const [name, value] of Object.entries(headers)) if (HOLDS_KEY.test(name)) options.credentials.add(String(value));
  for (const [name, value] of url.searchParams) if (namesCredential(name)) options.credentials.add(value);

  const exchange = new ModelExchange(method, url.pathname, headers, sent);
  response.on('close', () => {
    exchange.abandoned = !response.writableEnded;
  });
  const handling = await options.see(exchange);
  if (typeof handling === 'object' && exchange.api) {
    return play(exchange, exchange.api.write(handling, { url, body: exchange.body }), response);
  }
  const { network, embeddings } = options;
  const playJson = (json: object): void =>
    play(exchange, { type: 'application/json', body: JSON.stringify(json) }, response);
  const known = embeddings?.atOnce(exchange);
  if (known) return playJson(known);
  const upstream = routed ?? options.upstream;
  try {
    if (!upstream) throw new TargetError('connection', `${url.pathname} needs \`tap.upstream\`, which is not set`);
    const isChanged = handling === 'changed';
    const outgoing = {
      origin: upstream.origin,
      path: pathAt(upstream, url),
      method,
      headers: headersToSend(headers, isChanged),
      body: isChanged ? JSON.stringify(exchange.body) : sent,
    };
    const { api } = exchange;
    const isHeld = (options.vet && api) || embeddings?.isUnsettled(exchange);
    if (!isHeld) return await forward(network.dispatcher(), outgoing, exchange, response);
    const held: Held = { status: 0, headers: {}, chunks: [], bytes: 0 };
    await forward(network.dispatcher(), outgoing, exchange, response, held);
    const spare = embeddings?.after(exchange, held.status);
    if (spare) return playJson(spare);
    const body = Buffer.concat(held.chunks);
    const text = textOfBody(body, held.headers, MOST_BYTES);
    const outcome = outcomeOf(api, { ...held, text, isWhole: true, isTooLarge: false, broken: undefined });
    const script = held.status < 300 && api ? options.vet?.(exchange, outcome) : undefined;
    if (script && api) play(exchange, api.write(script, { url, body: exchange.body }), response);
    else answer(exchange, held.status, endToEnd(held.headers), body, response);
  } catch (error) {
    if (exchange.abandoned) return;
    const spare = embeddings?.after(exchange);
    if (spare) return playJson(spare);
    const failure = connectionFailure(error, upstream ?? url);
    exchange.end(failure);
    const isOutOfScope = failure.cause === 'out-of-scope';
    if (exchange.prompt && (!upstream || isOutOfScope)) options.onNoWay?.(failure.message);
    if (response.headersSent) response.destroy();
    // An SDK does not try again after a 403.
    else refuse(response, isOutOfScope ? 403 : 502, failure.message);
  }
}

function bodyOf(request: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  request.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes <= MOST_BYTES) chunks.push(chunk);
  });
  return new Promise((resolve, reject) => {
    request.on('end', () => resolve(bytes > MOST_BYTES ? undefined : Buffer.concat(chunks))).on('error', reject);
  });
}

/** The application's base URL may end in the upstream's own path, in /v1, or in nothing. */
function pathAt(upstream: URL, { pathname: asked, search }: URL): string {
  // Some clients add their API's own root to a base URL that ends in /v1.
  const pathname = asked.replace(/^\/v1(?=\/(?:api|v1|v1beta)\/)/, '');
  const base = upstream.pathname.replace(/\/+$/, '');
  // Anthropic's own SDKs add /v1 to ANTHROPIC_BASE_URL, and the AI SDK does not.
  const isUnversioned = base === '' && pathname === '/messages';
  // Ollama's and Gemini's own APIs lie beside /v1, not under it.
  const root = /^\/(?:api\/|v1beta)/.test(pathname) ? base.replace(/\/v1$/, '') : base;
  const path = `${pathname}/`.startsWith(`${base}/`) ? pathname : root + pathname.replace(/^\/v1(?=\/|$)/, '');
  return (
    (isUnversioned ? `/v1${path}` : path) +
    (search && upstream.search ? `${search}&${upstream.search.slice(1)}` : search || upstream.search)
  );
}

function headersToSend(headers: IncomingHttpHeaders, isChanged: boolean): IncomingHttpHeaders {
  const { 'content-length': _length, ...kept } = endToEnd(headers);
  if (isChanged) delete kept['content-encoding'];
  // Node 20 cannot read zstd.
  const accepted = String(kept['accept-encoding']).split(/\s*,\s*/);
  const readable = accepted.filter((encoding) => !encoding.startsWith('zstd'));
  if (readable.length < accepted.length) kept['accept-encoding'] = readable.join(', ') || 'identity';
  return kept;
}

/** An answer that has not been passed on yet. */
interface Held {
  status: number;
  headers: IncomingHttpHeaders;
  chunks: Buffer[];
  bytes: number;
}

/** Passes the upstream's answer on as it comes, or into `held`. An application that hangs up ends the upstream's request too. */
function forward(
  dispatcher: Dispatcher,
  request: Dispatcher.DispatchOptions,
  exchange: ModelExchange,
  response: ServerResponse,
  held?: Held,
): Promise<void> {
  return new Promise((resolve, reject) => {
    dispatcher.dispatch(request, {
      onRequestStart(controller) {
        const abortIfAbandoned = (): void => {
          if (exchange.abandoned) controller.abort(new Error('The application hung up'));
        };
        response.on('close', abortIfAbandoned);
        abortIfAbandoned();
      },
      onResponseStart(controller, status, headers) {
        if (status < 200) return;
        if (status >= 300 && status < 400 && headers.location !== undefined) {
          // The application would follow it, past the tap and perhaps out of the scope.
          const why = `HTTP ${status}, a redirect, which is never followed. Check \`tap.upstream\``;
          return controller.abort(new TargetError('redirect', why));
        }
        if (held) return void Object.assign(held, { status, headers });
        exchange.begin(status, headers);
        response.writeHead(status, endToEnd(headers));
        if (headers['content-length'] === undefined) response.flushHeaders();
      },
      onResponseData(controller, chunk) {
        if (held) {
          held.chunks.push(chunk);
          held.bytes += chunk.length;
          if (held.bytes > MOST_BYTES)
            controller.abort(new TargetError('reply-too-large', 'an answer too large to read'));
          return;
        }
        exchange.receive(chunk);
        if (response.write(chunk) || controller.paused) return;
        controller.pause();
        response.once('drain', () => controller.resume());
      },
      onResponseEnd() {
        if (held) return resolve();
        exchange.end();
        response.end();
        resolve();
      },
      onResponseError: (_controller, error) => reject(error),
    });
  });
}

function play(exchange: ModelExchange, { type, body }: Written, response: ServerResponse): void {
  answer(exchange, 200, { 'content-type': type }, Buffer.from(body), response);
}

function answer(
  exchange: ModelExchange,
  status: number,
  headers: IncomingHttpHeaders,
  bytes: Buffer,
  response: ServerResponse,
): void {
  exchange.begin(status, headers);
  exchange.receive(bytes);
  exchange.end();
  response.writeHead(status, headers).end(bytes);
}

function refuse(response: ServerResponse, status: number, why: string): void {
  const error = { type: 'probegate_tap_error', message: `probegate's tap: ${why}` };
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ type: 'error', error }));
}
