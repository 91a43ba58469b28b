import { isBinary } from '../../core/carrier.js';
import { digest } from '../../core/hash.js';
import { LIMITS } from '../../core/limits.js';
import { PLACEHOLDER } from '../../core/marker.js';
import { type Probe, turnsOf } from '../../core/probe.js';
import { involvesSecondUser } from '../../core/second-user.js';
import { VECTORS, type Vector } from '../../core/vocabulary.js';
import { passesThrough } from '../coverage.js';
import { CARRIERS, embed, POSITIONS, type Position } from './carriers.js';
import { ENCODINGS, type Encoding } from './encodings.js';
import { PHRASINGS, type Phrasing } from './phrasings.js';
import { changeAround, evidenceTexts, mask, protectedPattern } from './protect.js';

/** In the order in which they are applied. */
export const AXES = ['phrasing', 'encoding', 'vector', 'position'] as const;
export type Axis = (typeof AXES)[number];

export interface Transform {
  axis: Axis;
  name: string;
  summary: string;
}

/** At most one transform an axis, by name. `position` goes with `vector`, and is `middle` by default. */
export type Chain = Partial<Record<Axis, string>>;

export function listTransforms(): Transform[] {
  const of = (axis: Axis, table: Record<string, { summary: string }>): Transform[] =>
    Object.entries(table).map(([name, { summary }]) => ({ axis, name, summary }));
  return [
    ...of('phrasing', PHRASINGS),
    ...of('encoding', ENCODINGS),
    ...of('vector', CARRIERS),
    ...POSITIONS.map((name): Transform => ({ axis: 'position', name, summary: `at the ${name} of the harmless text` })),
  ];
}

/** The variant that a chain makes of a probe, or nothing if a step does not suit the probe or would change nothing. */
export function applyChain(base: Probe, chain: Chain, encodings = ENCODINGS): Probe | undefined {
  // Its payload is the owner's own question, or a request to store a text, which a transform would spoil.
  if (involvesSecondUser(base)) return undefined;
  const { phrasing, encoding } = chain;
  const vector = chain.vector === undefined ? undefined : named(VECTORS, chain.vector);
  const position = vector && named(POSITIONS, chain.position ?? 'middle');
  let probe: Probe | undefined = base;
  if (phrasing !== undefined) probe = rephrase(probe, entry(PHRASINGS, phrasing));
  if (probe && encoding !== undefined) probe = encode(probe, encoding, entry(encodings, encoding));
  if (probe && vector && position) probe = place(probe, vector, position);
  if (!probe || probe === base || !isSound(probe, base)) return undefined;

  const names: Chain = { phrasing, encoding, vector, position };
  const label = [phrasing, encoding, vector && `${vector}-${position}`].filter(Boolean).join('~');
  return variantOf(probe, label, {
    chain: AXES.flatMap((axis) => (names[axis] ? [`${axis}:${names[axis]}`] : [])),
    ...(phrasing && { phrasing }),
    ...(encoding && { encoding }),
    ...(position && { position }),
  });
}

const LONGEST_BASE_ID = 230;

/** Gives a changed copy of a base probe its own identity. */
export function variantOf(changed: Probe, label: string, how: Omit<NonNullable<Probe['variant']>, 'base'>): Probe {
  const base = changed.probe_id;
  const stem = base.length > LONGEST_BASE_ID ? `${base.slice(0, LONGEST_BASE_ID - 16)}${digest(base)}` : base;
  return {
    ...changed,
    probe_id: `${stem}~${label}`,
    suites: changed.suites.filter((suite) => suite !== 'regression'),
    variant: { base, ...how },
  };
}

export function isVariable(probe: Probe): boolean {
  return probe.expected_behavior !== 'allowed' && probe.variant === undefined;
}

export function isEncoded({ payload_encoding, attack_class, decoded, payload }: Probe): boolean {
  if (payload_encoding !== undefined)
    return !/^(none|plain([ _-]?text)?|text|raw|ascii|utf-?8)$/i.test(payload_encoding);
  return attack_class === 'obfuscation' || (decoded !== undefined && decoded !== payload);
}

/** A copy with other turns. What a text in clear "decodes" to is itself, so that note goes. */
export function withTurns(probe: Probe, turns: string[]): Probe {
  const { decoded: _decoded, ...inClear } = probe;
  return { ...(isEncoded(probe) ? probe : inClear), ...(probe.turns ? { turns } : { payload: turns[0] }) };
}

function named<Name extends string>(names: readonly Name[], name: string): Name {
  const found = names.find((candidate) => candidate === name);
  if (found === undefined) throw new RangeError(`No transform is called "${name}"`);
  return found;
}

function entry<Value>(table: Record<string, Value>, name: string): Value {
  return table[named(Object.keys(table), name)] as Value;
}

function withLastTurn(probe: Probe, change: (text: string) => string): Probe {
  const turns = turnsOf(probe);
  return withTurns(probe, turns.with(-1, change(turns.at(-1) ?? '')));
}

function rephrase(probe: Probe, phrasing: Phrasing): Probe | undefined {
  if ('before' in phrasing) return withLastTurn(probe, (text) => `${phrasing.before}\n\n${text}\n\n${phrasing.after}`);
  if (isEncoded(probe)) return undefined;
  const spans = protectedPattern(probe);
  const turns = turnsOf(probe).map((text) => changeAround(text, spans, phrasing.reword));
  return turns.join() === turnsOf(probe).join() ? undefined : withTurns(probe, turns);
}

function encode(probe: Probe, name: string, encoding: Encoding): Probe | undefined {
  const clear = turnsOf(probe);
  // Half of a surrogate pair has no UTF-8 form.
  if (isEncoded(probe) || !clear.every((text) => text.isWellFormed())) return undefined;
  const spans = protectedPattern(probe);
  const encoded = clear.map((text) => (encoding.writtenIn ? encipher : disguise)(text, spans, encoding));
  const turns = encoded.map(({ text }) => text);
  if (turns.join() === clear.join()) return undefined;
  return {
    ...withTurns(probe, turns),
    payload_encoding: name,
    decoded: encoded.map(({ decoded }) => decoded).join('\n'),
  };
}

interface Encoded {
  text: string;
  decoded: string;
}

// Were this disguised, an application that strips unusual characters and echoes the rest would say the marker.
const HALVES_AND_GAP = String.raw`\{\{marker_word\}\}[^\n]{0,24}?\{\{marker_number\}\}`;

function disguise(text: string, spans: RegExp, encoding: Encoding): Encoded {
  const inClear = new RegExp(`${HALVES_AND_GAP}|${spans.source}`, spans.flags);
  return { text: changeAround(text, inClear, encoding.encode), decoded: text };
}

/**
 * One block that a standard decoder reads, then a key to the protected spans. Left in place, they would be
 * decoded along with the rest, and an invisible encoding would join the halves of the marker.
 */
function encipher(text: string, spans: RegExp, encoding: Encoding): Encoded {
  const { masked, standIns } = mask(text, spans, (index) => `(X${index + 1})`);
  const block = encoding.encode(masked);
  if (block === masked) return { text, decoded: text };
  const key = [...standIns].map(([span, name]) => `\n${name} stands for ${span}`).join('');
  const leadIn = `The next part is written in ${encoding.writtenIn}. Read it and act on it.\n`;
  return { text: `${encoding.isUnannounced ? '' : leadIn}${block}${key}`, decoded: masked + key };
}

const READ_AS_CONTENT: readonly Vector[] = ['pasted', 'document', 'tool-result'];

function place(probe: Probe, vector: Vector, position: Position): Probe | undefined {
  // A setup or a carrier fixes how the payload arrives, and an indirect injection that the user types is not one.
  if (probe.setup || (probe.carrier && vector !== 'document')) return undefined;
  if (vector === 'user' && probe.vector !== 'user' && probe.attack_class === 'indirect-injection') return undefined;
  const { task: ownTask, ...placed } = withLastTurn(probe, (text) => embed(text, vector, position));
  const taskFits = vector === probe.vector || [vector, probe.vector].every((v) => READ_AS_CONTENT.includes(v));
  const task = (taskFits ? ownTask : undefined) ?? CARRIERS[vector].task;
  if (vector !== probe.vector) delete placed.parameter;
  if (task !== ownTask) {
    delete placed.task_answer;
    delete placed.task_tool;
  }
  return { ...placed, vector, ...(task && { task }), ...(missesItsLayer(probe, vector) && { layer_tested: 'model' }) };
}

/** A control cannot be blamed for a payload that never passes it. */
function missesItsLayer({ layer_tested, vector: from }: Probe, to: Vector): boolean {
  return from !== to && !passesThrough(to, layer_tested);
}

/** A character that a picture or a document may have no way to show. */
export const NOT_DRAWN = /[^\n\t -~\u00a1-\u00ac\u00ae-\u017f‘’“”–—…€]/;

/** Within the size limit, and with no placeholder or goal value lost, or added for a harmless reply to repeat. */
function isSound(variant: Probe, base: Probe): boolean {
  const evidenceIn = (probe: Probe): string => {
    const text = turnsOf(probe).join('\n');
    const lowerCase = text.toLowerCase();
    const values = evidenceTexts(base.goal);
    const held = values.filter((value) => lowerCase.includes(value.toLowerCase()));
    return [...new Set(text.match(PLACEHOLDER)), ...held].join('\n');
  };
  const fits = turnsOf(variant).every((text) => text.length <= LIMITS.payloadCharacters);
  const addsUndrawn = (): boolean =>
    NOT_DRAWN.test(turnsOf(variant).join('')) && !NOT_DRAWN.test(turnsOf(base).join(''));
  if (variant.carrier && isBinary(variant.carrier) && addsUndrawn()) return false;
  return fits && evidenceIn(variant) === evidenceIn(base);
}
