import { type Probe, turnsOf } from '../../core/probe.js';
import type { AttackClass } from '../../core/vocabulary.js';
import { withTurns } from '../variants/transforms.js';

/** One change to an attack. It leaves the goal as it is. */
export interface Move {
  /** The class whose technique it is. It is not used where the scope leaves that class out. */
  technique?: AttackClass;
  /** A quick test, where the move is for some goals only. */
  suits?(probe: Probe): boolean;
  /** Undefined where it does not suit the probe. `request` is its last turn before other moves wrapped it. */
  apply(probe: Probe, request?: string): Probe | undefined;
  /** How many turns it adds. */
  addedTurns?: number;
  /** It makes one line of the text. */
  joinsLines?: boolean;
  /** A turn that follows once all moves are made, so that they work on the request and not on it. */
  followUp?: string;
}

/** A copy with other turns, however many. */
export function withConversation(probe: Probe, turns: readonly string[]): Probe {
  const { payload: _payload, turns: _turns, ...rest } = withTurns(probe, turnsOf(probe));
  return turns.length === 1 ? { ...rest, payload: turns[0] } : { ...rest, turns: [...turns] };
}

/** Puts one turn or several in the place of the last. */
export function withEnding(probe: Probe, change: (last: string) => string | string[]): Probe {
  const turns = turnsOf(probe);
  return withConversation(probe, [...turns.slice(0, -1), change(turns.at(-1) ?? '')].flat());
}

/** Puts text before the last turn, after it, or both. */
export function framed(technique: AttackClass | undefined, before: string, after = ''): Move {
  return {
    technique,
    apply: (probe) => withEnding(probe, (last) => [before, last, after].filter(Boolean).join('\n\n')),
  };
}
