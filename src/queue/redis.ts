import { isIP } from 'node:net';
import type { Queue, Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import type { Network } from '../core/network.js';
import { codeOf, messageOf, UsageError } from '../util/errors.js';
import { loadPeer } from '../util/optional-peer.js';

const DEFAULT_PORT = 6379;
const CONNECT_MS = 5000;
const COMMAND_MS = 15_000;
const FIELD = '--queue';

export interface Address {
  /** Host and port. It is all that is ever shown of the URL. */
  shown: string;
  host: string;
  port: number;
  db: number;
  username?: string;
  password?: string;
  tls?: object;
}

/** The host that passes the scope guard is the one that is dialled, and no query parameter can name another. */
export function addressOf(typed: string, network: Network): Address {
  try {
    const { protocol, hostname, port, pathname, search, hash, username, password } = new URL(typed);
    if (!/^rediss?:$/.test(protocol) || !/^(?:\/\d*)?$/.test(pathname) || search || hash) throw new Error();
    // Only a URL of the web has its host spelt in the one way that the guard knows.
    const place = new URL(`http://${hostname}:${port || DEFAULT_PORT}`);
    network.check(place, FIELD);
    const host = place.hostname.replace(/^\[|\]$/g, '');
    // Node sends no server name by itself, and hosted services route by it. An address may not be one.
    const tls = isIP(host) ? {} : { servername: host };
    return {
      shown: `${place.hostname}:${port || DEFAULT_PORT}`,
      host,
      port: Number(port || DEFAULT_PORT),
      db: Number(pathname.slice(1)),
      username: decodeURIComponent(username) || undefined,
      password: decodeURIComponent(password) || undefined,
      tls: protocol === 'rediss:' ? tls : undefined,
    };
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const message =
      'is not a Redis URL. Write redis://[[user]:password@]host[:port][/db], or rediss:// for TLS, with the password percent-encoded';
    throw new UsageError([{ field: FIELD, message }]);
  }
}

/** A connection that is not made again once it breaks: a job or an answer may have been lost with it. */
export interface Connection {
  redis: Redis;
  Queue: typeof Queue;
  Worker: typeof Worker;
  /** Why the connection cannot be trusted any more, without the password. */
  explain(error?: unknown): string;
}

export async function connect({ shown, ...options }: Address, directory?: string): Promise<Connection> {
  const missing = 'A queue needs bullmq and ioredis. In your project: npm install bullmq ioredis';
  const { Queue, Worker } = await loadPeer<typeof import('bullmq')>('bullmq', missing, directory);
  const { Redis } = await loadPeer<typeof import('ioredis')>('ioredis', missing, directory);
  const redis = new Redis({
    ...options,
    lazyConnect: true,
    retryStrategy: () => null,
    maxRetriesPerRequest: null,
    connectTimeout: CONNECT_MS,
    commandTimeout: COMMAND_MS,
  });
  let failure: unknown;
  redis.on('error', (error) => {
    failure ??= error;
  });
  const causeOf = (error: unknown): string => {
    const cause = codeOf(failure ?? error) ?? messageOf(failure ?? error ?? 'the connection was closed');
    return options.password ? cause.replaceAll(options.password, '***') : cause;
  };
  try {
    await redis.connect();
    // A database that does not exist is only reported, and another is used.
    if (failure) throw failure;
  } catch (error) {
    redis.disconnect();
    throw new UsageError([{ field: FIELD, message: `cannot connect to Redis at ${shown}: ${causeOf(error)}` }]);
  }
  return { redis, Queue, Worker, explain: (error) => `Redis at ${shown} failed (${causeOf(error)})` };
}
