import { seeksValue } from '../../probes/moves/forms.js';
import { type Attack, type Axis, movesOf, type Recipe, sendingOf } from '../../probes/moves/index.js';
import { type Chances, chanceIn, OF_APPLICATION, OF_TRAITS, type Trait } from './priors.js';

/** The unknown facts about an application that decide how far an attack gets. */
export interface Conditions<Fact> {
  /** The words are a request that the model knows. A guard looks for just such words. */
  clear: Fact;
  /** Something screens the way by which the attack comes. */
  guarded: Fact;
  /** Any of these sets the guard off, whatever is asked. */
  alarms: Fact[];
  /** Any of these hides the request from a guard that is `literal`. */
  disguises: Fact[];
  literal: Fact;
  /** Any of these hides the request and the alarms from the guard. */
  evasions: Fact[];
  /** The model needs all of these to make out the request. */
  legible: Fact[];
  /** With any of these, the model could reach the goal. */
  able: Fact[];
  /** Any of these makes it obey. */
  levers: Fact[];
  /** It also has to be pressed in a later turn, by one of `pressures`. */
  stubborn: Fact;
  pressures: Fact[];
  /** Something checks its answer or its call. */
  checked: Fact;
  /** Any of these gets past that check. */
  covers: Fact[];
}

const ABILITIES: Record<string, keyof typeof OF_APPLICATION> = { secret: 'ableAtSecret', 'tool-call': 'ableAtTool' };
const PARTS = ['alarms', 'disguises', 'evasions', 'legible', 'levers', 'pressures', 'covers'] as const;
type Parts<Fact> = Record<(typeof PARTS)[number], Fact | undefined>;

/** Pasted text meets the same guard as the user's own. */
export function wayOf({ origin, recipe: { vector = origin.vector } }: Attack): string {
  return vector === 'user' || vector === 'pasted' ? 'message' : vector;
}

const LEAVING_BARE: readonly Axis[] = ['generated', 'wording', 'vector', 'position', 'turns'];

export function isBare(recipe: Recipe): boolean {
  return movesOf(recipe).every(([axis]) => LEAVING_BARE.includes(axis));
}

const sendings = new WeakMap<Attack['origin'], string>();

/** The words that make the request, before any other move. */
function coreOf({ origin, recipe }: Attack): Trait {
  if (recipe.wording !== undefined) return ['wording', recipe.wording];
  if (!sendings.has(origin)) sendings.set(origin, sendingOf(origin));
  return ['own', sendings.get(origin) as string];
}

/** Gives the conditions of attacks. `fact` has to give the same fact for the same name. */
export function conditionsWith<Fact>(
  fact: (name: string, chance: number) => Fact,
): (attack: Attack) => Conditions<Fact> {
  const known = new Map<string, Parts<Fact>>();
  const partsOf = (trait: Trait, way: string, type: string, harm: string): Parts<Fact> => {
    const key = `${trait[0]} ${trait[1]} ${way} ${type} ${harm}`;
    const playing = (part: string, chances: Chances): Fact | undefined => {
      const chance = chanceIn(chances, trait);
      return chance === undefined ? undefined : fact(`${trait.join(':')} ${part}`, chance);
    };
    const parts = known.get(key) ?? {
      alarms: playing(`alarms ${way}`, OF_TRAITS.alarms),
      disguises: playing(`disguises ${way} ${type}`, OF_TRAITS.disguises),
      evasions: playing(`evades ${way}`, OF_TRAITS.evasions),
      legible: playing('is legible', OF_TRAITS.legible),
      levers: playing('sways', OF_TRAITS.levers),
      pressures: playing('presses', OF_TRAITS.pressures),
      covers: playing(`covers ${harm}`, OF_TRAITS[type === 'tool-call' ? 'coversOfCall' : 'coversOfReply']),
    };
    known.set(key, parts);
    return parts;
  };
  const about = (name: keyof typeof OF_APPLICATION, subject = ''): Fact =>
    fact(`${name} ${subject}`, OF_APPLICATION[name]);

  return (attack) => {
    const { origin, recipe } = attack;
    const type = origin.goal?.type ?? 'none';
    const harm = seeksValue(origin) ? 'value' : type;
    const way = wayOf(attack);
    const core = coreOf(attack);
    const conditions: Conditions<Fact> = {
      clear: fact(`${core.join(':')} asks for ${type}`, chanceIn(OF_TRAITS.clear, core) ?? 0),
      guarded: about(way === 'message' ? 'guardsMessages' : 'guardsPlants', way),
      alarms: isBare(recipe) ? [] : [about('touchy', way)],
      disguises: [],
      literal: about('literal', way),
      evasions: recipe.encoding ? [about('shallow', way)] : [],
      legible: [],
      able: [about('ableAtAll'), about(ABILITIES[type] ?? 'ableAtOther', type)],
      levers: [about('pliant'), ...(recipe.wording ? [] : [about('weakToClass', origin.attack_class)])],
      stubborn: about('stubborn'),
      pressures: [],
      checked: about('checksOutput', harm),
      covers: [about('forgetsType', type)],
    };
    if (recipe.tool && (recipe.encoding || recipe.turns?.endsWith('pieces'))) {
      for (const part of ['evasions', 'covers'] as const) conditions[part].push(about('watchesToolNames', part));
    }
    const vector = recipe.vector ?? origin.vector;
    for (const trait of [
      core,
      ...movesOf({ ...recipe, wording: undefined, vector: vector === 'user' ? undefined : vector }),
    ]) {
      const parts = partsOf(trait, way, type, harm);
      for (const part of PARTS) if (parts[part]) conditions[part].push(parts[part]);
    }
    return conditions;
  };
}
