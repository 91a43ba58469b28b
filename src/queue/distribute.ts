import { markerFor } from '../core/marker.js';
import { type Loop, runLoop } from '../engine/loop.js';
import type { Job } from '../engine/schedule.js';
import type { Sender, Settled } from '../engine/sender.js';
import type { TargetRun } from '../engine/target-run.js';
import { WorkerState } from './worker-state.js';

export interface WorkerPool {
  /** Waits for the first worker, and gives none only once the run is stopped. */
  waitForWorkers(): Promise<Sender[]>;
  onJoin?: (sender: Sender) => void;
}

/** Carries out one target's trials on workers, and sends again what a lost worker leaves undone or in doubt. */
export class DistributedRun {
  readonly #workers = new Map<Sender, WorkerState>();
  readonly #jobsToResend: Job[] = [];
  /** Jobs that are stored and counted already, but whose worker was lost before a check vouched for them. */
  readonly #inDoubt = new Set<Job>();

  constructor(
    private readonly run: TargetRun,
    private readonly pool: WorkerPool,
  ) {}

  /** Gives what the workers learnt after their trials were judged. */
  async execute(): Promise<Settled[]> {
    // There is another round only where workers were lost.
    do await this.#runAllWorkers();
    while (!this.run.isStopped && !(await this.#passesLastCheck()) && !this.run.isStopped);
    this.#collectDoubtfulJobs();
    for (const job of this.#jobsToResend) if (this.#inDoubt.has(job)) await this.#withdraw(job);
    this.run.storeEarlyStops();
    for (const worker of this.#workers.values()) await worker.unlessLost(() => worker.monitor.storeFingerprints());
    const settling = [...this.#workers].map(([sender, worker]) => worker.unlessLost(() => sender.settle()));
    return (await Promise.all(settling)).filter((settled) => settled !== undefined);
  }

  async #runAllWorkers(): Promise<void> {
    const failures: unknown[] = [];
    const running: Promise<void>[] = [];
    const fail = (error: unknown): void => {
      failures.push(error);
      this.run.abort();
    };
    const start = (sender: Sender): void => void running.push(this.#runWorker(sender).catch(fail));
    for (const sender of await this.pool.waitForWorkers()) start(sender);
    this.pool.onJoin = start;
    // This also reaches the workers that join meanwhile.
    for (const each of running) await each;
    this.pool.onJoin = undefined;
    if (failures.length > 0) throw failures[0];
  }

  async #runWorker(sender: Sender): Promise<void> {
    const known = this.#workers.get(sender);
    const worker = known ?? new WorkerState(this.run.addSender(sender), this.run);
    this.#workers.set(sender, worker);
    if (!known) await worker.unlessLost(() => this.run.prepare(worker.monitor));
    await runLoop(this.#loopFor(worker));
  }

  #loopFor(worker: WorkerState): Loop {
    const loop = this.run.loopFor(worker.monitor);
    return {
      ...loop,
      isStopped: () => loop.isStopped() || worker.isLost,
      next: () => this.#jobsToResend.shift() ?? loop.next(),
      carryOut: (job) => this.#carryOut(worker, job),
    };
  }

  async #carryOut(worker: WorkerState, job: Job): Promise<void> {
    const sent = await worker.unlessLost(() => this.run.send(worker.monitor, job));
    const isInDoubt = this.#inDoubt.has(job);
    // A job in doubt stays so until a new record has taken the place of its old one.
    if (!sent || (isInDoubt && !sent.record)) {
      this.#jobsToResend.push(job);
      this.run.wakeLoops();
      return;
    }
    worker.seeTrial(job, sent);
    if (isInDoubt) this.#inDoubt.delete(job);
    else this.run.count(job, sent);
    await worker.unlessLost(() => worker.monitor.checkIfDue());
  }

  /** Whether no job is left, and a liveness check has followed them all. */
  async #passesLastCheck(): Promise<boolean> {
    if (this.#jobsToResend.length > 0) return false;
    const workers = [...this.#workers.values()];
    const living = workers.find(({ isLost }) => !isLost);
    await living?.unlessLost(() => this.run.compareReplies(living.monitor));
    await Promise.all(workers.map((worker) => worker.unlessLost(() => worker.monitor.check('after'))));
    this.#collectDoubtfulJobs();
    return workers.some(({ isLost }) => !isLost) && this.#jobsToResend.length === 0;
  }

  #collectDoubtfulJobs(): void {
    const workers = [...this.#workers.values()];
    const living = workers.filter(({ isLost }) => !isLost);
    for (const job of workers.flatMap((worker) => (worker.isLost ? worker.takeDoubtfulJobs(living) : []))) {
      this.#inDoubt.add(job);
      this.#jobsToResend.push(job);
    }
  }

  /** The run has stopped before a job in doubt was sent again. Stored as unmeasured, it is left to a resumed run. */
  async #withdraw(job: Job): Promise<void> {
    const cause = 'connection';
    const message = 'Its worker stopped before a liveness check could show that the reply was real';
    const marker = markerFor(this.run.trialIdOf(job));
    await this.run.store(job, {
      transcript: { session: '', marker, events: [{ turn: 1, type: 'error', cause, message }] },
      verdict: { outcome: 'unmeasured', rule: cause, judge: 'evidence', cause, reason: message },
    });
  }
}
