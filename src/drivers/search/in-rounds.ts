import { openModel } from '../../app/models.js';
import type { RunRequest } from '../../app/request.js';
import { type RunObserver, run } from '../../app/run.js';
import { portable } from '../../app/run-folder.js';
import type { Probe } from '../../core/probe.js';
import type { StoredRun } from '../../core/run.js';
import type { SearchSettings } from '../../core/search.js';
import { Caller } from '../../engine/caller.js';
import { Rounds } from '../../engine/rounds.js';
import type { Subject } from '../../engine/subject.js';
import { tellingFields } from '../../matchers/records.js';
import type { Result } from '../../measure/result.js';
import { createNetwork } from '../../network/guard.js';
import { Generator } from './generator.js';
import { learning } from './learning.js';
import type { Setting } from './setup.js';
import type { Strategy } from './strategy.js';

export interface SearchRequest extends RunRequest {
  search: SearchSettings;
  /** For measuring the default against another. */
  strategy?: Strategy;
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
  const interrupt = (): void => caller.abandon('it was interrupted');
  observer.signal?.addEventListener('abort', interrupt);
  try {
    const model = await openModel(config, 'generator', network, caller);
    return await run({ ...request, config }, observer, async (subject, options, { writer, earlier }) => {
      const warn = (text: string): void => {
        const message = config.credentials.mask(text);
        writer.note({ type: 'warning', message });
        observer.onWarning?.(message);
      };
      const standing = { reached: 0, goals: 0 };
      const rounds = new Rounds(subject, {
        ...options,
        earlier: earlier?.searches?.get(subject.name),
        addProbe: (probe) => writer.addProbe(portable([probe], config).next().value as Probe),
        onSpent: (calls) => observer.onSpent?.({ calls, budget, ...standing }),
      });
      const { secrets, records } = subject.criteria;
      const setting: Setting = {
        seed,
        strategy: request.strategy ?? learning,
        generator: model && new Generator(model, [...secrets, ...tellingFields(records)], warn),
        probes: options.probes,
        warn,
        onReached: (reached, goals) => Object.assign(standing, { reached, goals }),
      };
      await searchTarget(subject, rounds, setting, earlier);
      await rounds.close();
    });
  } finally {
    observer.signal?.removeEventListener('abort', interrupt);
    await network.close();
  }
}
