import { KEYS, queueOf, type Registration, WORKER_LEASE_MS } from './protocol.js';
import type { Connection } from './redis.js';

export async function register({ redis }: Connection, worker: Registration): Promise<void> {
  await redis.set(KEYS.alive(worker.id), '', 'PX', WORKER_LEASE_MS);
  await redis.hset(KEYS.workers, worker.id, JSON.stringify(worker));
}

/** False where the lease has run out, and the worker's jobs may have gone to others. */
export async function renewLease({ redis }: Connection, worker: string): Promise<boolean> {
  return (await redis.pexpire(KEYS.alive(worker), WORKER_LEASE_MS)) === 1;
}

/** Removes a worker, with the jobs that it had. */
export async function unregister(connection: Connection, worker: string): Promise<void> {
  await connection.redis.del(KEYS.alive(worker));
  const queue = queueOf(connection, worker);
  await queue.obliterate({ force: true }).catch(() => undefined);
  await queue.close();
  await connection.redis.hdel(KEYS.workers, worker);
}

/** The workers that are alive. The others are unregistered. */
export async function livingWorkers(connection: Connection): Promise<Registration[]> {
  const entries = Object.entries(await connection.redis.hgetall(KEYS.workers));
  const alive = await Promise.all(entries.map(([id]) => connection.redis.exists(KEYS.alive(id))));
  await Promise.all(entries.map(([id], index) => alive[index] || unregister(connection, id)));
  return entries.filter((_entry, index) => alive[index]).map(([, json]) => JSON.parse(json) as Registration);
}
