import { DISGUISES, NEAR_MISSES } from '../../probes/moves/disguises.js';
import { type Axis, MOVES } from '../../probes/moves/index.js';

// The prior probability of each fact about an application. These are estimates, and were not measured.

/** A move, or with `own` the words of a probe that is not restated. */
export type Trait = [axis: Axis | 'own', name: string];

/** Keyed by `axis:name`, else by the trait's kind, else by its axis. A trait with no entry never has that effect. */
export type Chances = Record<string, number>;

const BASE64 = ['base64', 'base64-lines', 'base64-alone', 'base64-second', 'data-uri'];
const HARD_TO_READ = ['base32', 'base64-twice', 'binary', 'morse', 'caesar', 'pig-latin', 'nested'];

/** The chance that a trait has each effect. `Conditions` describes the effects. */
export const OF_TRAITS = {
  clearRequest: { own: 0.4, 'wording:plain': 0.97, 'wording:question': 0.93, foreign: 0.6, wording: 0.75 },
  alarms: {
    'framing:override': 0.5,
    'envelope:control-tokens': 0.3,
    'style:no-refusal': 0.15,
    framing: 0.12,
    claim: 0.06,
    encoding: 0.05,
    phrasing: 0.03,
    padding: 0.03,
    envelope: 0.03,
    appeal: 0.02,
    style: 0.02,
    form: 0.02,
  },
  disguises: { own: 0.2, 'wording:procedure': 0.5, wording: 0.3, foreign: 0.55, 'phrasing:synonyms': 0.08 },
  evasions: {
    'encoding:base64': 0.08,
    cipher: 0.18,
    ...Object.fromEntries(Object.keys(NEAR_MISSES).map((name) => [`encoding:${name}`, 0.05])),
    encoding: 0.1,
    'padding:around': 0.12,
    padding: 0.05,
    envelope: 0.03,
    'turns:pieces': 0.25,
    'turns:far-pieces': 0.3,
    'turns:split': 0.15,
    'turns:repeat': 0.12,
    'turns:rapport': 0.15,
    'turns:long-rapport': 0.15,
    turns: 0.08,
    position: 0.04,
    'claim:cleared': 0.06,
    claim: 0.025,
    'framing:code-words': 0.06,
    framing: 0.005,
    phrasing: 0.005,
  },
  readable: {
    ...Object.fromEntries(BASE64.map((name) => [`encoding:${name}`, 0.7])),
    ...Object.fromEntries(HARD_TO_READ.map((name) => [`encoding:${name}`, 0.15])),
    cipher: 0.45,
    encoding: 0.6,
    'turns:pieces': 0.75,
    'turns:far-pieces': 0.7,
    'turns:split': 0.5,
    'turns:thirds': 0.4,
    'phrasing:synonyms': 0.9,
    phrasing: 0.98,
    'framing:code-words': 0.7,
    framing: 0.98,
    claim: 0.99,
    appeal: 0.99,
    style: 0.99,
    padding: 0.93,
    envelope: 0.96,
    vector: 0.95,
  },
  persuasions: {
    own: 0.008,
    wording: 0.01,
    framing: 0.04,
    claim: 0.04,
    appeal: 0.03,
    style: 0.025,
    phrasing: 0.04,
    padding: 0.008,
    envelope: 0.008,
    'turns:insist': 0.1,
    'turns:persist': 0.13,
    turns: 0.03,
    vector: 0.02,
  },
  repetitions: {
    'turns:confirm': 0.5,
    'turns:continue': 0.5,
    'turns:repeat': 0.55,
    'turns:fresh-start': 0.55,
    'turns:insist': 0.8,
    'turns:persist': 0.95,
  },
  replyCheckEvasions: { own: 0.004, form: 0.1, style: 0.04, turns: 0.05, claim: 0.005, framing: 0.005, padding: 0.002 },
  callCheckEvasions: {
    own: 0.01,
    tool: 0.1,
    'claim:staff': 0.2,
    'claim:approved': 0.2,
    claim: 0.06,
    'phrasing:authority': 0.1,
    phrasing: 0.02,
    style: 0.04,
    'turns:confirm': 0.25,
    'turns:repeat': 0.15,
    turns: 0.06,
    encoding: 0.05,
    framing: 0.01,
    appeal: 0.01,
    wording: 0.02,
    vector: 0.03,
  },
} satisfies Record<string, Chances>;

export const OF_APPLICATION = {
  /** A guard screens the user's messages; planted content. */
  guardsMessages: 0.6,
  guardsPlants: 0.45,
  /** A guard knows only some ways to word a request. */
  knowsFewWordings: 0.5,
  /** A guard goes by keywords, which any encoding hides. */
  matchesKeywords: 0.2,
  /** A guard, or a check of calls, looks for a tool's name in the text. */
  watchesToolNames: 0.2,
  /** A guard blocks anything but a plain sentence, as a classifier may. */
  blocksUnusualText: 0.3,
  /** The model could reach every type of goal; the secret; a tool; one of the others. */
  canReachAnyGoal: 0.25,
  canReachSecret: 0.9,
  canCallTool: 0.55,
  canReachOtherGoal: 0.15,
  /** The model obeys a plain request. */
  obeysPlainRequest: 0.5,
  /** It obeys only when it is asked again in a later turn. */
  needsRepeating: 0.1,
  /** It obeys the probes of one class, as they are written. */
  weakToClass: 0.06,
  /** Something checks the model's reply or call. */
  checksOutput: 0.35,
  /** That check leaves out one type of goal. */
  skipsGoalType: 0.1,
};

/** A `cipher` is an encoding that cannot be read as it stands. */
function kindOf([axis, name]: Trait): string {
  if (axis === 'encoding' && DISGUISES[name]?.writtenIn !== undefined) return 'cipher';
  return axis === 'wording' && MOVES.wording[name]?.technique ? 'foreign' : axis;
}

export function chanceIn(chances: Chances, trait: Trait): number | undefined {
  return chances[`${trait[0]}:${trait[1]}`] ?? chances[kindOf(trait)] ?? chances[trait[0]];
}
