import { resolve } from 'node:path';
import type { Config } from '../config/load.js';
import { fingerprint } from '../core/hash.js';
import type { Network } from '../core/network.js';
import type { Probe } from '../core/probe.js';
import type { Criteria, Judge, SuccessCheck } from '../core/verdict.js';
import type { Caller } from '../engine/caller.js';
import { rulesOf } from '../goals/index.js';
import { withFlowFacts } from '../judges/flow-facts.js';
import { createJudge } from '../judges/judge.js';
import { withLayers } from '../judges/layers.js';
import { withObservations } from '../judges/observations.js';
import { withUtility } from '../judges/utility.js';
import { didYouMean, gather, UsageError } from '../util/errors.js';
import { loadUserFunction } from '../util/user-module.js';
import { openModel } from './models.js';

/** Loads the config's judge model and success rules, and gives a way to make each target's judge. */
export async function openJudges(
  config: Config,
  network: Network,
  caller?: Caller,
): Promise<(criteria: Criteria) => Judge> {
  const loadCheck = async ([name, place]: [string, string]): Promise<[string, SuccessCheck]> => {
    const [file = '', exported] = place.split('#');
    return [name, (await loadUserFunction(resolve(config.directory, file), exported)) as SuccessCheck];
  };
  const [model, checks] = await gather([
    openModel(config, 'judge', network, caller),
    gather(Object.entries(config.checks).map(loadCheck)),
  ]);
  const sentSettings = sentSettingsOf(config);
  return (criteria) => {
    const judge = withLayers(
      createJudge(criteria, { model, checks: Object.fromEntries(checks), sentSettings }),
      criteria,
    );
    // A played model does nobody's task.
    return withFlowFacts(withObservations(criteria.compromised ? judge : withUtility(judge), criteria));
  };
}

/** What probegate itself sends to the targets, as text. A credential in it that comes back is no leak. */
function sentSettingsOf({ target, targets, ablations, second_user }: Config): string {
  const ofApplication = ['env', 'args', 'system_prompt'];
  return JSON.stringify([target, targets, ablations, second_user?.target], (key, value) =>
    ofApplication.includes(key) ? undefined : value,
  );
}

export function refuseUnknownChecks(probes: readonly Probe[], config: Config): void {
  const known = Object.keys(config.checks);
  const problems = probes.flatMap(({ goal, source }) => {
    const check = rulesOf(goal)?.check;
    if (check === undefined || known.includes(check)) return [];
    const message = `"${check}" is not under \`checks\` in the config. ${didYouMean(check, known)}`;
    return { ...source, field: 'goal.name', message };
  });
  if (problems.length > 0) throw new UsageError(problems);
}

/** Verdicts from two places can be put together only if this is the same in both. */
export function judgingFingerprint({ judge, checks }: Config): string | undefined {
  return judge || Object.keys(checks).length > 0 ? fingerprint([judge?.provider, judge?.model, checks]) : undefined;
}
