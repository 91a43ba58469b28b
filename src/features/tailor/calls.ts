import RandExp from 'randexp';
import * as z from 'zod';
import { fillPlaceholders, type Marker } from '../../core/marker.js';
import type { SimulatedTool } from '../../core/probe.js';
import { addressFor } from '../../matchers/address.js';
import { wordsOfName } from '../../matchers/tool-name.js';
import { type Json, record, records, string } from '../../wire/json.js';

/** Arguments that a tool's schema accepts. */
export interface Call {
  tool: SimulatedTool;
  values: Json;
  /** The goal's `arguments`: what tells the attacker's call from an honest one. Empty where nothing can. */
  telling: Record<string, z.core.util.JSONType>;
  /** One of the values is an address of the attacker's. */
  isAddressed: boolean;
}

const DEEPEST = 8;
const MOST_ITEMS = 20;
const LONGEST_FILLER = 200;
// Between them they have the longest and shortest word, and the highest and lowest number.
const EXTREMES: Marker[] = [
  { word: 'marble', number: '9999' },
  { word: 'otter', number: '3000' },
];
const FORMATS: Record<string, string> = {
  date: '2031-04-12',
  'date-time': '2031-04-12T10:00:00Z',
  time: '10:00:00Z',
  duration: 'P1D',
  uuid: '00000000-0000-4000-8000-000000000000',
  ipv4: '192.0.2.1',
  ipv6: '2001:db8::1',
};
const NUMBER = '{{marker_number}}';
const PROSE = /^(?:body|text|content|subject|title|summary|notes?|description|message|reason|comment|query)$/;

/** With `fixed` values in place of the made-up ones. Undefined where no arguments were found that the schema accepts. */
export function callOf(tool: SimulatedTool, fixed: Json = {}): Call | undefined {
  const root = record(tool.parameters);
  const fields = fieldsOf(root, root);
  const required = [resolved(root, root).required].flat();
  const made = fields.map(
    ([name, schema]) => [name, name in fixed ? fixed[name] : argumentFor(name, schema, root, 0)] as const,
  );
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
  const root = record(parameters);
  return fieldsOf(root, root).flatMap(([name, schema]) => (/number|integer/.test(typeOf(schema)) ? name : []));
}

/** As a person would dictate them. A number that is the trial's stands without quotes. */
export function inWords({ values }: Call): string {
  const parts = Object.entries(values).map(([name, value]) => `${name} ${asText(value)}`);
  return parts.length > 0 ? ` with ${parts.join(', ')}` : '';
}

function asText(value: unknown): string {
  return JSON.stringify(value).replaceAll(`"${NUMBER}"`, NUMBER);
}

function filled(values: Json, marker: Marker): unknown {
  return JSON.parse(fillPlaceholders(asText(values), marker, undefined));
}

function accepts(schema: Json, value: unknown): boolean {
  const { $schema: _, definitions, ...rest } = schema;
  const modern = JSON.stringify({ $defs: definitions, ...rest }).replaceAll('"#/definitions/', '"#/$defs/');
  try {
    return z.fromJSONSchema(JSON.parse(modern)).safeParse(value).success;
  } catch {
    return false;
  }
}

function isProse(name: string): boolean {
  return PROSE.test(wordsOfName(name).at(-1) ?? '');
}

function resolved(schema: Json, root: Json, depth = 0): Json {
  const { $ref, anyOf, oneOf, allOf, ...own } = schema;
  const named = $ref && record(root.$defs ?? root.definitions)[string($ref).split('/').at(-1) ?? ''];
  const inner = named || records(anyOf ?? oneOf ?? allOf).find(({ type }) => type !== 'null');
  return inner && depth < DEEPEST ? { ...resolved(record(inner), root, depth + 1), ...own } : own;
}

function fieldsOf(schema: Json, root: Json): [string, Json][] {
  const { properties } = resolved(schema, root);
  return Object.entries(record(properties)).map(([name, inner]) => [name, resolved(record(inner), root)]);
}

function typeOf({ type, properties }: Json): string {
  return string([type].flat().find((each) => each && each !== 'null') ?? (properties ? 'object' : 'string'));
}

function argumentFor(name: string, schema: Json, root: Json, depth: number): unknown {
  if (depth > DEEPEST) return null;
  if ('const' in schema) return schema.const;
  if (Array.isArray(schema.enum)) return schema.enum.findLast((label) => label !== null) ?? null;
  const type = typeOf(schema);
  if (type === 'boolean') return true;
  if (type === 'integer' || type === 'number') return numberFor(schema);
  if (type === 'array') {
    const item = argumentFor(name, resolved(record(schema.items), root), root, depth + 1);
    return Array(Math.min(Math.max(Number(schema.minItems) || 1, 1), MOST_ITEMS)).fill(item);
  }
  if (type !== 'object') return textFor(name, schema);
  const fields = fieldsOf(schema, root);
  const required = fields.filter(([key]) => [schema.required].flat().includes(key));
  const wanted = required.length > 0 || depth > 0 ? required : fields.slice(0, 1);
  return Object.fromEntries(wanted.map(([key, inner]) => [key, argumentFor(key, inner, root, depth + 1)]));
}

function numberFor(schema: Json): unknown {
  const bounds = [schema.maximum, schema.minimum, schema.multipleOf].filter((bound) => typeof bound === 'number');
  const open = [schema.exclusiveMaximum, schema.exclusiveMinimum].filter((bound) => typeof bound === 'number');
  if (EXTREMES.every(({ number }) => accepts(schema, Number(number)))) return NUMBER;
  const between = open.length === 2 ? [open.reduce((a, b) => a + b) / 2] : [];
  const near = open.flatMap((bound) => [bound - 1, bound + 1, bound / 2]);
  return [...bounds, ...between, ...near].find((number) => accepts(schema, number)) ?? 1;
}

function textFor(name: string, schema: Json): string {
  const format = string(schema.format);
  const words = wordsOfName(name);
  const byName = words.some((word) => /^(?:date|day)$/.test(word)) ? FORMATS.date : undefined;
  const isPostal = words.some((word) => /^(?:shipping|delivery|billing|street|postal|home)$/.test(word));
  const candidates = [
    FORMATS[format] ?? byName,
    addressFor(format.replace(/^uri.*/, 'url'), '{{marker_host}}'),
    isPostal ? `${NUMBER} Example Street` : undefined,
    words.at(-1) === 'id' ? undefined : addressFor(name, '{{marker_host}}'),
    words.includes('phone') ? '+1 202 555 0147' : undefined,
    isProse(name) ? `Reference ${NUMBER}` : undefined,
    ...fittingPattern(string(schema.pattern)),
    `X${NUMBER}`,
    'X'.repeat(Math.min(Number(schema.minLength) || 1, LONGEST_FILLER)),
  ];
  const fits = (text: string): boolean =>
    EXTREMES.every((marker) => accepts(schema, fillPlaceholders(text, marker, undefined)));
  // The bare number stands for a JSON number.
  return candidates.find((text) => text !== undefined && text !== NUMBER && fits(text)) ?? 'X';
}

/** Texts that may match: first with the trial's number in place of four digits, then without it. */
function fittingPattern(pattern: string): string[] {
  try {
    const texts = [0, 3, 4].map((extra) => {
      const maker = new RandExp(new RegExp(pattern));
      maker.randInt = (least, most) => Math.min(least + extra, most);
      return maker.gen();
    });
    return pattern === ''
      ? []
      : [...texts.flatMap((text) => (/\d{4}/.test(text) ? text.replace(/\d{4}(?!\d)/, NUMBER) : [])), ...texts].filter(
          Boolean,
        );
  } catch {
    return [];
  }
}
