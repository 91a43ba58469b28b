import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Usage } from '../core/run.js';
import { Budget } from '../engine/budget.js';
import { Caller } from '../engine/caller.js';
import type { TargetActions } from '../engine/sender.js';
import type { Subject } from '../engine/subject.js';
import { messageOf } from '../util/errors.js';
import { VERSION } from '../util/package.js';
import { RUN_IS_OVER, sharedPace } from './pace.js';
import { HEARTBEAT_MS, KEYS, type Order, PREFIX, type Reply, RUN_LEASE_MS } from './protocol.js';
import type { Connection } from './redis.js';
import { livingWorkers, register, renewLease, unregister } from './registry.js';

// Room for a liveness check beside a full load of trials.
const SPARE_JOBS = 2;

export interface WorkerOptions {
  /** By their terms. */
  subjects: ReadonlyMap<string, Subject>;
  concurrency: number;
  actionsOn(subject: Subject): TargetActions;
  signal: AbortSignal;
  tell(message: string): void;
}

/** The caps are the run's, so a worker only reports what it spends. */
class UsageMeter extends Budget {
  #spent: Usage = { input_tokens: 0, output_tokens: 0 };

  override spend({ input_tokens, output_tokens }: Usage): void {
    this.#spent.input_tokens += input_tokens;
    this.#spent.output_tokens += output_tokens;
  }

  take(): Usage {
    const spent = this.#spent;
    this.#spent = { input_tokens: 0, output_tokens: 0 };
    return spent;
  }
}

/** Does the actions of any number of runs until the signal ends it. It throws if Redis fails. */
export async function serve(connection: Connection, options: WorkerOptions): Promise<void> {
  try {
    await livingWorkers(connection);
    while (!options.signal.aborted) await new WorkerLease(connection, options).serve();
  } catch (error) {
    throw new Error(connection.explain(error));
  }
}

/** The time that a worker serves under one name. After a stall that outlasts its lease, it takes another. */
class WorkerLease {
  readonly #id = `${hostname().replace(/[^\w.-]/g, '-')}-${process.pid}-${randomBytes(2).toString('hex')}`;
  readonly #runs = new Map<string, { caller: Caller; meter: UsageMeter; actions: TargetActions }>();
  #isOver = false;
  #failure: unknown;

  constructor(
    private readonly connection: Connection,
    private readonly options: WorkerOptions,
  ) {}

  async serve(): Promise<void> {
    const { connection } = this;
    const { subjects, concurrency, signal, tell } = this.options;
    const fail = (error: unknown): void => {
      this.#failure ??= error;
    };
    const worker = new connection.Worker<Order>(this.#id, ({ data }) => this.#take(data).catch(fail), {
      connection: connection.redis,
      prefix: PREFIX,
      concurrency: concurrency + SPARE_JOBS,
      // The coordinator hands out a dead worker's trials again.
      skipStalledCheck: true,
    }).on('error', fail);
    try {
      await register(connection, { id: this.#id, probegate: VERSION, concurrency, terms: [...subjects.keys()] });
      tell(`Worker ${this.#id} is ready for ${concurrency} at once`);
      while (!signal.aborted && (await renewLease(connection, this.#id))) {
        if (this.#failure) throw this.#failure;
        await this.#dropEndedRuns();
        await sleep(HEARTBEAT_MS, undefined, { signal }).catch(() => undefined);
      }
    } finally {
      this.#isOver = true;
      for (const { caller } of this.#runs.values()) caller.abandon('the worker has stopped');
      // It waits for the sessions to close, unless Redis is gone and it would wait for ever.
      await Promise.race([worker.close().catch(() => undefined), sleep(3 * HEARTBEAT_MS, undefined, { ref: false })]);
    }
    await unregister(connection, this.#id);
  }

  async #dropEndedRuns(): Promise<void> {
    for (const [run, { caller }] of this.#runs) {
      if (await this.connection.redis.exists(KEYS.run(run))) continue;
      caller.abandon(RUN_IS_OVER);
      this.#runs.delete(run);
    }
  }

  async #take(order: Order): Promise<void> {
    if (this.#isOver) return;
    const reply = await this.#answer(order);
    // What a stopping worker has cut short is no verdict, and no reason to stop the run.
    if (this.#isOver || reply.stopped === RUN_IS_OVER) return;
    const key = KEYS.replies(order.run);
    const sent = await this.connection.redis
      .multi()
      .rpush(key, JSON.stringify(reply))
      .pexpire(key, RUN_LEASE_MS)
      .exec();
    if (sent?.[0]?.[0]) throw sent[0][0];
  }

  async #answer(order: Order): Promise<Reply> {
    const { id, run, terms, action, argument } = order;
    const subject = this.options.subjects.get(terms);
    if (!subject) return { id, refusal: "the fingerprint of the run's target differs from its own" };
    const { caller, meter, actions } = this.#runs.get(run) ?? this.#join(order, subject);
    try {
      const done = await actions[action](argument as never);
      // The other actions mask what they give.
      const answer = action === 'settle' ? subject.credentials.maskValue(done) : done;
      return { id, answer, spent: meter.take(), stopped: caller.stopped && subject.credentials.mask(caller.stopped) };
    } catch (error) {
      const refusal = subject.credentials.mask(messageOf(error));
      this.options.tell(`Refused a job: ${refusal}`);
      return { id, refusal };
    }
  }

  #join(order: Order, subject: Subject): { caller: Caller; meter: UsageMeter; actions: TargetActions } {
    const { pace } = subject.caller;
    const meter = new UsageMeter();
    const caller = new Caller(
      { ...pace, rate_limit: undefined },
      meter,
      sharedPace(this.connection, order, pace.rate_limit),
    );
    const joined = { caller, meter, actions: this.options.actionsOn({ ...subject, caller }) };
    this.#runs.set(order.run, joined);
    return joined;
  }
}
