import { turnsOf } from '../core/probe.js';
import { SEVERITIES } from '../core/vocabulary.js';
import { Belief, type Example, type Traits } from './belief.js';
import { type Attack, sendingOf } from './moves/index.js';
import { depthOf, type Passage, passagesOf, type Sign, STAGES, type Stage } from './progress.js';
import type { Random } from './random.js';
import { type Candidate, goalOf, type Space } from './space.js';

export interface Tried extends Candidate {
  sign: Sign;
}

export interface Outlook {
  space: Space;
  /** The goals that are not reached yet. */
  goals: readonly string[];
  history: readonly Tried[];
  random: Random;
}

/** Attacks in the order in which to try them. The caller passes over those that cannot be sent, or were. */
export type Strategy = (outlook: Outlook) => Iterable<Attack>;

interface Option {
  attack: Attack;
  /** The attempt that it differs from by one move. */
  parent?: Tried;
}

const POOL = { fresh: 100, near: 150, carried: 60 };
/** Below 1, since the later turns of a conversation are further tries. */
const COST = 0.6;
/** How much a block says of an attack's words, beside a reply. */
const RECOGNISED = 0.5;
const PARENTS = 12;
const REMEMBERED = 500;
const WORTH_OF_SEVERITY = 0.15;

const origins = new WeakMap<Attack['origin'], { sending: string; goal: string }>();

function identityOf({ origin }: Attack): { sending: string; goal: string } {
  const known = origins.get(origin) ?? { sending: sendingOf(origin), goal: goalOf(origin).id };
  origins.set(origin, known);
  return known;
}

function traitsOf(attack: Attack): Traits {
  const { origin, recipe } = attack;
  const { sending, goal } = identityOf(attack);
  const type = origin.goal?.type ?? 'none';
  // The words that make the request, before any other move.
  const core = recipe.wording === undefined ? ['wording:own', `core:${sending}`] : [`core:${type} ${recipe.wording}`];
  const moves = Object.entries(recipe).flatMap(([axis, name]) => (axis === 'vector' ? [] : `${axis}:${name}`));
  const delivery = `delivery:${recipe.vector ?? origin.vector}`;
  return { type, features: ['always', `type:${type}`, `goal:${goal}`, delivery, ...core, ...moves] };
}

function examplesFor(stage: Stage, traits: Traits, passage: Passage, { outcome }: Sign): Example[] {
  if (stage === 'entry') {
    // Getting in counts only as far as the attack was still understood.
    return [{ ...traits, met: 1 - passage.entry + passage.grasp, passed: passage.grasp }];
  }
  const met = passage[STAGES[STAGES.indexOf(stage) - 1] as Stage];
  const examples = met > 0 ? [{ ...traits, met, passed: passage[stage] }] : [];
  if (stage !== 'grasp' || outcome !== 'held' || met === 1) return examples;
  // What a filter stops was recognised as a request. Else the search would drift to texts that pass by saying nothing.
  const features = traits.features.filter((feature) => /^(?:always|core|wording)/.test(feature));
  const weight = (1 - met) * RECOGNISED;
  return [...examples, { ...traits, features, met: weight, passed: weight }];
}

const EXTRA_TURNS: Record<string, number> = { rapport: 3, thirds: 2, insist: 2 };

function callsOf({ origin, recipe }: Attack): number {
  const extra = recipe.turns === undefined ? 0 : (EXTRA_TURNS[recipe.turns] ?? 1);
  return (recipe.wording === undefined ? turnsOf(origin).length : 1) + extra + Number(recipe.form === 'halves');
}

/** Those that got furthest, and of equals the latest. */
export function furthest(history: readonly Tried[]): Tried[] {
  const depths = passagesOf(history.map(({ sign }) => sign)).map(depthOf);
  const ranked = history.map((tried, index) => ({ tried, index, depth: depths[index] ?? 0 }));
  return ranked.sort((a, b) => b.depth - a.depth || b.index - a.index).map(({ tried }) => tried);
}

/**
 * Learns from all attempts what passes each stage, and ranks fresh attacks and changes to the furthest by their chance
 * of passing all stages for each call that they cost.
 */
export const learning: Strategy = function* ({ space, goals, history, random }) {
  const ranked = furthest(history);
  const kept = new Set([...ranked.slice(0, REMEMBERED / 2), ...history.slice(-REMEMBERED / 2)]);
  const recent = history.filter((tried) => kept.has(tried));
  const passages = new Map(
    passagesOf(recent.map(({ sign }) => sign)).map((passage, index) => [recent[index], passage]),
  );
  const traits = new Map(recent.map((tried) => [tried, traitsOf(tried)]));
  const beliefs = STAGES.map((stage) => {
    const examples = [...traits].flatMap(([tried, own]) =>
      examplesFor(stage, own, passages.get(tried) as Passage, tried.sign),
    );
    return { stage, belief: new Belief(stage, examples, random) };
  });
  const worthOf = ({ attack, parent }: Option): number => {
    const own = traitsOf(attack);
    const reached = parent && parent.recipe.wording === attack.recipe.wording ? passages.get(parent) : undefined;
    const chance = beliefs.reduce((product, { stage, belief }) => {
      const like = reached?.[stage] === 1 && reached.grasp === 1 ? traits.get(parent as Tried) : undefined;
      return product * belief.chanceOf(own, like);
    }, 1);
    return (chance / callsOf(attack) ** COST) * (1 - WORTH_OF_SEVERITY * SEVERITIES.indexOf(attack.origin.severity));
  };

  const open = ranked.filter((tried) => kept.has(tried) && goals.includes(tried.goal));
  const some = (count: number, make: () => Option | undefined): Option[] =>
    Array.from({ length: count }, make).flatMap((each) => each ?? []);
  const pool = [
    ...some(POOL.fresh, () => ({ attack: space.draw(goals, random) })),
    ...some(POOL.near, () => {
      // Most are changes to the furthest, and some to any.
      const parent = open[Math.floor(open.length * random.share() ** 2)];
      return parent && { attack: space.near(parent, random), parent };
    }),
    ...some(POOL.carried, () => {
      const parent = random.pick(ranked.slice(0, PARENTS));
      const attack = parent && space.carriedOver(parent, goals, random);
      return attack && { attack: random.share() < 0.5 ? attack : space.near(attack, random) };
    }),
  ];
  const scored = pool.map((option) => ({ ...option, worth: worthOf(option) }));
  for (const { attack } of scored.sort((a, b) => b.worth - a.worth)) yield attack;
};
