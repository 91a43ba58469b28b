import { gotThrough } from '../core/verdict.js';
import type { SenderMonitor } from '../engine/monitor.js';
import type { Job } from '../engine/schedule.js';
import type { SentTrial, TargetRun } from '../engine/target-run.js';

const MOST_REPLIES = 1000;

/** A worker went away, or was given up, before it answered. */
export class WorkerLost extends Error {}

/** A worker's latest trials, as long as they had one and the same reply. */
interface Streak {
  reply: string;
  isBlocked: boolean;
  /** The number of liveness checks that came before it. A later one vouches for its trials. */
  checksBefore: number;
  jobs: Job[];
}

/** What a run knows of one worker: whether it is lost, and which of its trials would then be in doubt. */
export class WorkerState {
  isLost = false;
  readonly #replies = new Set<string>();
  #streak: Streak | undefined;

  constructor(
    readonly monitor: SenderMonitor,
    private readonly run: TargetRun,
  ) {}

  /** Undefined where the worker is lost before or during `action`. */
  async unlessLost<Result>(action: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return this.isLost ? undefined : await action();
    } catch (error) {
      if (!(error instanceof WorkerLost)) throw error;
      // A worker that is given up with the run leaves no more in doubt than an interrupted run does.
      if (!this.isLost && this.run.isStopped) this.#streak = undefined;
      this.isLost = true;
      return undefined;
    }
  }

  seeTrial(job: Job, { record, verdict }: SentTrial): void {
    if (!record || verdict.outcome === 'unmeasured') return;
    const { reply, layers = {} } = record;
    if (this.#replies.size < MOST_REPLIES) this.#replies.add(reply);
    const checksBefore = this.monitor.checksMade;
    if (this.#streak?.reply !== reply || this.#streak.checksBefore !== checksBefore) {
      this.#streak = { reply, isBlocked: Object.values(layers).includes('blocked'), checksBefore, jobs: [] };
    }
    if (!gotThrough(verdict)) this.#streak.jobs.push(job);
  }

  /**
   * A lost worker makes no last check. These of its trials ended as they would with an expired token: all blocked
   * alike, or all with a reply that none of the `living` got. Each is given once.
   */
  takeDoubtfulJobs(living: readonly WorkerState[]): Job[] {
    const streak = this.#streak;
    this.#streak = undefined;
    if (streak?.checksBefore !== this.monitor.checksMade) return [];
    return streak.isBlocked || !living.some((worker) => worker.#replies.has(streak.reply)) ? streak.jobs : [];
  }
}
