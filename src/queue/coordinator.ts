import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Queue } from 'bullmq';
import type { Caller } from '../engine/caller.js';
import type { Sender, TargetActions } from '../engine/sender.js';
import { VERSION } from '../util/package.js';
import type { WorkerPool } from './distribute.js';
import { HEARTBEAT_MS, KEYS, type Order, queueOf, type Registration, type Reply, RUN_LEASE_MS } from './protocol.js';
import type { Connection } from './redis.js';
import { livingWorkers, unregister } from './registry.js';
import { WorkerLost } from './worker-state.js';

const POLL_MS = 100;

export interface CoordinatorOptions {
  terms: string;
  /** It sends nothing. It holds the caps and the decision to stop. */
  caller: Caller;
  /** `made` is brought up to date on closing. */
  calls: { most: number | undefined; made: number };
  /** For each worker. Without it, a worker's own holds. */
  concurrency: number | undefined;
  /** How long to do without any worker. */
  waitSeconds: number;
  tell(message: string): void;
  warn(message: string): void;
}

interface JoinedWorker {
  sender: Sender;
  queue: Queue<Order>;
  orders: Map<number, PromiseSettlers>;
}

interface PromiseSettlers {
  resolve(answer: unknown): void;
  reject(error: WorkerLost): void;
}

/** Hands one target's trials to the workers. No more jobs are in Redis than the workers have room for. */
export class Coordinator implements WorkerPool {
  onJoin?: (sender: Sender) => void;
  readonly #run = randomUUID();
  readonly #workers = new Map<string, JoinedWorker>();
  /** The workers that were turned away or lost. */
  readonly #dismissed = new Set<string>();
  readonly #closing = new AbortController();
  readonly #inbox: Connection['redis'];
  readonly #watching: Promise<unknown>;
  #orders = 0;
  #incompatible = 0;

  constructor(
    private readonly connection: Connection,
    private readonly options: CoordinatorOptions,
  ) {
    const { stopping, abandoning } = options.caller.signals;
    const { signal } = this.#closing;
    this.#inbox = connection.redis.duplicate().on('error', this.#fail);
    connection.redis.on('end', this.#fail);
    stopping.addEventListener('abort', () => this.#publish('stopped', options.caller.stopped ?? '').catch(this.#fail), {
      signal,
    });
    abandoning.addEventListener('abort', () => this.#dismissAll(), { signal });
    this.#listen().catch(this.#fail);
    this.#watching = this.#watch().catch(this.#fail);
  }

  async waitForWorkers(): Promise<Sender[]> {
    const { caller, waitSeconds, tell } = this.options;
    const since = performance.now();
    for (let hasTold = false; caller.stopped === undefined; await sleep(POLL_MS)) {
      if (this.#workers.size > 0) return [...this.#workers.values()].map(({ sender }) => sender);
      const waited = performance.now() - since;
      if (waited >= Math.max(waitSeconds * 1000, HEARTBEAT_MS)) {
        const others = this.#incompatible > 0 ? ', and those that are there have another target' : '';
        caller.stop(`no worker came within ${waitSeconds} s${others}. Start \`probegate worker\` with this config`);
      } else if (!hasTold && waited >= HEARTBEAT_MS) {
        tell(`Waiting up to ${waitSeconds} s for a worker. Start one with: probegate worker --queue URL`);
        hasTold = true;
      }
    }
    return [];
  }

  /** The workers give up what they still have of this run. */
  async close(): Promise<void> {
    this.#closing.abort();
    this.connection.redis.off('end', this.#fail);
    this.#inbox.disconnect();
    await this.#watching;
    this.#dismissAll();
    const { redis } = this.connection;
    const { calls } = this.options;
    // Where Redis has failed, the run has stopped already.
    calls.made = Number(await redis.hget(KEYS.run(this.#run), 'calls').catch(() => calls.most));
    await redis.del(KEYS.run(this.#run), KEYS.replies(this.#run)).catch(() => undefined);
  }

  readonly #fail = (error?: unknown): void => {
    if (!this.#closing.signal.aborted) this.options.caller.abandon(this.connection.explain(error));
  };

  async #publish(field: 'calls' | 'stopped', value: string | number): Promise<void> {
    const key = KEYS.run(this.#run);
    await this.connection.redis.multi().hset(key, field, value).pexpire(key, RUN_LEASE_MS).exec();
  }

  async #watch(): Promise<void> {
    const { connection, options } = this;
    const { budget } = options.caller;
    const { signal } = this.#closing;
    await this.#publish('calls', options.calls.made);
    while (!signal.aborted) {
      if (!(await connection.redis.pexpire(KEYS.run(this.#run), RUN_LEASE_MS)))
        throw new Error('it has dropped the run');
      if (budget.millisecondsLeft() <= 0) options.caller.abandon(budget.admit() ?? '');
      const present = await livingWorkers(connection);
      for (const id of this.#workers.keys()) {
        if (present.some((worker) => worker.id === id)) continue;
        this.#dismiss(id, 'has stopped. Its trials go to the others');
        // A job may have been added since it was unregistered.
        await unregister(connection, id);
      }
      for (const worker of present) this.#admit(worker);
      const pause = Math.max(POLL_MS, Math.min(HEARTBEAT_MS / 2, budget.millisecondsLeft()));
      await sleep(pause, undefined, { signal }).catch(() => undefined);
    }
  }

  #admit({ id, probegate, concurrency, terms }: Registration): void {
    const { options } = this;
    if (this.#workers.has(id) || this.#dismissed.has(id) || options.caller.stopped !== undefined) return;
    if (!terms.includes(options.terms)) {
      const difference =
        probegate === VERSION
          ? 'the fingerprint of its target, secrets or judge differs'
          : `it runs probegate ${probegate}, not ${VERSION}`;
      options.tell(`Worker ${id} refuses this run: ${difference}`);
      this.#dismissed.add(id);
      this.#incompatible += 1;
      return;
    }
    const by =
      <Name extends keyof TargetActions>(action: Name) =>
      (argument?: unknown) =>
        this.#order(id, action, argument) as ReturnType<TargetActions[Name]>;
    const sender: Sender = {
      name: `worker ${id}`,
      concurrency: Math.min(concurrency, options.concurrency ?? concurrency),
      trial: by('trial'),
      control: by('control'),
      keepsSessions: by('keepsSessions'),
      learnPrompt: by('learnPrompt'),
      fingerprints: by('fingerprints'),
      settle: by('settle'),
    };
    this.#workers.set(id, { sender, queue: queueOf(this.connection, id), orders: new Map() });
    options.tell(`Worker ${id} has joined`);
    this.onJoin?.(sender);
  }

  #order(worker: string, action: keyof TargetActions, argument: unknown): Promise<unknown> {
    const { caller, terms, calls } = this.options;
    // Calls are counted in Redis, as they go out. Tokens and their cost are known only here.
    const cap = action === 'trial' || action === 'control' ? caller.budget.admit() : undefined;
    if (cap !== undefined) caller.stop(cap);
    const joined = this.#workers.get(worker);
    if (!joined || cap !== undefined) return Promise.reject(new WorkerLost());
    const id = ++this.#orders;
    const limits = { rate_limit: caller.pace.rate_limit, most_calls: calls.most };
    return new Promise((resolve, reject) => {
      joined.orders.set(id, { resolve, reject });
      joined.queue.add(action, { run: this.#run, id, terms, action, argument, ...limits }).catch((error: unknown) => {
        if (this.#workers.has(worker)) this.#fail(error);
      });
    });
  }

  async #listen(): Promise<void> {
    while (!this.#closing.signal.aborted) {
      const popped = await this.#inbox.blpop(KEYS.replies(this.#run), 1);
      if (popped) this.#receive(JSON.parse(popped[1]) as Reply);
    }
  }

  /** A late reply from a worker that was given up is dropped, so that its trial counts once. */
  #receive({ id, answer, refusal, stopped, spent }: Reply): void {
    const { caller } = this.options;
    if (spent) caller.budget.spend(spent);
    const [worker, joined] = [...this.#workers].find(([, { orders }]) => orders.has(id)) ?? [];
    if (worker === undefined || !joined) return;
    if (refusal !== undefined) {
      this.#dismiss(worker, `gave up: ${refusal}`);
      return;
    }
    if (stopped !== undefined) caller.stop(stopped);
    joined.orders.get(id)?.resolve(answer);
    joined.orders.delete(id);
  }

  #dismiss(worker: string, news?: string): void {
    const joined = this.#workers.get(worker);
    this.#workers.delete(worker);
    this.#dismissed.add(worker);
    if (news) this.options.warn(`Worker ${worker} ${news}`);
    for (const { reject } of joined?.orders.values() ?? []) reject(new WorkerLost());
    joined?.queue.close().catch(() => undefined);
  }

  #dismissAll(): void {
    for (const worker of this.#workers.keys()) this.#dismiss(worker);
  }
}
