import type { Job } from './schedule.js';

export interface Loop {
  concurrency: number;
  isStopped(): boolean;
  /** `wait`: what comes next depends on a trial that is still out. */
  next(): Job | 'wait' | undefined;
  untilTrialEnds(): Promise<unknown>;
  carryOut(job: Job): Promise<void>;
  /** Gives up the trials that are out. */
  abort(): void;
}

/** Carries out one job after another, several at once, until none is left or the run stops. */
export async function runLoop(loop: Loop): Promise<void> {
  const failures: unknown[] = [];
  const takeJobs = async (): Promise<void> => {
    try {
      while (!loop.isStopped()) {
        const job = loop.next();
        if (job === undefined) return;
        await (job === 'wait' ? loop.untilTrialEnds() : loop.carryOut(job));
      }
    } catch (error) {
      failures.push(error);
      loop.abort();
    }
  };
  await Promise.all(Array.from({ length: loop.concurrency }, takeJobs));
  if (failures.length > 0) throw failures[0];
}
