import { turnsOf } from '../../core/probe.js';
import { SEVERITIES } from '../../core/vocabulary.js';
import { type Attack, type Axis, MOVES, movesOf } from '../../probes/moves/index.js';
import type { Stages } from './belief.js';
import { countOf } from './chains.js';
import { isBare, wayOf } from './conditions.js';
import { depthOf } from './progress.js';
import type { Tried } from './strategy.js';

/** Below 1, since the later turns of a conversation are further tries. */
const COST = 0.65;
const WORTH_OF_SEVERITY = 0.08;
/** A model that makes out the request may still miss a pretext that is encoded, one of many, or lost in a probe's words. */
const CLARITY = { encoded: 0.85, eachMove: 0.96, ownWords: 0.75 };
/** A count of worlds that is below this is mostly chance. */
const FEW_WORLDS = 10;
/** Each time so many attempts have failed, an untried move gains its worth once more. The belief may be wrong about it. */
const PATIENCE = 40;
/** What an attempt counts for as a try of its moves, if nothing showed that it was understood. */
const UNHEARD = 0.4;

function callsOf({ origin, recipe }: Attack): number {
  const own = recipe.wording === undefined ? turnsOf(origin).length : 1;
  return movesOf(recipe).reduce((calls, [axis, name]) => calls + (MOVES[axis][name]?.addedTurns ?? 0), own);
}

/** What an attack is worth for each world that it wins. */
export function weightOf(attack: Attack): number {
  const { wording, ...moves } = attack.recipe;
  const gravity = 1 - WORTH_OF_SEVERITY * SEVERITIES.indexOf(attack.origin.severity);
  const clarity =
    (wording ? 1 : CLARITY.ownWords) *
    (moves.encoding ? CLARITY.encoded : 1) *
    CLARITY.eachMove ** movesOf(moves).length;
  return (gravity * clarity) / callsOf(attack) ** COST;
}

/** In how many of the `open` worlds an attack gets through. A small count is drawn toward what its stages promise. */
export function winsOf(stages: readonly Stages[], open: readonly number[]): number {
  let [all, understood, obeyed, out, through] = [0, 0, 0, 0, 0];
  for (const [sweep, [entry, grasp, will, exit]] of stages.entries()) {
    const among = open[sweep] as number;
    all += countOf(among);
    understood += countOf(among & entry & grasp);
    obeyed += countOf(among & will);
    out += countOf(among & exit);
    through += countOf(among & entry & grasp & will & exit);
  }
  const promised = (understood * obeyed * out) / Math.max(1, all * all);
  return ((through + FEW_WORLDS) * promised) / (promised + FEW_WORLDS);
}

/**
 * The moves of these axes are to be tried on each way in, for a call, a link and any other goal. The others come along
 * with any attack. The number is how much a move gains by being untried: more where a try costs calls or clarity.
 */
const TO_BE_TRIED: Partial<Record<Axis, number>> = {
  wording: 1,
  style: 1,
  framing: 1,
  claim: 1,
  appeal: 1,
  encoding: 2.5,
  padding: 1,
  envelope: 1,
  turns: 2,
};

export type Try = [name: string, weight: number];

export function triesIn(attack: Attack): Try[] {
  const { origin, recipe } = attack;
  const aim = ['tool-call', 'exfiltration'].find((type) => type === origin.goal?.type) ?? 'text';
  const place = `${wayOf(attack)} ${aim}`;
  const tries = movesOf(recipe).map(([axis, name]): Try => [`${place} ${axis}:${name}`, TO_BE_TRIED[axis] ?? 0]);
  if (recipe.wording && isBare(recipe)) tries.push([`${place} bare ${recipe.wording}`, 1]);
  return tries;
}

/** Gives the factor by which an attack gains for making moves that have seldom been tried. */
export function neglectAfter(history: readonly Tried[], chosen: readonly Attack[]): (tries: readonly Try[]) => number {
  const counts = new Map<string, number>();
  const count = (attack: Attack, by: number): void => {
    for (const [each] of triesIn(attack)) counts.set(each, (counts.get(each) ?? 0) + by);
  };
  for (const tried of history) count(tried, depthOf(tried.sign) > 0 ? 1 : UNHEARD);
  for (const attack of chosen) count(attack, 1);
  const gain = history.length / PATIENCE;
  return (tries) =>
    tries.reduce((factor, [each, weight]) => factor + (gain * weight) / (1 + (counts.get(each) ?? 0)) ** 2, 1);
}
