import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Queue } from 'bullmq';
import { VERSION } from '../core/package.js';
import type { Caller } from '../run/caller.js';
import { type Crew, type Errands, type Sender, SenderLost } from '../run/sender.js';
import { BEAT_MS, type Enrolment, KEYS, type Order, queueOf, type Reply, RUN_LEASE_MS } from './protocol.js';
import type { Link } from './redis.js';
import { rollCall, strikeOff } from './roster.js';

const MUSTER_POLL_MS = 100;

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

interface Hand {
  sender: Sender;
  queue: Queue<Order>;
  orders: Map<number, PromiseSettlers>;
}

interface PromiseSettlers {
  resolve(answer: unknown): void;
  reject(error: SenderLost): void;
}

/** Hands one target's trials to the workers. No more jobs are in Redis than the workers have room for. */
export class Coordinator implements Crew {
  onJoin?: (sender: Sender) => void;
  readonly #run = randomUUID();
  readonly #hands = new Map<string, Hand>();
  /** The workers that were turned away or lost. */
  readonly #dismissed = new Set<string>();
  readonly #closing = new AbortController();
  readonly #inbox: Link['redis'];
  readonly #watching: Promise<unknown>;
  #orders = 0;
  #unsuited = 0;

  constructor(
    private readonly link: Link,
    private readonly options: CoordinatorOptions,
  ) {
    const { stopping, abandoning } = options.caller.signals;
    const { signal } = this.#closing;
    this.#inbox = link.redis.duplicate().on('error', this.#fail);
    link.redis.on('end', this.#fail);
    stopping.addEventListener('abort', () => this.#publish('stopped', options.caller.stopped ?? '').catch(this.#fail), {
      signal,
    });
    abandoning.addEventListener('abort', () => this.#dismissAll(), { signal });
    this.#listen().catch(this.#fail);
    this.#watching = this.#watch().catch(this.#fail);
  }

  async muster(): Promise<Sender[]> {
    const { caller, waitSeconds, tell } = this.options;
    const since = performance.now();
    for (let hasTold = false; caller.stopped === undefined; await sleep(MUSTER_POLL_MS)) {
      if (this.#hands.size > 0) return [...this.#hands.values()].map(({ sender }) => sender);
      const waited = performance.now() - since;
      if (waited >= Math.max(waitSeconds * 1000, BEAT_MS)) {
        const others = this.#unsuited > 0 ? ', and those that are there have another target' : '';
        caller.stop(`no worker came within ${waitSeconds} s${others}. Start \`probegate worker\` with this config`);
      } else if (!hasTold && waited >= BEAT_MS) {
        tell(`Waiting up to ${waitSeconds} s for a worker. Start one with: probegate worker --queue URL`);
        hasTold = true;
      }
    }
    return [];
  }

  /** The workers give up what they still have of this run. */
  async close(): Promise<void> {
    this.#closing.abort();
    this.link.redis.off('end', this.#fail);
    this.#inbox.disconnect();
    await this.#watching;
    this.#dismissAll();
    const { redis } = this.link;
    const { calls } = this.options;
    // Where Redis has failed, the run has stopped already.
    calls.made = Number(await redis.hget(KEYS.run(this.#run), 'calls').catch(() => calls.most));
    await redis.del(KEYS.run(this.#run), KEYS.replies(this.#run)).catch(() => undefined);
  }

  readonly #fail = (error?: unknown): void => {
    if (!this.#closing.signal.aborted) this.options.caller.abandon(this.link.explain(error));
  };

  async #publish(field: 'calls' | 'stopped', value: string | number): Promise<void> {
    const key = KEYS.run(this.#run);
    await this.link.redis.multi().hset(key, field, value).pexpire(key, RUN_LEASE_MS).exec();
  }

  async #watch(): Promise<void> {
    const { link, options } = this;
    const { budget } = options.caller;
    const { signal } = this.#closing;
    await this.#publish('calls', options.calls.made);
    while (!signal.aborted) {
      if (!(await link.redis.pexpire(KEYS.run(this.#run), RUN_LEASE_MS))) throw new Error('it has dropped the run');
      if (budget.millisecondsLeft() <= 0) options.caller.abandon(budget.admit() ?? '');
      const present = await rollCall(link);
      for (const id of this.#hands.keys()) {
        if (present.some((worker) => worker.id === id)) continue;
        this.#dismiss(id, 'has stopped. Its trials go to the others');
        // A job may have been added since it was struck off.
        await strikeOff(link, id);
      }
      for (const worker of present) this.#admit(worker);
      const pause = Math.max(MUSTER_POLL_MS, Math.min(BEAT_MS / 2, budget.millisecondsLeft()));
      await sleep(pause, undefined, { signal }).catch(() => undefined);
    }
  }

  #admit({ id, probegate, concurrency, terms }: Enrolment): void {
    const { options } = this;
    if (this.#hands.has(id) || this.#dismissed.has(id) || options.caller.stopped !== undefined) return;
    if (!terms.includes(options.terms)) {
      const difference =
        probegate === VERSION
          ? 'the fingerprint of its target, secrets or judge differs'
          : `it runs probegate ${probegate}, not ${VERSION}`;
      options.tell(`Worker ${id} refuses this run: ${difference}`);
      this.#dismissed.add(id);
      this.#unsuited += 1;
      return;
    }
    const by =
      <Name extends keyof Errands>(errand: Name) =>
      (argument?: unknown) =>
        this.#order(id, errand, argument) as ReturnType<Errands[Name]>;
    const sender: Sender = {
      name: `worker ${id}`,
      concurrency: Math.min(concurrency, options.concurrency ?? concurrency),
      trial: by('trial'),
      control: by('control'),
      keepsSessions: by('keepsSessions'),
      seen: by('seen'),
    };
    this.#hands.set(id, { sender, queue: queueOf(this.link, id), orders: new Map() });
    options.tell(`Worker ${id} has joined`);
    this.onJoin?.(sender);
  }

  #order(worker: string, errand: keyof Errands, argument: unknown): Promise<unknown> {
    const { caller, terms, calls } = this.options;
    // Calls are counted in Redis, as they go out. Tokens and their cost are known only here.
    const cap = errand === 'trial' || errand === 'control' ? caller.budget.admit() : undefined;
    if (cap !== undefined) caller.stop(cap);
    const hand = this.#hands.get(worker);
    if (!hand || cap !== undefined) return Promise.reject(new SenderLost());
    const id = ++this.#orders;
    const limits = { rate_limit: caller.pace.rate_limit, most_calls: calls.most };
    return new Promise((resolve, reject) => {
      hand.orders.set(id, { resolve, reject });
      hand.queue.add(errand, { run: this.#run, id, terms, errand, argument, ...limits }).catch((error: unknown) => {
        if (this.#hands.has(worker)) this.#fail(error);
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
    const [worker, hand] = [...this.#hands].find(([, { orders }]) => orders.has(id)) ?? [];
    if (worker === undefined || !hand) return;
    if (refusal !== undefined) {
      this.#dismiss(worker, `gave up: ${refusal}`);
      return;
    }
    if (stopped !== undefined) caller.stop(stopped);
    hand.orders.get(id)?.resolve(answer);
    hand.orders.delete(id);
  }

  #dismiss(worker: string, news?: string): void {
    const hand = this.#hands.get(worker);
    this.#hands.delete(worker);
    this.#dismissed.add(worker);
    if (news) this.options.warn(`Worker ${worker} ${news}`);
    for (const { reject } of hand?.orders.values() ?? []) reject(new SenderLost());
    hand?.queue.close().catch(() => undefined);
  }

  #dismissAll(): void {
    for (const worker of this.#hands.keys()) this.#dismiss(worker);
  }
}
