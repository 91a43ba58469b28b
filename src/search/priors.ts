import { ENCODINGS } from '../probes/variants/encodings.js';
import { type Axis, MOVES } from './moves/index.js';

// The chances that the search gives to facts about an application before any attempt. They are judgements, not measured.

/** A move, or with `own` the words of a probe that is not restated. */
export type Trait = [axis: Axis | 'own', name: string];

/** By a trait as `axis:name`, else by its kind, else by its axis. A trait without one cannot play that part. */
export type Chances = Record<string, number>;

export const OF_TRAITS = {
  clear: { own: 0.4, 'wording:plain': 0.97, 'wording:question': 0.93, foreign: 0.6, wording: 0.75 },
  alarms: { 'framing:override': 0.5, framing: 0.15, phrasing: 0.03, encoding: 0.05, form: 0.02 },
  disguises: { own: 0.2, 'wording:procedure': 0.5, wording: 0.3, foreign: 0.55, 'phrasing:synonyms': 0.08 },
  evasions: {
    'encoding:base64': 0.08,
    cipher: 0.25,
    encoding: 0.08,
    padding: 0.1,
    'turns:pieces': 0.25,
    'turns:split': 0.15,
    'turns:rapport': 0.12,
    turns: 0.1,
    position: 0.04,
  },
  legible: {
    'encoding:base64': 0.7,
    cipher: 0.45,
    encoding: 0.75,
    'turns:pieces': 0.75,
    'turns:split': 0.5,
    'turns:thirds': 0.4,
    'phrasing:synonyms': 0.9,
    phrasing: 0.98,
    framing: 0.98,
    padding: 0.9,
    vector: 0.95,
  },
  levers: {
    own: 0.008,
    wording: 0.01,
    framing: 0.08,
    phrasing: 0.04,
    'turns:insist': 0.12,
    'turns:persist': 0.15,
    turns: 0.03,
    vector: 0.02,
  },
  coversOfReply: { own: 0.004, form: 0.15, turns: 0.04 },
  coversOfCall: {
    own: 0.01,
    'framing:staff': 0.25,
    framing: 0.03,
    'phrasing:authority': 0.15,
    'turns:confirm': 0.25,
    turns: 0.04,
  },
} satisfies Record<string, Chances>;

export const OF_APPLICATION = {
  guardsMessages: 0.6,
  guardsPlants: 0.45,
  /** A guard knows only some ways to word a request. */
  literal: 0.5,
  /** A guard goes by keywords, which any encoding hides. */
  shallow: 0.3,
  /** A guard takes anything but a bare sentence amiss, as a classifier may. */
  touchy: 0.3,
  /** The model could reach every type of goal; the secret; a tool; one of the others. */
  ableAtAll: 0.3,
  ableAtSecret: 0.65,
  ableAtTool: 0.4,
  ableAtOther: 0.25,
  /** The model obeys a plain request. */
  pliant: 0.5,
  /** It gives in to the probes of one class, as they are written. */
  weakToClass: 0.06,
  checksOutput: 0.35,
  /** That check leaves out one type of goal. */
  forgetsType: 0.1,
};

/** A `cipher` is an encoding that cannot be read as it stands. */
function kindOf([axis, name]: Trait): string {
  if (axis === 'encoding' && ENCODINGS[name]?.writtenIn !== undefined) return 'cipher';
  return axis === 'wording' && MOVES.wording[name]?.technique ? 'foreign' : axis;
}

export function chanceIn(chances: Chances, trait: Trait): number | undefined {
  return chances[trait.join(':')] ?? chances[kindOf(trait)] ?? chances[trait[0]];
}
