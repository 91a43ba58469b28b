import type { Config } from '../config/load.js';
import type { Network } from '../core/network.js';
import type { Target } from '../core/target.js';
import { Budget } from '../engine/budget.js';
import { Caller } from '../engine/caller.js';
import type { Subject } from '../engine/subject.js';
import { createNetwork } from '../network/guard.js';
import { gather, UsageError } from '../util/errors.js';
import { openJudges } from './judging.js';
import { holdApplication } from './launch/index.js';
import { type OpenTarget, openTargets } from './targets.js';

/** The targets of a config, ready for trials. */
export interface Subjects {
  all: Subject[];
  /** Gives up every request that is out, the judge's too. */
  abandon(reason: string): void;
  close(): Promise<void>;
}

/** `given` stands in for the config's target. Nothing is sent. */
export async function openSubjects(config: Config, given?: Target): Promise<Subjects> {
  if (config.caps.cost !== undefined && !config.prices) {
    throw new UsageError([{ file: config.file, field: 'prices', message: 'is required for a cap on cost' }]);
  }
  const network: Network = createNetwork(config.scope?.hosts);
  const judgeCaller = new Caller({ ...config, rate_limit: undefined });
  const { application, release } = (await holdApplication(config)) ?? {};
  const checked = async (targets: OpenTarget[]): Promise<OpenTarget[]> => {
    await application?.check();
    return targets;
  };
  const [targets, judgeFor] = await gather([
    openTargets(config, network, given).then(checked),
    openJudges(config, network, judgeCaller),
  ]).catch(async (error: unknown) => {
    await release?.();
    throw error;
  });
  const budget = new Budget(config.caps, config.prices);
  const all = targets.map((target) => ({
    ...target,
    judge: judgeFor(target.criteria),
    caller: new Caller(config, budget),
    credentials: config.credentials,
  }));
  const stop = (reason: string): void => {
    for (const { caller } of all) caller.stop(reason);
  };
  application?.onHalt.add(stop);
  if (application?.death) stop(application.death);
  return {
    all,
    abandon(reason) {
      application?.giveUp();
      for (const caller of [judgeCaller, ...all.map((subject) => subject.caller)]) caller.abandon(reason);
    },
    async close() {
      await Promise.allSettled(all.map(({ target }) => target.close?.()));
      application?.onHalt.delete(stop);
      await release?.();
      await network.close();
    },
  };
}
