import type { Placed, StoredRun, TrialRecord } from '../../core/run.js';
import { namesOf } from '../../core/run.js';
import type { Outcome } from '../../core/verdict.js';
import { finalTrialOf } from '../../evidence/final-verdicts.js';
import { UsageError } from '../../util/errors.js';
import { noSuchTrial } from './decisions.js';
import { awaitsVerdict, hasFailed } from './opinion.js';

export interface ReviewChoice {
  /** Trials or probes by name, whether or not they were reviewed before. */
  id?: string[];
  outcome?: Outcome;
  all?: boolean;
  sample?: number;
}

export interface Queue {
  size: number;
  /** As they are stored, which is what an answer revises. Show them through `finalTrialOf`. */
  trials: Iterable<TrialRecord & Placed>;
}

/** The trials to put before a person. With no choice, those that wait for a verdict. */
export function queueOf(run: StoredRun, { id, outcome, all, sample }: ReviewChoice): Queue {
  const unseen = new Set(id);
  const isChosen = (trial: TrialRecord & Placed): boolean => {
    const { verdict, judged } = trial;
    const names = id ? namesOf(trial).filter((name) => id.includes(name)) : [];
    for (const name of names) unseen.delete(name);
    if (outcome && finalTrialOf(run, trial).verdict.outcome !== outcome) return false;
    if (id) return names.length > 0;
    if (judged && !awaitsVerdict(verdict)) return false;
    return outcome !== undefined || (all || sample ? !hasFailed(verdict) : awaitsVerdict(verdict));
  };
  function* chosen(): Generator<TrialRecord & Placed> {
    for (const trial of run.trials()) if (isChosen(trial)) yield trial;
  }
  let size = 0;
  for (const _ of chosen()) size += 1;
  if (unseen.size > 0)
    throw new UsageError([...unseen].map((name) => ({ field: '--id', message: noSuchTrial(name, run) })));
  const wanted = Math.min(size, sample ?? size);
  return { size: wanted, trials: drawn(chosen(), wanted, size) };
}

/** A uniform sample of a stream whose length is known. */
function* drawn<Item>(items: Iterable<Item>, size: number, total: number): Generator<Item> {
  let [wanted, left] = [size, total];
  for (const item of items) {
    if (Math.random() * left-- >= wanted) continue;
    wanted -= 1;
    yield item;
  }
}
