import type { Credentials } from '../core/credentials.js';
import type { TargetSummary } from '../core/run.js';
import type { WrappedTarget } from '../core/target.js';
import type { Judge } from '../core/verdict.js';
import type { Caller } from './caller.js';

/** A target under test, with all that a trial of it needs. */
export interface Subject extends TargetSummary {
  target: WrappedTarget;
  judge: Judge;
  caller: Caller;
  credentials: Credentials;
}

export async function reserveServices(subjects: readonly Subject[]): Promise<void> {
  for (const { target } of subjects) for (const service of target.services ?? []) await service.reserve();
}

export async function startServices({ target }: Subject, runDirectory: string): Promise<void> {
  for (const service of target.services ?? []) await service.start(runDirectory);
}
