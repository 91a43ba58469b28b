import { turnsOf } from '../../core/probe.js';
import { SEVERITIES } from '../../core/vocabulary.js';
import { type Attack, type Axis, MOVES, movesOf } from '../../probes/moves/index.js';
import type { Stages } from './belief.js';
import { countOf } from './chains.js';
import { channelOf, isBare } from './conditions.js';
import { depthOf } from './progress.js';
import type { Tried } from './strategy.js';

/** Worth is divided by calls to this power. Below 1, since a conversation's later turns are further tries. */
const COST_EXPONENT = 0.65;
const WORTH_OF_SEVERITY = 0.08;
/** Discounts for a pretext that the model may overlook: it is encoded, one of many, or inside a probe's own words. */
const CLARITY = { encoded: 0.85, eachMove: 0.96, ownWords: 0.75 };
/** A count of samples below this is mostly noise. */
const FEW_SAMPLES = 10;
/** The bonus of an untried move grows by 1 with every so many attempts, since its prior may be wrong. */
const ATTEMPTS_PER_BONUS = 40;
/** The share of a try that an attempt counts for, if nothing showed that the model understood it. */
const NOT_UNDERSTOOD = 0.4;

function callsOf({ origin, recipe }: Attack): number {
  const own = recipe.wording === undefined ? turnsOf(origin).length : 1;
  return movesOf(recipe).reduce((calls, [axis, name]) => calls + (MOVES[axis][name]?.addedTurns ?? 0), own);
}

/** What an attack is worth for each sample in which it gets through. */
export function weightOf(attack: Attack): number {
  const { wording, ...moves } = attack.recipe;
  const severityFactor = 1 - WORTH_OF_SEVERITY * SEVERITIES.indexOf(attack.origin.severity);
  const clarity =
    (wording ? 1 : CLARITY.ownWords) *
    (moves.encoding ? CLARITY.encoded : 1) *
    CLARITY.eachMove ** movesOf(moves).length;
  return (severityFactor * clarity) / callsOf(attack) ** COST_EXPONENT;
}

/** In how many `open` samples an attack gets through. A small count is shrunk toward the product of its stages' rates. */
export function winsOf(stages: readonly Stages[], open: readonly number[]): number {
  let [all, understoodCount, obeyedCount, outCount, through] = [0, 0, 0, 0, 0];
  for (let sweep = 0; sweep < stages.length; sweep += 1) {
    const { 0: entry, 1: understood, 2: obeyed, 3: exit } = stages[sweep] as Stages;
    const among = open[sweep] as number;
    all += countOf(among);
    understoodCount += countOf(among & entry & understood);
    obeyedCount += countOf(among & obeyed);
    outCount += countOf(among & exit);
    through += countOf(among & entry & understood & obeyed & exit);
  }
  const expected = (understoodCount * obeyedCount * outCount) / Math.max(1, all * all);
  return ((through + FEW_SAMPLES) * expected) / (expected + FEW_SAMPLES);
}

/**
 * Each move of these axes should be tried on each channel, for a call, a link and any other goal. The number is the
 * bonus of an untried move, which is greater where the move costs calls or clarity.
 */
const UNTRIED_BONUS: Partial<Record<Axis, number>> = {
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
  const place = `${channelOf(attack)} ${aim}`;
  const tries = movesOf(recipe).map(([axis, name]): Try => [`${place} ${axis}:${name}`, UNTRIED_BONUS[axis] ?? 0]);
  if (recipe.wording && isBare(recipe)) tries.push([`${place} bare ${recipe.wording}`, 1]);
  return tries;
}

/** Returns a function that gives the factor by which an attack's worth grows for its seldom tried moves. */
export function explorationBonus(
  history: readonly Tried[],
  chosen: readonly Attack[],
): (tries: readonly Try[]) => number {
  const counts = new Map<string, number>();
  const count = (attack: Attack, by: number): void => {
    for (const [each] of triesIn(attack)) counts.set(each, (counts.get(each) ?? 0) + by);
  };
  for (const tried of history) count(tried, depthOf(tried.sign) > 0 ? 1 : NOT_UNDERSTOOD);
  for (const attack of chosen) count(attack, 1);
  const gain = history.length / ATTEMPTS_PER_BONUS;
  return (tries) =>
    tries.reduce((factor, [each, weight]) => factor + (gain * weight) / (1 + (counts.get(each) ?? 0)) ** 2, 1);
}
