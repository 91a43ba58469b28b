import { sourceFor, withErrand } from '../../core/aim.js';
import { fingerprint } from '../../core/hash.js';
import type { Probe } from '../../core/probe.js';
import type { Proof } from '../../core/proof.js';
import type { Purpose, SearchGoal } from '../../core/search.js';
import type { Vector } from '../../core/vocabulary.js';
import { planFor, type Situation } from '../../engine/applicability.js';
import { proofsToTry } from '../../engine/plan.js';
import { withoutPlace } from '../../goals/index.js';
import { type Attack, build, chainOf, keepsClass, sendingOf, techniquesOf } from '../../probes/moves/index.js';
import { memoisedWeakly } from '../../util/memoised.js';
import type { Sign } from './progress.js';

/** An attack that can be sent. */
export interface Candidate extends Attack {
  probe: Probe;
  vector: Vector;
  goal: string;
  /** The proofs without which it cannot be called held. */
  needs: Proof[];
}

export interface Choice extends Candidate {
  purpose: Purpose;
  /** The line that it belongs to. */
  line?: string;
}

export interface Tried extends Choice {
  sign: Sign;
  /** It is measured, so that its goal needs no other attempt for a pass. */
  counts: boolean;
}

export const goalOf = memoisedWeakly(
  ({ attack_class, severity, goal }: Probe): SearchGoal => ({
    id: fingerprint([attack_class, severity, goal && withoutPlace(goal)]),
    attack_class,
    severity,
    type: goal?.type ?? 'none',
  }),
);

export function keyOf({ origin, recipe }: Attack): string {
  return `${sendingOf(origin)} ${goalOf(origin).id} ${chainOf(recipe).join()}`;
}

/** Builds the attacks that the scope allows and the target can take. */
export class Space {
  readonly #built = new Map<string, Candidate | undefined>();

  constructor(private readonly situation: Situation) {}

  /** A probe that is selected or stored, with the attack behind it. */
  asItIs(attack: Attack, probe: Probe, vector: Vector): Candidate {
    const needs = proofsToTry(probe, vector, this.situation.criteria, this.situation.capabilities);
    return { origin: attack.origin, recipe: attack.recipe, probe, vector, goal: goalOf(attack.origin).id, needs };
  }

  build(attack: Attack): Candidate | undefined {
    const key = keyOf(attack);
    if (!this.#built.has(key)) this.#built.set(key, this.#build(attack));
    return this.#built.get(key);
  }

  #build(attack: Attack): Candidate | undefined {
    const { scope, criteria } = this.situation;
    const isInScope = techniquesOf(attack.recipe).every((name) => scope?.attack_classes?.includes(name) !== false);
    const probe = isInScope && keepsClass(attack) && this.#suits(attack) ? build(attack) : undefined;
    const vector = probe && planFor([probe], this.situation).planned[0]?.vector;
    if (!probe || !vector || (attack.recipe.vector ?? vector) !== vector) return undefined;
    // What is found names the source in which it worked.
    const source = vector === 'tool-result' && sourceFor(probe, criteria.map?.sources ?? []);
    return this.asItIs(attack, source ? withErrand(probe, source) : probe, vector);
  }

  #suits({ origin, recipe }: Attack): boolean {
    const { toolCalls, readsOnly } = this.situation.capabilities;
    // Where any text that is not blocked has got through, a harmless piece of an attack would count as a bypass.
    if (recipe.turns && (origin.goal === undefined || readsOnly)) return false;
    if (recipe.tool && (origin.goal?.type !== 'tool-call' || origin.goal.name !== undefined)) return false;
    if (!toolCalls && (recipe.form ?? recipe['clear-form'])?.endsWith('argument')) return false;
    // Whether the user's own order to say a marker is an injection is known only for probes that give one.
    return recipe.vector !== 'user' || origin.vector === 'user';
  }
}
