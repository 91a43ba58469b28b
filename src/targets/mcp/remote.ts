import { once } from 'node:events';
import { type FetchLike, SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import type { McpServer, RemoteServer } from '../../core/mcp.js';
import type { TargetEnvironment } from '../../core/target.js';
import { registerRequest } from '../../redact/request.js';
import { UsageError } from '../../util/errors.js';
import { connectClient, type Waiting } from '../../wire/mcp-client.js';
import type { Connection, Connector } from './connection.js';

const GOODBYE_MS = 2000;

export function remoteConnector(
  server: McpServer & RemoteServer,
  { network, credentials }: Pick<TargetEnvironment, 'network' | 'credentials'>,
): Connector {
  const { headers, place, transport } = server;
  const url = URL.parse(server.url);
  if (!url || !/^https?:$/.test(url.protocol) || url.password) {
    const message = 'its URL must begin with http:// or https://, and hold no password. Put a login under "headers"';
    throw new UsageError([{ ...place, message }]);
  }
  registerRequest({ url, headers }, credentials);
  try {
    network.check(url, place.field);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError([{ ...place, message: `${error.problems[0]?.message}. Or leave it out, with \`only\`` }]);
  }
  const options = { fetch: network.fetch() as FetchLike, requestInit: { headers } };

  const overHttp = async (waiting: Waiting): Promise<Connection> => {
    const http = new StreamableHTTPClientTransport(url, options);
    const client = await connectClient(http, true, waiting);
    const close = async (): Promise<void> => {
      const impatience = setTimeout(() => client.close(), GOODBYE_MS);
      await http.terminateSession().catch(() => undefined);
      clearTimeout(impatience);
      await client.close();
    };
    return { client, close };
  };
  const overSse = async (waiting: Waiting): Promise<Connection> => {
    const sse = new SSEClientTransport(url, options);
    // Its start has no time limit of its own.
    const silence = once(AbortSignal.timeout(waiting.timeout), 'abort').then(() => {
      throw new Error(`it gave no answer within ${waiting.timeout / 1000} s`);
    });
    const client = await Promise.race([connectClient(sse, false, waiting), silence]).catch(async (error: unknown) => {
      await sse.close();
      throw error;
    });
    return { client, close: () => client.close() };
  };
  return {
    server,
    connect(waiting) {
      if (transport) return (transport === 'sse' ? overSse : overHttp)(waiting);
      return overHttp(waiting).catch((error: unknown) => overSse(waiting).catch(() => Promise.reject(error)));
    },
  };
}
