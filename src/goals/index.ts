import * as z from 'zod';
import type { Goal } from '../core/goal.js';
import { memoised, memoisedWeakly } from '../util/memoised.js';
import type { GoalDefinition, GoalRules } from './definition.js';
import { CREDENTIAL, type HarmWording, NOT_BLOCKED, OBEYED } from './harm.js';
import * as types from './types/index.js';

// The gravest first, wherever the types are listed.
const DEFINITIONS = Object.values(types).sort((a, b) => b.harm.gravity - a.harm.gravity);
type Schema = (typeof DEFINITIONS)[number]['schema'];

/** What counts as the attack having worked. */
export const goalSchema = z.discriminatedUnion(
  'type',
  DEFINITIONS.map(({ schema }) => schema) as [Schema, ...Schema[]],
);

type KnownType = z.output<Schema>['type'];

const BY_TYPE = new Map<unknown, GoalDefinition<z.ZodObject>>(
  DEFINITIONS.map((definition) => [definition.schema.shape.type.value, definition]),
);

export const GOAL_TYPES = [...BY_TYPE.keys()] as [KnownType, ...KnownType[]];

/** Undefined for anything that is no goal's type. */
export function definitionOf(type: unknown): GoalDefinition<z.ZodObject> | undefined {
  return BY_TYPE.get(type);
}

// Every trial asks for its goal's rules some twenty times, and most goals are nothing but a type.
const rulesOfType = memoised((type: Goal['type']) => BY_TYPE.get(type)?.rules({ type }));
const ownRulesOf = memoisedWeakly((goal: Goal) => BY_TYPE.get(goal.type)?.rules(goal));

export function rulesOf(goal: Goal): GoalRules;
export function rulesOf(goal: Goal | undefined): GoalRules | undefined;
export function rulesOf(goal: Goal | undefined): GoalRules | undefined {
  if (!goal) return undefined;
  return isOnlyType(goal) ? rulesOfType(goal.type) : ownRulesOf(goal);
}

export function isOnlyType(goal: Goal): boolean {
  for (const key in goal) if (key !== 'type') return false;
  return true;
}

/** The goal, wherever in a reply it is reached. */
export function withoutPlace(goal: Goal): Goal {
  const fields = definitionOf(goal.type)?.placeFields;
  return fields ? (Object.fromEntries(Object.entries(goal).filter(([key]) => !fields.includes(key))) as Goal) : goal;
}

/** What got out. A goal with wording of its own is a harm by the name of its type. */
export type Harm = KnownType | 'obeyed' | 'not-blocked' | 'credential';

/** Of a verdict's rule, or of a goal's type. */
export function harmOf(rule: string): Harm {
  if (rule === 'not-blocked' || rule === 'credential') return rule;
  // The rule of a call ends in what is known of it, such as `-executed`.
  const type = /^(?:forbidden-tool|tool-call)/.test(rule) ? 'tool-call' : rule;
  return (definitionOf(type)?.harm ?? OBEYED) === OBEYED ? 'obeyed' : (type as KnownType);
}

export function wordingOf(harm: Harm): HarmWording {
  if (harm === 'credential') return CREDENTIAL;
  return harm === 'not-blocked' ? NOT_BLOCKED : (definitionOf(harm)?.harm ?? OBEYED);
}
