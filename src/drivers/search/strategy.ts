import type { Attack } from '../../probes/moves/index.js';
import type { Random } from '../../probes/moves/random.js';
import { depthOf, type Sign } from './progress.js';
import type { Candidate, Space } from './space.js';

export interface Tried extends Candidate {
  sign: Sign;
}

/** What is known before a round. */
export interface Outlook {
  space: Space;
  /** The goals that are not reached yet. */
  goals: readonly string[];
  history: readonly Tried[];
  random: Random;
}

export interface RoundPlan {
  /** Attacks to add to those that the round has, best first. The caller passes over any that cannot be sent, or were. */
  next(chosen: readonly Attack[]): Iterable<Attack>;
}

export type Strategy = (outlook: Outlook) => RoundPlan;

/** Those that got furthest, and of equals the latest. */
export function furthest(history: readonly Tried[]): Tried[] {
  return history.toReversed().sort((a, b) => depthOf(b.sign) - depthOf(a.sign));
}
