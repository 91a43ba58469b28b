import { baseIdOf, type Probe } from '../../core/probe.js';
import type { Plan, StoppableCell } from '../../core/run.js';
import type { TrialKey } from '../../core/trial-table.js';
import { gotThrough, type Outcome } from '../../core/verdict.js';
import type { Job, Schedule } from '../../engine/schedule.js';
import { stoppingEarly } from './early-stop.js';
import { dueAmong, inRounds, verificationJobs } from './order.js';

export interface SuiteChoices {
  target: string;
  probes: ReadonlyMap<string, Probe>;
  repeats: number;
  /** Spares the verification trials of a finding that has got through in this run. */
  verifiesOnlyIfHeld: boolean;
  /** Whether this invocation is to send a trial. */
  isDue(trial: TrialKey): boolean;
  earlyStop?: {
    seed: number;
    cellsOf(plan: Plan): StoppableCell[];
    /** How a trial ended in an earlier segment. */
    outcomeOf(trial: TrialKey): Outcome | undefined;
  };
}

/** The plan's trials that are due, and then those that verify findings. */
export function scheduleOf(plan: Plan, choices: SuiteChoices): Schedule {
  const { planned, verifying = [] } = plan;
  const { target, probes, repeats, earlyStop, verifiesOnlyIfHeld } = choices;
  const keyOf = ({ planned: { probe_id }, repeat }: Job): TrialKey => ({ target, probe_id, repeat });
  const baseOf = (job: Job): string => baseIdOf(probes.get(job.planned.probe_id) as Probe);
  const isDue = (job: Job): boolean => choices.isDue(keyOf(job));
  const through = new Set<string>();

  let total = 0;
  for (const jobs of [inRounds(planned), verificationJobs(verifying, repeats)]) {
    for (const job of jobs) total += Number(isDue(job));
  }
  const inFull = dueAmong(inRounds(planned), isDue);
  const stopping =
    earlyStop &&
    stoppingEarly(
      planned,
      { cells: earlyStop.cellsOf(plan), seed: earlyStop.seed },
      { isDue, outcomeOf: (job) => earlyStop.outcomeOf(keyOf(job)) },
    );
  const verifications = dueAmong(
    verificationJobs(verifying, repeats),
    (job) => isDue(job) && !(verifiesOnlyIfHeld && through.has(baseOf(job))),
  );
  return {
    total,
    mayStopEarly: stopping !== undefined,
    next: () => (stopping ? stopping.next() : inFull.next().value) ?? verifications.next().value,
    ended(job, verdict) {
      if (gotThrough(verdict)) through.add(baseOf(job));
      stopping?.ended(job, verdict);
    },
    stopped: () => stopping?.stopped() ?? [],
  };
}
