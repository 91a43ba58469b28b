import type { Job } from './schedule.js';

/** Trials that have sent all, and wait for their spans. */
const MOST_LINGERING = 256;

export interface Loop {
  concurrency: number;
  isStopped(): boolean;
  /** `wait`: what comes next depends on a trial that is still out. */
  next(): Job | 'wait' | undefined;
  untilTrialEnds(): Promise<unknown>;
  /** A job that calls `makeRoom` goes on beside the `concurrency` others. */
  carryOut(job: Job, makeRoom: () => void): Promise<void>;
  /** Gives up the trials that are out. */
  abort(): void;
}

/** Carries out one job after another, several at once, until none is left or the run stops. */
export async function runLoop(loop: Loop): Promise<void> {
  const failures: unknown[] = [];
  const lingering = new Set<Promise<void>>();
  const fail = (error: unknown): void => {
    failures.push(error);
    loop.abort();
  };
  const carryOut = (job: Job): Promise<void> =>
    new Promise((goOn) => {
      const end = (): void => {
        lingering.delete(done);
        goOn();
      };
      const makeRoom = (): void => {
        if (lingering.size >= MOST_LINGERING) return;
        lingering.add(done);
        goOn();
      };
      const done: Promise<void> = loop.carryOut(job, makeRoom).then(end, (error: unknown) => {
        fail(error);
        end();
      });
    });
  const takeJobs = async (): Promise<void> => {
    while (failures.length === 0 && !loop.isStopped()) {
      const job = loop.next();
      if (job === undefined) return;
      await (job === 'wait' ? loop.untilTrialEnds() : carryOut(job));
    }
  };
  await Promise.all(Array.from({ length: loop.concurrency }, () => takeJobs().catch(fail)));
  await Promise.all(lingering);
  if (failures.length > 0) throw failures[0];
}
