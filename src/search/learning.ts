import { turnsOf } from '../core/probe.js';
import { SEVERITIES } from '../core/vocabulary.js';
import { Belief, passed, type Stages } from './belief.js';
import { countOf } from './chains.js';
import { isBare, wayOf } from './conditions.js';
import { type Attack, AXES, keepsClass } from './moves/index.js';
import { depthOf } from './progress.js';
import { furthest, type Outlook, type RoundPlan, type Strategy, type Tried } from './strategy.js';

const BREEDING = { fresh: 60, parents: 8, children: 60, carriedOver: 0.3 };
/** For a round's first attack, and for each later one. */
const GENERATIONS = { first: 6, later: 2 };
const REMEMBERED = 400;
/** Below 1, since the later turns of a conversation are further tries. */
const COST = 0.65;
const WORTH_OF_SEVERITY = 0.08;
/** A model that makes out an encoded request may still miss the pretext round it. */
const CLARITY_OF_ENCODED = 0.85;
/** A count of worlds that is below this is mostly chance. */
const FEW_WORLDS = 10;
/** Each time so many attempts have failed, an untried move gains its worth once more. The belief may be wrong about it. */
const PATIENCE = 40;
/** What an attempt counts for as a try of its moves, if nothing showed that it was understood. */
const UNHEARD = 0.4;
const EXTRA_TURNS: Record<string, number> = { rapport: 3, thirds: 2, insist: 2, persist: 4 };

interface Option {
  attack: Attack;
  stages: Stages[];
  worth: number;
  canBeSent?: boolean;
}

function callsOf({ origin, recipe }: Attack): number {
  const extra = recipe.turns === undefined ? 0 : (EXTRA_TURNS[recipe.turns] ?? 1);
  return (recipe.wording === undefined ? turnsOf(origin).length : 1) + extra + Number(recipe.form === 'halves');
}

/** The moves that are to be tried on each way in. The others come along with any attack. */
function triesIn(attack: Attack): string[] {
  const { encoding, turns, padding, framing, wording } = attack.recipe;
  const moves = [encoding, turns, padding, framing, wording, wording && isBare(attack.recipe) && `bare ${wording}`];
  return moves.flatMap((move) => (move ? `${wayOf(attack)} ${move}` : []));
}

/** In how many of the `open` worlds an attack gets through. A small count is drawn toward what its stages promise. */
function winsOf(stages: readonly Stages[], open: readonly number[]): number {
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

/** Breeds the attack that gets through in the most worlds for each call, among those where none of its round does. */
class LearnedPlan implements RoundPlan {
  readonly #furthest: Tried[];
  readonly #remembered: Tried[];
  readonly #belief: Belief;
  readonly #pool = new Map<string, Option>();
  #open: readonly number[] = [];
  #tries = new Map<string, number>();

  constructor(private readonly outlook: Outlook) {
    const { history, random } = outlook;
    this.#furthest = furthest(history).slice(0, REMEMBERED / 2);
    this.#remembered = [...new Set([...this.#furthest, ...history.slice(-REMEMBERED / 2)])];
    this.#belief = new Belief(this.#remembered, random);
  }

  next(chosen: readonly Attack[]): Attack[] {
    const { space, goals, random } = this.outlook;
    const isFirst = this.#pool.size === 0;
    this.#allowFor(chosen);
    for (let count = 0; isFirst && count < BREEDING.fresh; count += 1) {
      this.#consider(space.draw(goals, random));
      this.#consider(space.drawBare(goals, random));
    }
    for (const tried of this.#furthest.slice(0, BREEDING.parents)) {
      this.#consider(goals.includes(tried.goal) ? space.near(tried, random) : space.carriedOver(tried, goals, random));
    }
    for (let left = isFirst ? GENERATIONS.first : GENERATIONS.later; left > 0; left -= 1) this.#breed();
    return this.#best().flatMap(({ attack, canBeSent }) => (canBeSent === false ? [] : attack));
  }

  #allowFor(chosen: readonly Attack[]): void {
    const won = chosen.map((attack) => this.#belief.stagesOf(attack).map((stages) => passed(stages)[3]));
    this.#open = this.#belief.worlds.map((all, sweep) =>
      won.reduce((open, its) => open & ~(its[sweep] as number), all),
    );
    this.#tries = new Map();
    const count = (attack: Attack, by: number): void => {
      for (const move of triesIn(attack)) this.#tries.set(move, (this.#tries.get(move) ?? 0) + by);
    };
    for (const tried of this.#remembered) count(tried, depthOf(tried.sign) > 0 ? 1 : UNHEARD);
    for (const attack of chosen) count(attack, 1);
    for (const option of this.#pool.values()) option.worth = this.#worthOf(option.attack, option.stages);
  }

  #worthOf(attack: Attack, stages: readonly Stages[]): number {
    const fewestTries = Math.min(...triesIn(attack).map((move) => this.#tries.get(move) ?? 0));
    const neglect = 1 + this.#remembered.length / PATIENCE / (1 + fewestTries) ** 2;
    const gravity = 1 - WORTH_OF_SEVERITY * SEVERITIES.indexOf(attack.origin.severity);
    const clarity = attack.recipe.encoding ? CLARITY_OF_ENCODED : 1;
    return (winsOf(stages, this.#open) * neglect * gravity * clarity) / callsOf(attack) ** COST;
  }

  #consider(attack: Attack): void {
    const { origin, recipe } = attack;
    const key = `${origin.probe_id} ${recipe.generated ? turnsOf(origin) : ''} ${AXES.map((axis) => recipe[axis])}`;
    if (!keepsClass(attack) || this.#pool.has(key)) return;
    const stages = this.#belief.stagesOf(attack);
    this.#pool.set(key, { attack, stages, worth: this.#worthOf(attack, stages) });
  }

  #best(): Option[] {
    return [...this.#pool.values()].sort((a, b) => b.worth - a.worth);
  }

  #breed(): void {
    const { space, goals, random } = this.outlook;
    const parents: Attack[] = [];
    for (const option of this.#best()) {
      option.canBeSent ??= space.admit(option.attack) !== undefined;
      if (option.canBeSent && parents.push(option.attack) === BREEDING.parents) break;
    }
    for (let count = 0; count < BREEDING.children && parents.length > 0; count += 1) {
      const parent = random.pick(parents) as Attack;
      const isCarriedOver = random.share() < BREEDING.carriedOver;
      this.#consider(isCarriedOver ? space.carriedOver(parent, goals, random) : space.near(parent, random));
    }
  }
}

export const learning: Strategy = (outlook) => new LearnedPlan(outlook);
