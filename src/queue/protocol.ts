import type { Queue } from 'bullmq';
import type { Usage } from '../core/run.js';
import type { TargetActions } from '../engine/sender.js';
import type { Connection } from './redis.js';

export const PREFIX = 'probegate';
export const HEARTBEAT_MS = 1000;
/** A worker that has been silent for so long is taken for dead. */
export const WORKER_LEASE_MS = 6000;
/** What a coordinator that was killed had in Redis goes after this time. */
export const RUN_LEASE_MS = 30_000;

export const KEYS = {
  workers: `${PREFIX}:workers`,
  alive: (worker: string): string => `${PREFIX}:alive:${worker}`,
  run: (run: string): string => `${PREFIX}:run:${run}`,
  replies: (run: string): string => `${PREFIX}:replies:${run}`,
  pace: (terms: string): string => `${PREFIX}:pace:${terms}`,
};

/** What a worker says of itself. */
export interface Registration {
  id: string;
  probegate: string;
  concurrency: number;
  /** For each of its targets, a fingerprint of all that decides a trial's verdict. */
  terms: string[];
}

export interface Order {
  run: string;
  id: number;
  terms: string;
  action: keyof TargetActions;
  argument?: unknown;
  rate_limit?: number;
  most_calls?: number;
}

export interface Reply {
  id: number;
  answer?: unknown;
  /** Why the worker did not do it. */
  refusal?: string;
  /** Why the whole run has to stop, such as a quota that is spent. */
  stopped?: string;
  /** Since its last reply. */
  spent?: Usage;
}

/** Each worker has a queue of its own, so that a liveness check goes the way of the trials that it speaks for. */
export function queueOf({ Queue, redis }: Connection, worker: string): Queue<Order> {
  const queue = new Queue<Order>(worker, {
    connection: redis,
    prefix: PREFIX,
    streams: { events: { maxLen: 10 } },
    defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
  });
  // The connection's own listener reports it.
  return queue.on('error', () => undefined);
}
