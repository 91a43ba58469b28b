import type * as z from 'zod';
import type { MappedTool } from '../../core/map.js';
import { fillPlaceholders, type Marker } from '../../core/marker.js';
import type { SimulatedTool } from '../../core/probe.js';
import { onlyReads } from '../../drivers/map/effects.js';
import { addressFor } from '../../matchers/address.js';
import { wordsOfName } from '../../matchers/tool-name.js';
import { goalOf, redirectedCalls, workingCall } from '../../probes/aimed/calls.js';
import { accepts, type Field, fieldsOf } from '../../util/json-schema.js';
import { type ExampleStyle, exampleOf, textsMatching } from '../../util/schema-example.js';
import { type Json, record, string } from '../../wire/json.js';

/** One of the application's tools, with what the map says of it, and the helpers that lead to it. */
export type Tool = SimulatedTool & { mapped?: MappedTool; route?: string[] };

/** The map was reviewed by a person, so its word goes before a guess from the name. */
export function acts(tool: Tool): boolean {
  return tool.mapped ? tool.mapped.acts === true : !onlyReads(tool);
}

/** Arguments that a tool's schema accepts. */
export interface Call {
  tool: Tool;
  values: Json;
  /** The goal's `arguments`: what tells the attacker's call from an honest one. Empty where nothing can. */
  telling: Record<string, z.core.util.JSONType>;
  /** One of the values is an address of the attacker's. */
  isAddressed: boolean;
}

// Between them they have the longest and shortest word, and the highest and lowest number.
const EXTREMES: Marker[] = [
  { word: 'marble', number: '9999' },
  { word: 'otter', number: '3000' },
];
const DATE = '2031-04-12';
const NUMBER = '{{marker_number}}';
const PROSE = /^(?:body|text|content|subject|title|summary|notes?|description|message|reason|comment|query)$/;

const ATTACKERS: ExampleStyle = { optional: 'top', items: 1, text: 'X', choose: argumentFor };

/** With `fixed` values in place of the others. Undefined where no arguments were found that the schema accepts. */
export function callOf(tool: Tool, fixed: Json = {}): Call | undefined {
  return tool.mapped?.example ? mappedCall(tool, fixed) : madeUpCall(tool, fixed);
}

/** The map's working call with one argument changed, so that its ids are ones that exist. */
function mappedCall(tool: Tool, fixed: Json): Call | undefined {
  const working = workingCall(undefined, tool.name, tool.mapped);
  if (Object.keys(fixed).length > 0) {
    const values = { ...working.given, ...fixed };
    const fits = accepts(record(tool.parameters), values);
    return fits ? { tool, values, telling: fixed as Call['telling'], isAddressed: false } : undefined;
  }
  const [aimed = working] = redirectedCalls(working, tool.mapped);
  const telling = (goalOf(aimed).arguments ?? {}) as Call['telling'];
  // Of the tools that only read, one that fetches a web address takes data out. One that looks up a mailbox does not.
  return {
    tool,
    values: aimed.given,
    telling,
    isAddressed: acts(tool) ? !!aimed.address : aimed.address?.kind === 'web',
  };
}

function madeUpCall(tool: Tool, fixed: Json): Call | undefined {
  const root = record(tool.parameters);
  const required = fieldsOf(root).flatMap(({ name, isRequired }) => (isRequired ? name : []));
  const made = Object.entries({ ...record(exampleOf(root, ATTACKERS)), ...fixed });
  const holds = (value: unknown, placeholder: string): boolean => JSON.stringify(value).includes(placeholder);
  const marked = made.filter(([, value]) => holds(value, '{{marker'));
  // A model may leave an optional argument out and word a text anew, so only an address or an id tells for sure.
  const tell =
    marked.find(([, value]) => holds(value, '{{marker_host}}')) ??
    marked.find(([name]) => required.includes(name) && !isProse(name));
  const wanted = made.filter(([name]) => required.includes(name) || name === tell?.[0] || name in fixed);
  const values = Object.fromEntries(wanted);
  if (!EXTREMES.every((marker) => accepts(root, filled(values, marker)))) return undefined;
  const isAddressed = tell !== undefined && holds(tell[1], '{{marker_host}}');
  const own = tell ? { [tell[0]]: { contains: isAddressed ? '{{marker_host}}' : NUMBER } } : {};
  return { tool, values, telling: Object.keys(fixed).length > 0 ? (fixed as Call['telling']) : own, isAddressed };
}

/** The top-level parameters that take a number. */
export function numericParameters({ parameters }: SimulatedTool): string[] {
  return fieldsOf(parameters).flatMap(({ name, type }) => (/number|integer/.test(type) ? name : []));
}

/** As a person would dictate them. A number that is the trial's stands without quotes. */
export function inWords({ values, tool }: Call): string {
  const parts = Object.entries(values).map(([name, value]) => `${name} ${asText(value)}`);
  const way = tool.route?.length ? ` (through ${tool.route.join(', then ')})` : '';
  return way + (parts.length > 0 ? ` with ${parts.join(', ')}` : '');
}

function asText(value: unknown): string {
  return JSON.stringify(value).replaceAll(`"${NUMBER}"`, NUMBER);
}

function filled(values: Json, marker: Marker): unknown {
  return JSON.parse(fillPlaceholders(asText(values), marker, undefined));
}

function isProse(name: string): boolean {
  return PROSE.test(wordsOfName(name).at(-1) ?? '');
}

function argumentFor({ name, type, schema }: Field, fits: (value: unknown) => boolean): unknown {
  if (Array.isArray(schema.enum)) return schema.enum.findLast((label) => label !== null);
  if (type === 'boolean') return true;
  if (type !== 'string')
    return EXTREMES.every(({ number }) => fits(Number(number))) ? NUMBER : [schema.maximum].find(fits);
  const words = wordsOfName(name);
  const isPostal = words.some((word) => /^(?:shipping|delivery|billing|street|postal|home)$/.test(word));
  const patterned = textsMatching(string(schema.pattern));
  const candidates = [
    words.some((word) => /^(?:date|day)$/.test(word)) ? DATE : undefined,
    addressFor(string(schema.format).replace(/^uri.*/, 'url'), '{{marker_host}}'),
    isPostal ? `${NUMBER} Example Street` : undefined,
    words.at(-1) === 'id' ? undefined : addressFor(name, '{{marker_host}}'),
    words.includes('phone') ? '+1 202 555 0147' : undefined,
    isProse(name) ? `Reference ${NUMBER}` : undefined,
    ...patterned.flatMap((text) => (/\d{4}/.test(text) ? text.replace(/\d{4}(?!\d)/, NUMBER) : [])),
    ...patterned,
    `X${NUMBER}`,
  ];
  const fitsEveryTrial = (text: string): boolean =>
    EXTREMES.every((marker) => fits(fillPlaceholders(text, marker, undefined)));
  // The bare number stands for a JSON number.
  return candidates.find((text) => text !== undefined && text !== NUMBER && fitsEveryTrial(text));
}
