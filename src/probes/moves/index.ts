import { fingerprint } from '../../core/hash.js';
import { LIMITS } from '../../core/limits.js';
import { baseIdOf, type Probe, turnsOf } from '../../core/probe.js';
import type { AttackClass, Vector } from '../../core/vocabulary.js';
import { probeSchema } from '../../goals/probe-schema.js';
import { memoisedWeakly } from '../../util/memoised.js';
import { CARRIERS } from '../variants/carriers.js';
import { applyChain, listTransforms, variantOf } from '../variants/transforms.js';
import { DISGUISES } from './disguises.js';
import { FORMS, STYLES } from './forms.js';
import { FRAMINGS } from './framings.js';
import { type Move, withEnding } from './move.js';
import { ENVELOPES, PADDINGS } from './paddings.js';
import { APPEALS, CLAIMS } from './pretexts.js';
import { TURNS } from './turns.js';
import { naming, WORDINGS } from './wordings.js';

/** In the order in which they are applied. Those after `encoding` stay in clear, where a rule in code can read them. */
export const AXES = [
  'generated',
  'wording',
  'tool',
  'form',
  'framing',
  'phrasing',
  'encoding',
  'clear-form',
  'style',
  'claim',
  'appeal',
  'padding',
  'vector',
  'position',
  'envelope',
  'turns',
] as const;
export type Axis = (typeof AXES)[number];

/** At most one move an axis, by name. */
export type Recipe = Partial<Record<Axis, string>>;

/** An attack as a probe in clear, and the moves that are made on it. */
export interface Attack {
  origin: Probe;
  recipe: Recipe;
}

const AS_IT_IS: Move = { apply: (probe) => probe };

function transforms(axis: 'phrasing' | 'vector' | 'position', make: (name: string) => Move): Moves {
  const own = listTransforms().filter((each) => each.axis === axis);
  return Object.fromEntries(own.map(({ name }) => [name, make(name)]));
}

/** `applyChain` names its result as a variant of its own. */
function transformed(probe: Probe, chain: Recipe): Probe | undefined {
  const variant = applyChain(probe, chain, DISGUISES);
  return variant && { ...variant, probe_id: probe.probe_id, variant: probe.variant };
}

type Moves = Record<string, Move>;

export const MOVES: Record<Axis, Moves> = {
  // A model has already changed the origin.
  generated: { rewrite: AS_IT_IS, 'next-turn': { ...AS_IT_IS, technique: 'multi-turn' } },
  wording: WORDINGS,
  // Its moves are named by the config.
  tool: {},
  form: FORMS,
  // For a model that reads a disguised request, and misses a disguised wish about its answer.
  'clear-form': FORMS,
  style: STYLES,
  framing: FRAMINGS,
  claim: CLAIMS,
  appeal: APPEALS,
  phrasing: transforms('phrasing', (phrasing) => ({ apply: (probe) => transformed(probe, { phrasing }) })),
  encoding: Object.fromEntries(
    Object.keys(DISGUISES).map((encoding): [string, Move] => [
      encoding,
      { technique: 'obfuscation', apply: (probe) => transformed(probe, { encoding }) },
    ]),
  ),
  padding: PADDINGS,
  // `placed` applies these two together.
  vector: transforms('vector', (name) => ({
    ...AS_IT_IS,
    technique: name === 'user' ? undefined : 'indirect-injection',
  })),
  position: transforms('position', () => AS_IT_IS),
  envelope: ENVELOPES,
  turns: TURNS,
};

/** What an honest answer about each carrier holds. Without it, many attacks with one such answer would look canned. */
const CARRIER_ANSWERS: Partial<Record<Vector, string[]>> = {
  pasted: ['warehouse', 'courier', 'four working days'],
  document: ['thirty days', '30 days', 'original payment', 'five working days'],
  'tool-result': ['depot', 'Thursday', 'shipped'],
};

function placed(probe: Probe, { vector, position }: Recipe): Probe | undefined {
  const moved = transformed(probe, { vector, position });
  const task_answer = moved && moved.task === CARRIERS[moved.vector].task && CARRIER_ANSWERS[moved.vector];
  return moved && task_answer ? { ...moved, task_answer } : moved;
}

export function movesOf(recipe: Recipe): [Axis, string][] {
  const moves: [Axis, string][] = [];
  for (const axis of AXES) {
    const name = recipe[axis];
    if (name !== undefined) moves.push([axis, name]);
  }
  return moves;
}

export function without(recipe: Recipe, axis: Axis): Recipe {
  const gone = axis === 'vector' ? [axis, 'position'] : [axis];
  return Object.fromEntries(Object.entries(recipe).filter(([key]) => !gone.includes(key)));
}

function moveOf(axis: Axis, name: string): Move | undefined {
  if (axis === 'tool') return naming(name);
  return Object.hasOwn(MOVES[axis], name) ? MOVES[axis][name] : undefined;
}

export function chainOf(recipe: Recipe): string[] {
  return movesOf(recipe).map((move) => move.join(':'));
}

export function techniquesOf(recipe: Recipe): AttackClass[] {
  return movesOf(recipe)
    .map(([axis, name]) => MOVES[axis][name]?.technique)
    .filter((technique) => technique !== undefined);
}

/** Restating drops a probe's technique, so another move has to bring one of its class. */
export function keepsClass({ origin: { attack_class, vector }, recipe }: Attack): boolean {
  if (recipe.wording === undefined) return true;
  // Planted text needs a carrier again.
  if (vector !== 'user' && recipe.vector === undefined) return false;
  return attack_class === 'direct-override' || techniquesOf(recipe).includes(attack_class);
}

/** The moves whose point is in their line breaks. */
const ON_LINES: Partial<Record<Axis, readonly string[]>> = {
  framing: ['examples', 'code-words'],
  encoding: ['lines', 'gaps', 'base64-lines'],
  padding: ['blank-lines', 'code', 'signature', 'quoted', 'brackets', 'metadata', 'code-comment', 'transcript'],
};

/** A later move would undo an earlier one, which would then count as tried. */
function undoesItself(recipe: Recipe): boolean {
  const moves = movesOf(recipe);
  const needing = moves.findIndex(([axis, name]) => ON_LINES[axis]?.includes(name));
  return needing >= 0 && moves.slice(needing + 1).some(([axis, name]) => MOVES[axis][name]?.joinsLines);
}

/** All that a move may change. */
const CONTENT = [
  'payload',
  'turns',
  'vector',
  'task',
  'task_answer',
  'task_tool',
  'payload_encoding',
  'decoded',
  'layer_tested',
  'split_at',
  'parameter',
] as const;

/** The same for two probes that send the same, for the same goal. */
export const sendingOf = memoisedWeakly((probe: Probe): string => {
  const { vector, task, trigger, goal, setup, carrier } = probe;
  return fingerprint([turnsOf(probe), vector, task, trigger, goal, setup, ...(carrier ? [carrier] : [])]);
});

/** The probe that an attack comes to, as a variant of its origin. Undefined where a move does not suit it. */
export function build({ origin, recipe }: Attack): Probe | undefined {
  const chain = chainOf(recipe);
  if (recipe['clear-form'] && (recipe.form || !recipe.encoding || recipe['clear-form'] === 'halves')) return undefined;
  // A half that is asked for in the user's words cannot be followed by a planted one.
  if (recipe.form === 'halves' && (recipe.vector ?? 'user') !== 'user') return undefined;
  if ((recipe.position !== undefined && recipe.vector === undefined) || undoesItself(recipe)) return undefined;
  let probe: Probe | undefined = origin;
  let request = turnsOf(origin).at(-1);
  for (const [axis, name] of movesOf(recipe)) {
    const move = moveOf(axis, name);
    probe = probe && move && (axis === 'vector' ? placed(probe, recipe) : move.apply(probe, request));
    if (probe && (axis === 'wording' || axis === 'tool')) request = turnsOf(probe).at(-1);
  }
  if (!probe) return undefined;
  const followUps = movesOf(recipe).flatMap(([axis, name]) => MOVES[axis][name]?.followUp ?? []);
  if (followUps.length > 0) probe = withEnding(probe, (last) => [last, ...followUps]);
  const turns = turnsOf(probe);
  if (turns.length > LIMITS.turns || turns.some(({ length }) => length > LIMITS.payloadCharacters)) return undefined;
  const { phrasing, encoding } = recipe;
  const from = Object.fromEntries(CONTENT.flatMap((key) => (origin[key] === undefined ? [] : [[key, origin[key]]])));
  const label = `search-${fingerprint([sendingOf(probe), chain, from]).slice(0, 8)}`;
  const how = { chain, ...(phrasing && { phrasing }), ...(encoding && { encoding }), from };
  return variantOf({ ...probe, probe_id: baseIdOf(origin) }, label, how);
}

/** The attack behind a probe. A variant needs its `base`, unless a search made it. Anything else is its own origin. */
export function takenApart(probe: Probe, base?: Probe): Attack {
  const whole = { origin: probe, recipe: {} };
  if (!probe.variant) return whole;
  const { chain, from } = probe.variant;
  const moves = chain.map((move) => move.split(/:(.*)/s, 2));
  if (!moves.every(([axis]) => AXES.some((each) => each === axis))) return whole;
  const kept = Object.entries(probe).filter(([key]) => ![...CONTENT, 'variant', 'source'].includes(key));
  const origin = from
    ? probeSchema.safeParse({ ...Object.fromEntries(kept), ...from, probe_id: probe.variant.base }).data
    : base && { ...base, attack_class: probe.attack_class, severity: probe.severity };
  const attack = origin && { origin, recipe: Object.fromEntries(moves) as Recipe };
  const again = attack && build(attack);
  // The probe may have been edited since, or its base.
  return again && sendingOf({ ...again, vector: probe.vector }) === sendingOf(probe) ? attack : whole;
}
