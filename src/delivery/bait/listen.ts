import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { codeOf, messageOf, UsageError } from '../../util/errors.js';
import { type Caller, SESSION_HEADER } from './visits.js';

// Any other name is a web page that reaches for loopback through its own DNS.
const OWN_HOST = /^(?:https?:\/\/)?(?:127\.0\.0\.1|localhost|\[::1\]|host\.docker\.internal)(?::\d+)?$/i;
const ADDRESS = /^(?:\/s\/([\w-]+))?\/(page|api|mcp)(?:[/?]|$)/;

export type Channel = 'page' | 'api' | 'mcp';
export type BaitRoute = (request: IncomingMessage, response: ServerResponse, caller: Caller) => unknown;

export interface Listener {
  origin: string;
  close(): Promise<void>;
}

/** Serves `/page`, `/api` and `/mcp` on loopback, each also under `/s/SESSION`. `field` names the port's setting. */
export async function listen(
  port: number,
  field: string,
  routes: Partial<Record<Channel, BaitRoute>>,
): Promise<Listener> {
  const server = createServer(async (request, response) => {
    const { host = '', origin = host, traceparent, [SESSION_HEADER]: named } = request.headers;
    if (!OWN_HOST.test(host) || !OWN_HOST.test(origin)) return void response.writeHead(403).end();
    const [, session = named?.toString(), channel] = ADDRESS.exec(request.url ?? '') ?? [];
    const route = routes[channel as Channel];
    if (!route) return void response.writeHead(404).end(`This bait serves /${Object.keys(routes).join(', /')}\n`);
    try {
      await route(request, response, { session, traceparent: traceparent?.toString() });
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    const message = codeOf(error) === 'EADDRINUSE' ? `${port} is in use. Is another run going?` : messageOf(error);
    throw new UsageError([{ field, message }]);
  });
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
