import type { Client, FetchLike, Transport } from '@modelcontextprotocol/client';
import type { UpstreamSettings } from '../../settings/delivery.js';
import { namesCredential } from '../../util/credential-names.js';
import { connectClient, isServersError } from '../../wire/mcp-client.js';
import { type DeliveryEnvironment, fetchFor, programOf } from '../environment.js';

/** Another MCP server. It is reached at the first request, and again once the connection has broken. */
export interface Upstream {
  ask<Answer>(use: (client: Client) => Promise<Answer>): Promise<Answer>;
  close(): Promise<void>;
}

export function createUpstream(settings: UpstreamSettings, environment: DeliveryEnvironment): Upstream {
  const transport = transportFor(settings, environment);
  let current: Promise<Client> | undefined;
  const connect = async (): Promise<Client> =>
    connectClient(await transport(), settings.url !== undefined, { timeout: environment.timeout * 1000 });
  const close = async (): Promise<void> => {
    const closing = current;
    current = undefined;
    await closing?.then((client) => client.close()).catch(() => undefined);
  };
  return {
    async ask(use) {
      current ??= connect();
      const asked = current;
      try {
        return await use(await asked);
      } catch (error) {
        // The server's own error is an answer, and other trials may be using the connection.
        if (!(await isServersError(error)) && current === asked) await close();
        throw error;
      }
    },
    close,
  };
}

function transportFor(settings: UpstreamSettings, environment: DeliveryEnvironment): () => Promise<Transport> {
  const { url, headers, command: [name, ...args] = [], env = {} } = settings;
  if (url !== undefined) {
    const fetch = fetchFor({ ...settings, url }, 'mcp.upstream', environment) as FetchLike;
    return async () => {
      const { StreamableHTTPClientTransport } = await import('@modelcontextprotocol/client');
      return new StreamableHTTPClientTransport(new URL(url), { fetch, requestInit: { headers } });
    };
  }
  for (const [variable, value] of Object.entries(env))
    if (namesCredential(variable)) environment.credentials.add(value);
  const command = programOf(name, 'mcp.upstream', environment);
  return async () => {
    const { StdioClientTransport } = await import('@modelcontextprotocol/client/stdio');
    // What it logs may quote a payload or a key, so it is kept out of the terminal.
    return new StdioClientTransport({ command, args, env, cwd: environment.directory, stderr: 'ignore' });
  };
}
