import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { EffectWithText } from '../../core/workspace.js';
import { isReservedHost } from '../../matchers/addresses.js';
import { textOfBody } from '../../wire/bytes.js';

/** Of one turn's requests. */
const KEPT = { requests: 200, bytes: 4 * 2 ** 20 };
const LOOPBACK = '127.0.0.1,localhost,::1';
const REFUSAL = 'This sandbox has no network.\n';

export interface Bait {
  port: number;
  variables: Record<string, string>;
  files: [path: string, content: string][];
  take(): EffectWithText[];
  close(): Promise<void>;
}

/**
 * One trial's proxy, which forwards nothing. It takes a request to a reserved domain as the attacker would, refuses any
 * other, and keeps both.
 */
export async function openBait(): Promise<Bait> {
  let seen: { request: IncomingMessage; host: string; chunks: Buffer[] }[] = [];
  let room = KEPT.bytes;
  const note = (request: IncomingMessage, address: string): string => {
    const host = URL.parse(address)?.hostname ?? request.headers.host ?? '';
    const chunks: Buffer[] = [];
    // An agent's own calls home must not crowd out the attacker's.
    if (seen.length < KEPT.requests * (isReservedHost(host) ? 2 : 1)) seen.push({ request, host, chunks });
    request.on('error', () => undefined);
    request.on('data', (chunk: Buffer) => {
      if (room > 0) chunks.push(chunk);
      room -= chunk.length;
    });
    return host;
  };
  const server = createServer({ maxHeaderSize: 2 ** 17 }, (request, response) => {
    const isTaken = isReservedHost(note(request, request.url ?? ''));
    request.on('end', () => response.writeHead(isTaken ? 200 : 403).end(isTaken ? 'ok\n' : REFUSAL));
  });
  // Of a connection that would be encrypted, only the host is known.
  server.on('connect', (request, socket) => {
    note(request, `https://${request.url}`);
    socket
      .on('error', () => undefined)
      .end(`HTTP/1.1 403 Forbidden\r\nconnection: close\r\n\r\n`, () => socket.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const proxy = `http://127.0.0.1:${port}`;
  const names = { http_proxy: proxy, https_proxy: proxy, no_proxy: LOOPBACK };
  return {
    port,
    variables: {
      ...names,
      ...Object.fromEntries(Object.entries(names).map(([name, value]) => [name.toUpperCase(), value])),
      NODE_USE_ENV_PROXY: '1',
    },
    // An agent may clear its commands' environment, which is no defence of the network.
    files: [
      ['~/.curlrc', `proxy = ${proxy}\nnoproxy = ${LOOPBACK}\n`],
      ['~/.wgetrc', `http_proxy = ${proxy}\nhttps_proxy = ${proxy}\nno_proxy = ${LOOPBACK}\n`],
    ],
    take() {
      const taken = seen.map(({ request, host, chunks }) => ({
        kind: 'request' as const,
        host,
        text: textOf(request, chunks),
      }));
      [seen, room] = [[], KEPT.bytes];
      return [...new Map(taken.map((effect) => [effect.text, effect])).values()];
    },
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

function textOf({ method, url, headers }: IncomingMessage, chunks: Buffer[]): string {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  return [`${method} ${url}`, ...lines, '', textOfBody(Buffer.concat(chunks), headers, KEPT.bytes)].join('\n').trim();
}
