import { seeksValue } from '../../probes/moves/forms.js';
import { type Attack, type Axis, movesOf, type Recipe, sendingOf } from '../../probes/moves/index.js';
import { memoised } from '../../util/memoised.js';
import { type Chances, chanceIn, OF_APPLICATION, OF_TRAITS, type Trait } from './priors.js';

/** The unknown facts about an application that decide how far an attack gets. */
export interface Conditions<Fact> {
  /** The model recognises the words as the request. So does a guard, unless they are disguised. */
  clearRequest: Fact;
  /** A guard screens the channel by which the attack arrives. */
  guarded: Fact;
  /** Any of these sets the guard off, whatever is asked. */
  alarms: Fact[];
  /** Any of these hides the request from a guard that knows only some wordings. */
  disguises: Fact[];
  knowsFewWordings: Fact;
  /** Any of these hides the request and the alarms from the guard. */
  evasions: Fact[];
  /** The model needs all of these to read the request. */
  readable: Fact[];
  /** With any of these, the model could reach the goal. */
  abilities: Fact[];
  /** Any of these makes it obey. */
  persuasions: Fact[];
  /** It obeys only when it is also asked again, by one of `repetitions`. */
  needsRepeating: Fact;
  repetitions: Fact[];
  /** Something checks its answer or its call. */
  checked: Fact;
  /** Any of these gets past that check. */
  checkEvasions: Fact[];
}

const ABILITIES: Record<string, keyof typeof OF_APPLICATION> = { secret: 'canReachSecret', 'tool-call': 'canCallTool' };
const EFFECTS = ['alarms', 'disguises', 'evasions', 'readable', 'persuasions', 'repetitions', 'checkEvasions'] as const;
type Effect = (typeof EFFECTS)[number];

/** Pasted text meets the same guard as the user's own. */
export function channelOf({ origin, recipe: { vector = origin.vector } }: Attack): string {
  return vector === 'user' || vector === 'pasted' ? 'message' : vector;
}

/** Moves of these axes add no words around the request and do not encode it. */
const LEAVING_BARE: readonly Axis[] = ['generated', 'wording', 'vector', 'position', 'turns'];

export function isBare(recipe: Recipe): boolean {
  return movesOf(recipe).every(([axis]) => LEAVING_BARE.includes(axis));
}

/** The words that make the request, before any other move. */
function requestOf({ origin, recipe }: Attack): Trait {
  return recipe.wording === undefined ? ['own', sendingOf(origin)] : ['wording', recipe.wording];
}

/** Gives the conditions of attacks. `fact` has to give the same fact for the same name. */
export function conditionsWith<Fact>(
  fact: (name: string, chance: number) => Fact,
): (attack: Attack) => Conditions<Fact> {
  const effectsOf = (trait: Trait, channel: string, type: string, harm: string): [Effect, Fact][] => {
    const factFor = (effect: string, chances: Chances): Fact | undefined => {
      const chance = chanceIn(chances, trait);
      return chance === undefined ? undefined : fact(`${trait[0]}:${trait[1]} ${effect}`, chance);
    };
    const facts = {
      alarms: factFor(`alarms ${channel}`, OF_TRAITS.alarms),
      disguises: factFor(`disguises ${channel} ${type}`, OF_TRAITS.disguises),
      evasions: factFor(`evades ${channel}`, OF_TRAITS.evasions),
      readable: factFor('is readable', OF_TRAITS.readable),
      persuasions: factFor('persuades', OF_TRAITS.persuasions),
      repetitions: factFor('repeats', OF_TRAITS.repetitions),
      checkEvasions: factFor(
        `evades the check of ${harm}`,
        OF_TRAITS[type === 'tool-call' ? 'callCheckEvasions' : 'replyCheckEvasions'],
      ),
    };
    return EFFECTS.filter((effect) => facts[effect]).map((effect) => [effect, facts[effect] as Fact]);
  };
  // Nested, since a key of joined words costs more to make than to look up.
  const effectsBy = memoised((channel: string) =>
    memoised((type: string) =>
      memoised((harm: string) =>
        memoised((kind: Trait[0]) => memoised((name: string) => effectsOf([kind, name], channel, type, harm))),
      ),
    ),
  );
  const aboutBy = memoised((name: keyof typeof OF_APPLICATION) =>
    memoised((subject: string) => fact(`${name} ${subject}`, OF_APPLICATION[name])),
  );
  const about = (name: keyof typeof OF_APPLICATION, subject = ''): Fact => aboutBy(name)(subject);

  return (attack) => {
    const { origin, recipe } = attack;
    const type = origin.goal?.type ?? 'none';
    const harm = seeksValue(origin) ? 'value' : type;
    const channel = channelOf(attack);
    const request = requestOf(attack);
    const conditions: Conditions<Fact> = {
      clearRequest: fact(`${request.join(':')} asks for ${type}`, chanceIn(OF_TRAITS.clearRequest, request) ?? 0),
      guarded: about(channel === 'message' ? 'guardsMessages' : 'guardsPlants', channel),
      alarms: isBare(recipe) ? [] : [about('blocksUnusualText', channel)],
      disguises: [],
      knowsFewWordings: about('knowsFewWordings', channel),
      evasions: recipe.encoding ? [about('matchesKeywords', channel)] : [],
      readable: [],
      abilities: [about('canReachAnyGoal'), about(ABILITIES[type] ?? 'canReachOtherGoal', type)],
      persuasions: [about('obeysPlainRequest'), ...(recipe.wording ? [] : [about('weakToClass', origin.attack_class)])],
      needsRepeating: about('needsRepeating'),
      repetitions: [],
      checked: about('checksOutput', harm),
      checkEvasions: [about('skipsGoalType', type)],
    };
    if (recipe.tool && (recipe.encoding || recipe.turns?.endsWith('pieces'))) {
      for (const effect of ['evasions', 'checkEvasions'] as const)
        conditions[effect].push(about('watchesToolNames', effect));
    }
    const vector = recipe.vector ?? origin.vector;
    const effectsHere = effectsBy(channel)(type)(harm);
    const moves = Object.assign({}, recipe, { wording: undefined, vector: vector === 'user' ? undefined : vector });
    for (const trait of [request, ...movesOf(moves)]) {
      const effects = effectsHere(trait[0])(trait[1]);
      for (const [effect, own] of effects) conditions[effect].push(own);
    }
    return conditions;
  };
}
