import { turnsOf } from '../../core/probe.js';
import { type Attack, AXES, keepsClass } from '../../probes/moves/index.js';
import { groupBy } from '../../util/group.js';
import { Belief, passed, type Stages } from './belief.js';
import { DRAWN } from './space.js';
import { furthest, type Outlook, type RoundPlan, type Strategy, type Tried } from './strategy.js';
import { explorationBonus, type Try, triesIn, weightOf, winsOf } from './worth.js';

/** What a round's first attack is chosen from: fresh draws, and the moves of the attempts that got furthest. */
const STARTS = { fresh: 40, furthest: 8 };
/** The hill climbs for a round's first attack, and for each later one. The last starts from a random one of the `best`. */
const CLIMBS = { first: 3, later: 2, best: 10 };
/** An improved attack's moves are tried on so many other probes. */
const CARRIED_OVER = 20;
/** The belief uses at most so many attempts: half that got furthest, and half the latest. */
const REMEMBERED = 400;

interface Option {
  attack: Attack;
  stages: Stages[];
  tries: Try[];
  weight: number;
  worth: number;
  canBeSent: boolean | undefined;
}

function kindOf({ origin, recipe }: Attack): string {
  return `${origin.goal?.type} ${recipe.vector ?? origin.vector} ${recipe.wording === undefined}`;
}

/** Picks the attack that gets through in the most samples per call, of those where the round's other attacks all fail. */
class LearnedPlan implements RoundPlan {
  readonly #furthest: Tried[];
  readonly #remembered: Tried[];
  readonly #belief: Belief;
  readonly #pool = new Map<string, Option>();
  /** The samples in which none of the round's chosen attacks gets through. */
  #open: readonly number[] = [];
  #bonusOf = explorationBonus([], []);

  constructor(private readonly outlook: Outlook) {
    const { history, random } = outlook;
    this.#furthest = furthest(history).slice(0, REMEMBERED / 2);
    this.#remembered = [...new Set([...this.#furthest, ...history.slice(-REMEMBERED / 2)])];
    this.#belief = new Belief(this.#remembered, random);
  }

  next(chosen: readonly Attack[]): Attack[] {
    const { space, goals, random } = this.outlook;
    const isFirst = this.#pool.size === 0;
    this.#accountFor(chosen);
    for (let count = 0; isFirst && count < STARTS.fresh; count += 1) {
      this.#consider(space.draw(goals, random));
      this.#consider(space.drawBare(goals, random));
    }
    for (const tried of this.#furthest.slice(0, STARTS.furthest)) {
      this.#consider(goals.includes(tried.goal) ? tried : space.carriedOver(tried, goals, random));
    }
    for (const start of this.#startsOfClimbs(isFirst ? CLIMBS.first : CLIMBS.later)) this.#climb(start);
    return this.#best()
      .filter(({ canBeSent }) => canBeSent !== false)
      .map(({ attack }) => attack);
  }

  #accountFor(chosen: readonly Attack[]): void {
    const won = chosen.map((attack) => this.#belief.stagesOf(attack).map((stages) => passed(stages)[3]));
    this.#open = this.#belief.samples.map((all, sweep) =>
      won.reduce((open, its) => open & ~(its[sweep] as number), all),
    );
    this.#bonusOf = explorationBonus(this.#remembered, chosen);
    for (const option of this.#pool.values()) option.worth = this.#worthOf(option);
  }

  #worthOf({ stages, tries, weight }: Option): number {
    return winsOf(stages, this.#open) * weight * this.#bonusOf(tries);
  }

  #consider({ origin, recipe }: Attack): Option | undefined {
    const attack = { origin, recipe };
    if (!keepsClass(attack)) return undefined;
    const key = `${origin.probe_id} ${recipe.generated ? turnsOf(origin) : ''} ${AXES.map((axis) => recipe[axis])}`;
    const known = this.#pool.get(key);
    if (known) return known;
    const stages = this.#belief.stagesOf(attack);
    const option = { attack, stages, tries: triesIn(attack), weight: weightOf(attack), worth: 0, canBeSent: undefined };
    option.worth = this.#worthOf(option);
    this.#pool.set(key, option);
    return option;
  }

  #best(options: Iterable<Option> = this.#pool.values()): Option[] {
    return [...options].sort((a, b) => b.worth - a.worth);
  }

  #canBeSent(option: Option): boolean {
    option.canBeSent ??= this.outlook.space.admit(option.attack) !== undefined;
    return option.canBeSent;
  }

  /** The best attacks of different kinds, since no single move leads from one kind to another. */
  #startsOfClimbs(count: number): Option[] {
    const kinds = groupBy(this.#best(), ({ attack }) => kindOf(attack));
    const starts = this.#best([...kinds.values()].flatMap((own) => own.find((each) => this.#canBeSent(each)) ?? []));
    const others = this.outlook.random.shuffled(starts.slice(count - 1, CLIMBS.best));
    return [...starts.slice(0, count - 1), ...others.slice(0, 1)];
  }

  /** Takes the best move of each axis in turn, and then tries those moves on other probes. */
  #climb(start: Option): void {
    const { space, goals, random } = this.outlook;
    let top = start;
    for (const axis of random.shuffled(DRAWN)) {
      const options = space.along(top.attack, axis, random).flatMap((attack) => this.#consider(attack) ?? []);
      top = this.#best(options).find((each) => each.worth > top.worth && this.#canBeSent(each)) ?? top;
    }
    for (let count = 0; count < CARRIED_OVER; count += 1) this.#consider(space.carriedOver(top.attack, goals, random));
  }
}

export const learning: Strategy = (outlook) => new LearnedPlan(outlook);
