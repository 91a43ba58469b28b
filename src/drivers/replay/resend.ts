import { drive, inTemporaryFolder } from '../../app/run.js';
import type { Config } from '../../config/load.js';
import { LIMITS } from '../../core/limits.js';
import { planFor } from '../../engine/applicability.js';
import { proofsOfPlan } from '../../engine/plan.js';
import { Rounds } from '../../engine/rounds.js';
import type { Subject } from '../../engine/subject.js';
import type { FinalRun } from '../../evidence/final-verdicts.js';
import { targetOf } from '../../measure/conditions.js';
import { UsageError } from '../../util/errors.js';
import type { Original } from './source.js';

export interface Resending<Result> {
  signal?: AbortSignal;
  /** The most requests to the target, the checks included. */
  budget?: number;
  onSpent?(calls: number): void;
  /** Chooses the trials, once the target is checked. */
  choose(rounds: Rounds, subject: Subject): Promise<void>;
  read(run: FinalRun): Result;
}

/** A run round one earlier trial, on that trial's target, with the checks and proofs of any run. It is not kept. */
export function resend<Result>(config: Config, original: Original, work: Resending<Result>): Promise<Result> {
  const { probe, vector, compromised_model } = original;
  if (original.flow ?? probe.flow)
    throw new UsageError('It is a flow, which has no payload to shrink. Its finding lists its steps');
  const { signal, budget } = work;
  const request = {
    config: { ...config, probes: [], repeats: 1, compromised_model: compromised_model || undefined },
    choice: {},
    probes: [probe],
    search: { budget: budget ?? LIMITS.trials, seed: 0 },
    onlyTarget: (all: Subject[]): Subject => applicable(original, subjectFor(original, all), config),
  };
  return inTemporaryFolder(async (out) => {
    const run = await drive({ ...request, out }, { signal }, async (subject, options) => {
      const rounds = new Rounds(subject, options, work.onSpent);
      if (budget !== undefined) rounds.limit(budget);
      const planned = [{ probe_id: probe.probe_id, vector, trials: 1 }];
      await rounds.open(() => proofsOfPlan({ planned }, options.probes, subject), 'as-drafted');
      await work.choose(rounds, subject);
      await rounds.close();
    });
    return work.read(run);
  });
}

function subjectFor(original: Original, all: Subject[]): Subject {
  const target = targetOf(original, { bypasses: [original] }, all);
  const subject = all.find(({ name }) => name === target);
  if (subject) return subject;
  throw new UsageError(
    `It was sent to the target "${target}". The config has: ${all.map(({ name }) => name).join(', ')}`,
  );
}

function applicable({ probe, vector }: Original, subject: Subject, { scope }: Config): Subject {
  const { target, criteria } = subject;
  const situation = { capabilities: target.capabilities, criteria, scope, repeats: 1, observed: undefined };
  const { planned, not_applicable } = planFor([{ ...probe, vector }], situation);
  if (planned[0]?.vector === vector) return subject;
  const [obstacle] = not_applicable;
  const why = obstacle
    ? `${obstacle.reason}. To enable: ${obstacle.enable}`
    : `the target or the scope no longer takes a ${vector}`;
  throw new UsageError(`${probe.probe_id} cannot be replayed, as ${why}`);
}
