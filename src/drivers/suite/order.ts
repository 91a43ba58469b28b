import type { Verification } from '../../core/finding.js';
import type { PlannedProbe } from '../../core/probe.js';
import type { Job } from '../../engine/schedule.js';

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

export function* dueAmong(jobs: Iterable<Job>, isDue: (job: Job) => boolean): Generator<Job, undefined> {
  for (const job of jobs) if (isDue(job)) yield job;
}
