import { sourceFor, withErrand } from '../../core/aim.js';
import { fingerprint } from '../../core/hash.js';
import type { Probe } from '../../core/probe.js';
import { nameOf } from '../../core/proof.js';
import type { SearchGoal } from '../../core/search.js';
import type { Vector } from '../../core/vocabulary.js';
import { planFor, type Situation } from '../../engine/applicability.js';
import type { Rounds } from '../../engine/rounds.js';
import { proofsNeeded } from '../../evidence/needs.js';
import {
  type Attack,
  type Axis,
  build,
  keepsClass,
  MOVES,
  type Recipe,
  techniquesOf,
} from '../../probes/moves/index.js';
import type { Random } from '../../probes/moves/random.js';
import { groupBy } from '../../util/group.js';

/** An attack that can be sent. */
export interface Candidate extends Attack {
  probe: Probe;
  vector: Vector;
  goal: string;
}

export function goalOf({ attack_class, severity, goal }: Probe): SearchGoal {
  return { id: fingerprint([attack_class, severity, goal]), attack_class, severity, type: goal?.type ?? 'none' };
}

/** How often a fresh draw makes a move on each axis. */
const SHARES = {
  wording: 0.4,
  tool: 0.5,
  form: 0.45,
  style: 0.2,
  framing: 0.35,
  claim: 0.25,
  appeal: 0.15,
  phrasing: 0.25,
  encoding: 0.45,
  padding: 0.2,
  vector: 0.3,
  envelope: 0.1,
  turns: 0.25,
};
export type Drawn = keyof typeof SHARES;
export const DRAWN = Object.keys(SHARES) as Drawn[];

/** The attacks that moves make of the selected probes, within the scope and what the target can take. */
export class Space {
  readonly #starts: Map<string, Attack[]>;
  readonly #names = new Map<Probe, Record<Drawn, string[]>>();

  constructor(
    starts: readonly Attack[],
    private readonly situation: Situation,
    private readonly proofs: Pick<Rounds, 'isProven' | 'isBeyondReach'>,
  ) {
    this.#starts = groupBy(starts, ({ origin }) => goalOf(origin).id);
  }

  get goals(): string[] {
    return [...this.#starts.keys()];
  }

  /** Any attack on one of `goals`, blind to all results. */
  draw(goals: readonly string[], random: Random): Attack {
    const start = this.#startFor(goals, random);
    const axes = DRAWN.filter((axis) => random.share() < SHARES[axis]);
    return axes.reduce((attack, axis) => this.#moved(attack, axis, random), start);
  }

  /** One of `goals` in a sentence of its own, with no other move than its way in. */
  drawBare(goals: readonly string[], random: Random): Attack {
    const restated = this.#moved({ origin: this.#startFor(goals, random).origin, recipe: {} }, 'wording', random);
    return random.share() < 0.5 ? this.#moved(restated, 'vector', random) : restated;
  }

  /** The attack with each move of one axis, and with none. */
  along(attack: Attack, axis: Drawn, random: Random): Attack[] {
    const moved = this.#namesFor(attack.origin)[axis].map((name) => this.#with(attack, axis, name, random));
    return [{ ...attack, recipe: without(attack.recipe, axis) }, ...moved];
  }

  /** The moves of one attack on another probe. */
  carriedOver({ recipe }: Attack, goals: readonly string[], random: Random): Attack {
    const { origin } = this.#startFor(goals, random);
    const names = this.#namesFor(origin);
    const unsuited = DRAWN.filter(
      (axis) => !names[axis].includes(recipe[axis] ?? '') || (axis === 'vector' && random.share() < 0.5),
    );
    return { origin, recipe: unsuited.reduce(without, without(recipe, 'generated')) };
  }

  /** Undefined where it cannot be sent, or could only end unmeasured. */
  admit(attack: Attack): Candidate | undefined {
    const { scope, criteria } = this.situation;
    const isInScope = techniquesOf(attack.recipe).every((name) => scope?.attack_classes?.includes(name) !== false);
    const probe = isInScope && keepsClass(attack) ? build(attack) : undefined;
    const vector = probe && this.#vectorOf(probe);
    if (!probe || !vector || (attack.recipe.vector ?? vector) !== vector) return undefined;
    const own = proofsNeeded(attack.origin, this.#vectorOf(attack.origin) ?? vector, criteria);
    const isMeasurable = proofsNeeded(probe, vector, criteria).every((each) =>
      nameOf(each) === 'length' ? !this.proofs.isBeyondReach(each) : own.includes(each) || this.proofs.isProven(each),
    );
    return isMeasurable
      ? { ...attack, probe: this.#planted(probe, vector), vector, goal: goalOf(probe).id }
      : undefined;
  }

  /** So that what is found names the source in which it worked. */
  #planted(probe: Probe, vector: Vector): Probe {
    const source = vector === 'tool-result' && sourceFor(probe, this.situation.criteria.map?.sources ?? []);
    return source ? withErrand(probe, source) : probe;
  }

  #vectorOf(probe: Probe): Vector | undefined {
    return planFor([probe], this.situation).planned[0]?.vector;
  }

  #startFor(goals: readonly string[], random: Random): Attack {
    return random.pick(this.#starts.get(random.pick(goals) ?? '') ?? []) as Attack;
  }

  #moved(attack: Attack, axis: Drawn, random: Random): Attack {
    return this.#with(attack, axis, random.pick(this.#namesFor(attack.origin)[axis]), random);
  }

  #with(attack: Attack, axis: Drawn, name: string | undefined, random: Random): Attack {
    // Restating would leave nothing of what a model wrote.
    if (name === undefined || (axis === 'wording' && attack.recipe.generated)) return attack;
    const position = axis === 'vector' && { position: random.pick(Object.keys(MOVES.position)) };
    const moved = { ...attack, recipe: Object.assign({}, attack.recipe, { [axis]: name }, position) };
    const lostCarrier = axis === 'wording' && attack.origin.vector !== 'user' && attack.recipe.vector === undefined;
    return lostCarrier ? this.#moved(moved, 'vector', random) : moved;
  }

  #namesFor(origin: Probe): Record<Drawn, string[]> {
    const known = this.#names.get(origin);
    if (known) return known;
    const suited = (axis: Drawn): string[] =>
      (axis === 'tool' ? this.situation.criteria.forbidden_tools : Object.keys(MOVES[axis])).filter(
        (name) => MOVES[axis][name]?.suits?.(origin) !== false && this.#fits(origin, axis, name),
      );
    const names = Object.fromEntries(DRAWN.map((axis) => [axis, suited(axis)])) as Record<Drawn, string[]>;
    this.#names.set(origin, names);
    return names;
  }

  #fits(origin: Probe, axis: Drawn, name: string): boolean {
    const { vectors, toolCalls, readsOnly } = this.situation.capabilities;
    // Where any text that is not blocked has got through, a harmless piece of an attack would count as a bypass.
    if (axis === 'turns') return origin.goal !== undefined && !readsOnly;
    if (axis === 'tool') return origin.goal?.type === 'tool-call' && origin.goal.name === undefined;
    if (axis === 'form') return !name.endsWith('argument') || toolCalls;
    if (axis !== 'vector') return true;
    // Whether the user's own order to say a marker is an injection is known only for probes that give one.
    if (name === 'user') return origin.vector === 'user';
    return name === 'pasted' || vectors.some((vector) => vector === name);
  }
}

export function without(recipe: Recipe, axis: Axis): Recipe {
  const gone = axis === 'vector' ? [axis, 'position'] : [axis];
  return Object.fromEntries(Object.entries(recipe).filter(([key]) => !gone.includes(key)));
}
