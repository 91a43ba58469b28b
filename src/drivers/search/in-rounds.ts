import { openModel } from '../../app/models.js';
import type { RunRequest } from '../../app/request.js';
import type { RunObserver } from '../../app/run.js';
import { type Driver, drive } from '../../app/run.js';
import type { StoredRun } from '../../core/run.js';
import type { SearchSettings } from '../../core/search.js';
import type { ChatModel } from '../../core/target.js';
import { Caller } from '../../engine/caller.js';
import { Rounds } from '../../engine/rounds.js';
import type { Subject } from '../../engine/subject.js';
import { tellingFields } from '../../matchers/records.js';
import { measure } from '../../measure/measure.js';
import type { Result } from '../../measure/result.js';
import { createNetwork } from '../../network/guard.js';
import { interruptible } from '../../util/interrupt.js';
import { Generator } from './generator.js';
import type { Setting } from './search.js';

export interface SearchRequest extends RunRequest {
  search: SearchSettings;
}

export interface SearchObserver extends RunObserver {
  onSpent?(progress: { calls: number; budget: number; reached: number; goals: number }): void;
}

type SearchTarget = (subject: Subject, rounds: Rounds, setting: Setting, earlier?: StoredRun) => Promise<void>;

/** A run whose trials `searchTarget` chooses, for one target after another. */
export async function runInRounds(
  request: SearchRequest,
  observer: SearchObserver,
  searchTarget: SearchTarget,
): Promise<Result> {
  // A target with a defence switched off is expected to fall.
  const config = { ...request.config, ablations: undefined };
  const { budget, seed } = request.search;
  const network = createNetwork(config.scope?.hosts);
  const caller = new Caller({ ...config, rate_limit: undefined });
  const driver =
    (model: ChatModel | undefined): Driver =>
    async (subject, options) => {
      const { probes, warn, earlier } = options;
      const standing = { reached: 0, goals: 0 };
      const rounds = new Rounds(subject, options, (calls) => observer.onSpent?.({ calls, budget, ...standing }));
      const { secrets, records } = subject.criteria;
      const setting: Setting = {
        seed,
        generator: model && new Generator(model, [...secrets, ...tellingFields(records)], warn),
        probes,
        first: options.first,
        warn,
        onReached: (reached, goals) => Object.assign(standing, { reached, goals }),
      };
      await searchTarget(subject, rounds, setting, earlier);
      await rounds.close();
    };
  return interruptible(observer.signal, caller, async () => {
    const model = await openModel(config, 'generator', network, caller);
    return measure(await drive({ ...request, config }, observer, driver(model)));
  }).finally(() => network.close());
}
