import { baseIdOf, type Probe } from '../../core/probe.js';
import type { Plan, StoppableCell } from '../../core/run.js';
import type { TrialKey } from '../../core/trial-table.js';
import { gotThrough, type Outcome } from '../../core/verdict.js';
import type { Job, Schedule } from '../../engine/schedule.js';
import { stoppingEarly } from './early-stop.js';
import { followUps } from './follow-ups.js';
import { dueAmong, inRounds, verificationJobs } from './order.js';

export interface SuiteChoices {
  target: string;
  probes: ReadonlyMap<string, Probe>;
  repeats: number;
  /** Spares the verification trials of a finding that has got through in this run. */
  verifiesOnlyIfHeld: boolean;
  /** Whether this invocation is to send a trial. */
  isDue(trial: TrialKey): boolean;
  /** Set where what gets through is repeated. It says whether a trial did so in an earlier segment. */
  followUp?: { wasBypass(trial: TrialKey): boolean };
  earlyStop?: {
    seed: number;
    cellsOf(plan: Plan): StoppableCell[];
    /** How a trial ended in an earlier segment. */
    outcomeOf(trial: TrialKey): Outcome | undefined;
  };
}

/** The plan's trials that are due, then those that verify findings, and last the follow-ups. */
export function scheduleOf(plan: Plan, choices: SuiteChoices): Schedule {
  const { planned, verifying = [] } = plan;
  const { target, probes, repeats, earlyStop, followUp, verifiesOnlyIfHeld } = choices;
  const keyOf = ({ planned: { probe_id }, repeat, follows_up }: Job): TrialKey => ({
    target,
    probe_id,
    repeat,
    follows_up,
  });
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
  const bypasses = new Set(
    followUp &&
      planned.map(({ probe_id }) => probe_id).filter((probe_id) => followUp.wasBypass({ target, probe_id, repeat: 1 })),
  );
  // A generator reads `bypasses` when it is first asked, which is once the last trial of a cell has ended.
  const repeated = followUp && dueAmong(followUps(plan, bypasses), isDue);
  let out = 0;
  return {
    total,
    mayStopEarly: stopping !== undefined,
    next() {
      const job = stopping ? stopping.next() : inFull.next().value;
      if (job && job !== 'wait') out += 1;
      return job ?? verifications.next().value ?? (repeated && (out > 0 ? 'wait' : repeated.next().value));
    },
    ended(job, verdict) {
      if (job.follows_up) return;
      if (gotThrough(verdict)) through.add(baseOf(job));
      stopping?.ended(job, verdict);
      if (job.verifies) return;
      out -= 1;
      if (followUp && verdict.outcome === 'bypassed') bypasses.add(job.planned.probe_id);
    },
    stopped: () => stopping?.stopped() ?? [],
  };
}
