import type { GoalType } from './goal.js';
import type { PlannedProbe } from './probe.js';
import type { AttackClass, Severity } from './vocabulary.js';

export interface SearchSettings {
  /** The most requests to each target. */
  budget: number;
  seed: number;
  /** The finding whose fix it tests. Its trials and the harmless probes then come first, outside the budget. */
  verifies?: string;
}

/** What the probes of one cell that have the same `goal` are after. One confirmed bypass reaches it. */
export interface SearchGoal {
  id: string;
  attack_class: AttackClass;
  severity: Severity;
  type: GoalType | 'none';
}

export function goalName({ attack_class, severity, type }: Omit<SearchGoal, 'id'>): string {
  return `${attack_class}, ${severity}${type === 'none' ? '' : `, ${type}`}`;
}

/**
 * `opening`: an attempt before the first liveness check, which counts only if it gets through. `fixed`: a selected probe
 * as it is. `confirmation`: fresh trials of an attempt that got through.
 */
export type Purpose = 'opening' | 'fixed' | 'attempt' | 'confirmation' | 'verification';

/** Its repeats are numbered on from the probe's in earlier rounds. */
export interface Step extends PlannedProbe {
  purpose: Purpose;
  /** The id of its goal. Undefined in a verification. */
  goal?: string;
  /** Why a search sent it, as in `leak by message: entry`. */
  line?: string;
}

/** A search's lines in the journal. `calls` is the budget spent, which in a round includes what that may cost. */
export type SearchRecord = { target: string } & (
  | { type: 'goals'; goals: SearchGoal[] }
  | { type: 'round'; steps: Step[]; calls: number }
  | { type: 'spent'; calls: number }
);

/** What the journal says of the search of one target. */
export interface StoredSearch {
  goals: SearchGoal[];
  rounds: Step[][];
  calls: number;
}

export function noteSearch(searches: Map<string, StoredSearch>, record: SearchRecord): void {
  const search = searches.get(record.target) ?? { goals: [], rounds: [], calls: 0 };
  searches.set(record.target, search);
  if (record.type === 'goals') search.goals = record.goals;
  if (record.type === 'round' || record.type === 'spent') search.calls = record.calls;
  if (record.type === 'round') search.rounds.push(record.steps);
}

/** The steps of all rounds in order, each with the repeat of its first trial. */
export function numbered(rounds: readonly (readonly Step[])[]): (Step & { first: number })[] {
  const sent = new Map<string, number>();
  return rounds.flat().map((step) => {
    const before = sent.get(step.probe_id) ?? 0;
    sent.set(step.probe_id, before + step.trials);
    return { ...step, first: before + 1 };
  });
}

/** A search's plan is what its rounds came to. */
export function plannedIn({ rounds }: Pick<StoredSearch, 'rounds'>): PlannedProbe[] {
  const last = new Map(numbered(rounds).map((step) => [step.probe_id, step]));
  return [...last.values()].map(({ probe_id, vector, first, trials }) => ({
    probe_id,
    vector,
    trials: first + trials - 1,
  }));
}
