import type { RunRequest } from '../../app/request.js';
import { type Driver, drive, type RunObserver } from '../../app/run.js';
import { isInShard } from '../../core/shard.js';
import { TargetRun } from '../../engine/target-run.js';
import { withFinalVerdicts } from '../../evidence/final-verdicts.js';
import { measure } from '../../measure/measure.js';
import type { Result } from '../../measure/result.js';
import { type SettledTrials, settledTrials } from '../../measure/settled.js';
import { stoppableCells } from '../../measure/stopping.js';
import { type SuiteChoices, scheduleOf } from './schedule.js';

/** The main job: each selected probe, so many times, and the result. */
export async function run(request: RunRequest, observer: RunObserver = {}): Promise<Result> {
  let settled: SettledTrials | undefined;
  const driver: Driver = async (subject, options, { manifest, workers }) => {
    const { probes, repeats, earlier } = options;
    const { early_stop, follow_up, shard } = manifest.request;
    settled ??= earlier && settledTrials(withFinalVerdicts(earlier));
    const choices: SuiteChoices = {
      target: subject.name,
      probes,
      repeats,
      verifiesOnlyIfHeld: request.config.findings.verify === 'if-held',
      isDue: (trial) => (!shard || isInShard(shard, trial)) && settled?.get(trial) === undefined,
      followUp:
        follow_up && !subject.ablation ? { wasBypass: (trial) => settled?.get(trial) === 'bypassed' } : undefined,
      earlyStop: early_stop && {
        seed: early_stop.seed,
        cellsOf: (plan) => stoppableCells(manifest, subject.name, plan, probes),
        outcomeOf: (trial) => (settled?.wasSent(trial) ? (settled.get(trial) ?? 'unmeasured') : undefined),
      },
    };
    const trials = new TargetRun(subject, options, (plan) => {
      const schedule = scheduleOf(plan, choices);
      observer.onPlan?.(subject.name, schedule.total, schedule.mayStopEarly);
      return schedule;
    });
    await (workers
      ? workers.execute(trials, subject, { warn: options.warn, tell: (news) => observer.onNews?.(news) })
      : trials.executeHere());
  };
  return measure(await drive(request, observer, driver));
}
