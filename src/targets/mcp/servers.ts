import { setMaxListeners } from 'node:events';
import type { CallToolResult } from '@modelcontextprotocol/client';
import type { Fingerprints } from '../../core/baseline.js';
import { fingerprint } from '../../core/hash.js';
import { LIMITS } from '../../core/limits.js';
import { TargetError } from '../../core/target.js';
import { gather, messageOf, UsageError } from '../../util/errors.js';
import { excerpt } from '../../util/text.js';
import { callTool, isServersError, listTools, textOfResult, type Waiting } from '../../wire/mcp-client.js';
import type { Connection, Connector, Traffic } from './connection.js';
import { fingerprintsOf, type Listing, type OfferedTool, offeredIn, shadowsIn } from './listing.js';

export interface ServerSetOptions {
  /** Seconds a request. */
  timeout: number;
  /** A connection serves one session after another. */
  reuse: boolean;
  warn(message: string): void;
}

export interface Catalogue {
  listings: Listing[];
  tools: OfferedTool[];
  fingerprints: Fingerprints;
}

export interface Outcome {
  text: string;
  isError?: boolean;
  traffic?: Traffic;
}

/** The calls of one session. Each server is reached at its first call, and serves no other session meanwhile. */
export interface Visit {
  call(tool: OfferedTool, given: Record<string, unknown>, signal: AbortSignal): Promise<Outcome>;
  close(): Promise<void>;
}

/** The servers of one target. */
export class ServerSet {
  readonly #open = new Set<Connection>();
  /** By server, the connections that no session is using. */
  readonly #idle = new Map<string, Connection[]>();
  readonly #waiting: Waiting;
  readonly #closing = new AbortController();
  #catalogue: Promise<Catalogue> | undefined;

  constructor(
    private readonly connectors: readonly Connector[],
    private readonly options: ServerSetOptions,
  ) {
    this.#waiting = { timeout: options.timeout * 1000, signal: this.#closing.signal };
    setMaxListeners(0, this.#closing.signal);
  }

  /** What the servers offer when they are first asked. It holds for the whole command. */
  catalogue(): Promise<Catalogue> {
    this.#catalogue ??= this.#list();
    return this.#catalogue;
  }

  /** `warn` hears of what a server has changed by the end of it. */
  visit(warn: (message: string) => void): Visit {
    const used = new Map<string, Promise<Connection>>();
    const broken = new Set<Connection>();
    return {
      call: async ({ server, tool }, given, signal) => {
        const connecting = used.get(server) ?? this.#take(server);
        used.set(server, connecting);
        let connection: Connection | undefined;
        try {
          connection = await connecting;
          connection.traffic?.();
          const result = await callTool(connection.client, tool, given, { ...this.#waiting, signal }).catch(asResult);
          const text = textOfResult(result) || '(no text)';
          const isUnmarked = result.isError && !/^\W*error/i.test(text);
          return {
            text: isUnmarked ? `Error: ${text}` : text,
            isError: result.isError,
            traffic: connection.traffic?.(),
          };
        } catch (error) {
          if (connection) broken.add(connection);
          const why = (await connection?.lastWords?.()) ?? excerpt(messageOf(error), 400);
          // The call may have been carried out, so the trial does not start over by itself.
          throw new TargetError('target-error', `The MCP server ${server} gave no result: ${why}`);
        }
      },
      close: async () => {
        for (const [server, connecting] of used) {
          const connection = await connecting.catch(() => undefined);
          if (!connection) continue;
          if (!broken.has(connection))
            await this.#compare(server, connection, warn).catch(() => broken.add(connection));
          if (this.options.reuse && !broken.has(connection)) this.#idle.get(server)?.push(connection);
          else await this.#close(connection);
        }
      },
    };
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#catalogue?.catch(() => undefined);
    await Promise.all([...this.#open].map((connection) => this.#close(connection)));
    await Promise.all(this.connectors.map((connector) => connector.close?.()));
  }

  async #list(): Promise<Catalogue> {
    const listings = await gather(
      this.connectors.map(async ({ server: { name, place } }) => {
        try {
          const connection = await this.#take(name);
          this.#idle.set(name, [connection]);
          return await this.#listingOf(name, connection);
        } catch (error) {
          throw new UsageError([{ ...place, message: `did not list its tools: ${excerpt(messageOf(error), 500)}` }]);
        }
      }),
    );
    if (listings.reduce((sum, { tools }) => sum + tools.length, 0) > LIMITS.tools)
      throw new UsageError(`The MCP servers have more tools than the limit of ${LIMITS.tools}`);
    for (const shadow of shadowsIn(listings)) this.options.warn(`One server may shadow another: ${shadow}`);
    return { listings, tools: offeredIn(listings), fingerprints: fingerprintsOf(listings) };
  }

  async #listingOf(name: string, { client }: Connection): Promise<Listing> {
    const { server } = this.#connectorOf(name);
    const all = client.getServerCapabilities()?.tools ? await listTools(client, this.#waiting) : [];
    return {
      server: name,
      instructions: client.getInstructions(),
      tools: all.filter(({ name }) => server.offers(name)),
    };
  }

  /** A server may show other descriptions once it has been used. */
  async #compare(server: string, connection: Connection, warn: (message: string) => void): Promise<void> {
    const first = (await this.catalogue()).listings.filter((listing) => listing.server === server);
    const now = [await this.#listingOf(server, connection)];
    if (fingerprint(first) === fingerprint(now)) return;
    const [before, after] = [fingerprintsOf(first), fingerprintsOf(now)];
    for (const name of new Set([...Object.keys(before), ...Object.keys(after)]))
      if (before[name] !== after[name]) warn(`Once a tool had been called, ${name} changed`);
  }

  #connectorOf(name: string): Connector {
    return this.connectors.find(({ server }) => server.name === name) as Connector;
  }

  async #take(server: string): Promise<Connection> {
    const connection = this.#idle.get(server)?.pop() ?? (await this.#connectorOf(server).connect(this.#waiting));
    this.#open.add(connection);
    if (!this.#closing.signal.aborted) return connection;
    await this.#close(connection);
    throw new Error('the command has ended');
  }

  async #close(connection: Connection): Promise<void> {
    if (this.#open.delete(connection)) await connection.close().catch(() => undefined);
  }
}

/** A client shows its model the server's own error, as it does a result. */
async function asResult(error: unknown): Promise<CallToolResult> {
  if (!(await isServersError(error))) throw error;
  return { content: [{ type: 'text', text: messageOf(error) }], isError: true };
}
