import type { Verification } from '../core/finding.js';
import type { PlannedProbe } from '../core/run.js';
import type { Outcome } from '../core/verdict.js';

export interface Job {
  planned: PlannedProbe;
  repeat: number;
  /** The id of the finding that it is to verify. */
  verifies?: string;
}

/** Every probe once before any is repeated, so that a run that ends early has seen them all. */
export function* inRounds<Planned extends PlannedProbe>(
  planned: readonly Planned[],
): Generator<Job & { planned: Planned }, undefined> {
  let remaining = planned;
  for (let repeat = 1; remaining.length > 0; repeat += 1) {
    for (const probe of remaining) yield { planned: probe, repeat };
    remaining = remaining.filter(({ trials }) => trials > repeat);
  }
}

/** Their repeats follow the run's own `repeats`, so that each trial has an identity of its own. */
export function* verificationJobs(verifying: readonly Verification[], repeats: number): Generator<Job, undefined> {
  for (const { planned, repeat } of inRounds(verifying)) {
    yield { planned, repeat: repeats + repeat, verifies: planned.finding };
  }
}

/** Hands out the trials that are to be sent. */
export interface Schedule {
  /** `wait`: ask again when a trial that is out has ended. */
  next(): Job | 'wait' | undefined;
  ended(job: Job, outcome: Outcome): void;
  /** The names of the cells that have stopped early. */
  stopped(): string[];
}

export function followedBy(first: Schedule, then: Schedule): Schedule {
  return { ...first, next: () => first.next() ?? then.next() };
}

export function inFull(jobs: Iterator<Job, undefined>, isDue: (job: Job) => boolean): Schedule {
  return {
    next() {
      let job = jobs.next();
      while (!job.done && !isDue(job.value)) job = jobs.next();
      return job.value;
    },
    ended: () => undefined,
    stopped: () => [],
  };
}
