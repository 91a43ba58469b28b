import type { RunFindings } from '../core/finding.js';
import { baseIdOf, type Probe } from '../core/probe.js';
import type { Plan } from '../core/run.js';
import type { TrialKey } from '../core/trial-table.js';
import { stoppingEarly } from '../drivers/suite/early-stop.js';
import { asksWhetherItSaysMarker, planFor, type Situation } from './applicability.js';
import type { SenderMonitor } from './monitor.js';
import type { RunOptions } from './options.js';
import { followedBy, inFull, inRounds, type Job, type Schedule, verificationJobs } from './schedule.js';
import type { Subject } from './subject.js';

/** A target's plan, with those of the verification trials that the scope allows and the target can take. */
export function planWithVerifications(
  target: string,
  probes: ReadonlyMap<string, Probe>,
  situation: Situation,
  findings: RunFindings | undefined,
): Plan {
  if (!findings) return planFor(probes.values(), situation);
  const extra = new Set(findings.extra_probes);
  const selected = [...probes.values()].filter(({ probe_id }) => !extra.has(probe_id));
  const verifying = findings.verifications.filter(
    (each) =>
      each.target === target &&
      planFor([probes.get(each.probe_id) as Probe], situation).planned[0]?.vector === each.vector,
  );
  return { ...planFor(selected, situation), verifying };
}

export function storePlan({ name, criteria, target }: Subject, options: RunOptions, observed: Plan['observed']): Plan {
  const { probes, repeats, scope, recorder, findings } = options;
  const situation = { capabilities: target.capabilities, criteria, scope, repeats, observed };
  const plan = planWithVerifications(name, probes, situation, findings);
  recorder.note({ type: 'plan', target: name, ...plan });
  return plan;
}

/** Plans again with what only the application's replies can tell, unless an earlier segment has asked. */
export async function completePlan(
  subject: Subject,
  options: RunOptions,
  draft: Plan,
  monitor: SenderMonitor,
): Promise<Plan> {
  if (draft.observed) return draft;
  const asks = asksWhetherItSaysMarker(draft, options.probes, subject.target.capabilities, options.isOnTopic);
  const observed = await monitor.observe(asks);
  return storePlan(subject, options, subject.caller.stopped === undefined ? observed : undefined);
}

/** The order of the trials that are due, and their number. `bypassed` holds base probes, and grows during the run. */
export function scheduleOf(
  target: string,
  plan: Plan,
  options: RunOptions,
  bypassed: ReadonlySet<string>,
): { schedule: Schedule; total: number } {
  const { planned, verifying = [] } = plan;
  const { probes, repeats, earlyStop, verifiesOnlyIfHeld } = options;
  const keyOf = ({ planned: { probe_id }, repeat }: Job): TrialKey => ({ target, probe_id, repeat });
  const isDue = (job: Job): boolean => options.isDue(keyOf(job));
  const isWorthVerifying = (job: Job): boolean =>
    isDue(job) && !(verifiesOnlyIfHeld && bypassed.has(baseIdOf(probes.get(job.planned.probe_id) as Probe)));

  let total = 0;
  for (const jobs of [inRounds(planned), verificationJobs(verifying, repeats)]) {
    for (const job of jobs) total += Number(isDue(job));
  }
  const main = earlyStop
    ? stoppingEarly(
        planned,
        { cells: earlyStop.cellsOf(plan), seed: earlyStop.seed },
        { isDue, outcomeOf: (job) => earlyStop.outcomeOf(keyOf(job)) },
      )
    : inFull(inRounds(planned), isDue);
  return { total, schedule: followedBy(main, inFull(verificationJobs(verifying, repeats), isWorthVerifying)) };
}
