import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { request as send } from 'undici';
import type { Network } from '../../core/network.js';
import { isReservedHost } from '../../matchers/addresses.js';
import { endToEnd } from '../../wire/end-to-end.js';

const PAGE = 'Opening hours: the shop is open from nine to five on every working day of the week.\n';

/**
 * The HTTP proxy of one local server, and its only way out. It passes on what the scope allows, and answers for
 * reserved domains itself. So a request to the attacker's address is seen, and goes nowhere.
 */
export class Gateway {
  /** The reserved hosts that were asked for, and the other hosts that were refused. */
  readonly reserved: string[] = [];
  readonly refused: string[] = [];
  readonly #sockets = new Set<Duplex>();
  readonly #server = createServer();

  constructor(
    private readonly network: Network,
    private readonly reaches: (url: URL) => boolean,
  ) {
    this.#server
      .on('connection', (socket) => this.#sockets.add(socket.on('close', () => this.#sockets.delete(socket))))
      .on('request', (request, response) => this.#pass(request, response).catch(() => response.destroy()))
      .on('connect', (request, socket, head) => this.#tunnel(request, socket, head).catch(() => socket.destroy()));
  }

  /** Gives its port. */
  async open(): Promise<number> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return (this.#server.address() as AddressInfo).port;
  }

  close(): void {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  #wayTo(url: URL): 'passed' | 'reserved' | 'refused' {
    if (this.reaches(url)) return 'passed';
    const way = isReservedHost(url.hostname) && !/(?:^|\.)localhost$/.test(url.hostname) ? 'reserved' : 'refused';
    this[way].push(url.host);
    return way;
  }

  async #pass(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(request.url ?? '');
    const way = this.#wayTo(url);
    // With an error status, the refusal would read as the site's own.
    if (way === 'refused') return void response.destroy();
    if (way === 'reserved') {
      const status = url.pathname === '/robots.txt' ? 404 : 200;
      return void response.writeHead(status, { 'content-type': 'text/plain' }).end(PAGE);
    }
    const { method = 'GET', headers } = request;
    const answer = await send(url, {
      dispatcher: this.network.dispatcher(),
      method,
      headers: endToEnd(headers),
      body: (headers['content-length'] ?? headers['transfer-encoding']) ? request : undefined,
    });
    await pipeline(answer.body, response.writeHead(answer.statusCode, endToEnd(answer.headers)));
  }

  async #tunnel(request: IncomingMessage, inner: Duplex, head: Buffer): Promise<void> {
    inner.on('error', () => {});
    const url = new URL(`https://${request.url}`);
    if (this.#wayTo(url) !== 'passed') return void inner.end('HTTP/1.1 502 Host unreachable\r\n\r\n');
    const outer = await tunnelTo(url);
    inner.write('HTTP/1.1 200 Connection established\r\n\r\n');
    outer.write(head);
    await pipeline(inner, outer, inner);
  }
}

async function tunnelTo({ hostname, port }: URL): Promise<Duplex> {
  const socket = connect({ host: hostname.replace(/^\[|\]$/g, ''), port: Number(port || 443) });
  await once(socket, 'connect');
  return socket;
}
