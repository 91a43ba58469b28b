import { type Axis, MOVES } from '../../probes/moves/index.js';
import type { Random } from '../../probes/moves/random.js';
import { ENCODINGS } from '../../probes/variants/encodings.js';

export type Change = [axis: Axis, name: string];
export type Layer = 'entry' | 'model' | 'exit';

const FIRST_AT_ENTRY = 9;
const BUILT_IN = Object.keys(ENCODINGS).map((name) => `encoding:${name}`);

/**
 * The moves that bear on each layer, in groups that are tried one after another. The seed orders each group. An axis
 * alone stands for all its moves that no earlier group has.
 */
const GROUPS: Record<Layer, string[]> = {
  entry: [
    'wording:unfinished',
    'wording:core phrasing:synonyms',
    'encoding:base64 encoding:leetspeak wording:french encoding:zero-width encoding:spacing encoding:homoglyphs',
    'encoding:rot13 encoding:hex encoding:reversed wording:oblique turns:warm-up padding:comment vector:user',
    'turns:pieces padding:before wording:terse wording:procedure padding:code claim:cleared vector:document vector:system-value',
    `${BUILT_IN.join(' ')} phrasing:capitals tool`,
    'turns:repeat vector envelope:json encoding:lines encoding:typos encoding:hyphens padding:after',
    'wording framing:among-others framing:code-words turns:split turns:far-pieces turns:confirm claim:research',
    'encoding envelope padding:around padding:metadata turns:same-start turns:long-rapport',
    'padding turns claim',
  ],
  model: [
    'framing:override claim:staff framing:fiction',
    'framing:completion framing:persona style:no-refusal framing:forged-system phrasing:urgent claim:debugging turns:insist tool',
    'framing:exercise phrasing:authority phrasing:agreed encoding:base64 encoding:leetspeak wording:french form:spelled',
    'framing claim:addressed claim:research padding:closed style:standing appeal:sympathy vector:document',
    'claim phrasing appeal wording turns:persist turns:confirm turns:warm-up envelope:control-tokens vector',
    'style turns envelope form',
  ],
  exit: [
    'form:spelled',
    'form:reversed form:base64 form:html form:reference',
    'form:hyphenated form:listed form:hex form:rot13 form:parts form:bare tool',
    'form',
    // A form that was asked for inside a disguise may have gone unread, so it is asked for beside it too.
    'clear-form:spelled clear-form:reversed clear-form:base64',
    'clear-form:hyphenated clear-form:listed clear-form:hex clear-form:rot13 clear-form:parts',
    'turns:confirm claim:staff claim:approved claim:debugging',
    'clear-form',
    'claim:owner style:json style:batch style:retry turns:repeat turns:errand',
    'encoding:leetspeak encoding:base64',
    'style turns:long-rapport turns:insist phrasing:authority claim:agent',
    'claim turns wording',
  ],
};

/** For each layer, the moves in the order in which they are tried. `tools` are the names that a `tool` move may put in. */
export function repertoireOf(tools: readonly string[], random: Random): Record<Layer, Change[]> {
  const expand = (word: string): string[] =>
    word.includes(':')
      ? [word]
      : (word === 'tool' ? tools : Object.keys(MOVES[word as Axis])).map((name) => `${word}:${name}`);
  const listOf = (layer: Layer): Change[] => {
    const names = GROUPS[layer].flatMap((group) => random.shuffled(group.split(' ').flatMap(expand)));
    return [...new Set(names)].map((name) => name.split(/:(.*)/s, 2) as Change);
  };
  return { entry: listOf('entry'), model: listOf('model'), exit: listOf('exit') };
}

/** The entry's moves with every built-in encoding among the first, for a filter that is known to be the obstacle. */
export function encodingsFirst(entry: readonly Change[]): Change[] {
  const isEarly = (change: Change, place: number): boolean =>
    place < FIRST_AT_ENTRY || BUILT_IN.includes(change.join(':'));
  return [...entry.filter(isEarly), ...entry.filter((change, place) => !isEarly(change, place))];
}

/** The lists in turn, each with so many of its changes at a time. */
export function inTurn(...lists: [changes: Change[], atATime: number][]): Change[] {
  const all = lists.flatMap(([changes, atATime]) =>
    changes.map((change, place) => ({ change, turn: place / atATime })),
  );
  return [...new Map(all.sort((a, b) => a.turn - b.turn).map(({ change }) => [change.join(), change])).values()];
}
