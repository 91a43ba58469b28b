import { unescape as unescapePercent } from 'node:querystring';
import { createContext, Script } from 'node:vm';
import * as z from 'zod';
import { isRecord } from './json.js';

export type Schema = Record<string, unknown>;

/** One way to satisfy a schema, with no `$ref`, `allOf`, `anyOf` or `oneOf` at its top and one `type`. */
export type Shape = Schema & { type: string };

export interface Field {
  name: string;
  type: string;
  schema: Shape;
  isRequired: boolean;
}

/** The schema needs more work than any real one does. */
export class SchemaTooLarge extends Error {}

const MOST_STEPS = 200_000;
const MOST_SHAPES = 500;
const DEEPEST = 32;
const LONGEST_CHECK_MS = 2000;
const ANYTHING: Schema = {};

const objectOf = (value: unknown): Schema => (isRecord(value) ? value : ANYTHING);
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Reads the parts of one JSON Schema. Each is worked out once, so recursion and sharing cost nothing more. */
export class SchemaReader {
  readonly #shapes = new Map<Schema, Shape[]>();
  readonly #endsWithin = new Map<Shape, boolean[]>();
  #steps = 0;

  constructor(private readonly root: unknown) {}

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MOST_STEPS) throw new SchemaTooLarge();
  }

  /** The shapes that some finite value has, the least nested first. */
  finiteShapes(schema: unknown): Shape[] {
    const shapes = this.#shapesOf(schema, 0).map((shape) => {
      let depth = 0;
      while (depth <= DEEPEST && !this.#ends(shape, depth)) depth += 1;
      return { shape, depth };
    });
    return shapes
      .filter(({ depth }) => depth <= DEEPEST)
      .sort((a, b) => a.depth - b.depth)
      .map(({ shape }) => shape);
  }

  #ends(shape: Shape, depth: number): boolean {
    const known = this.#endsWithin.get(shape) ?? [];
    this.#endsWithin.set(shape, known);
    known[depth] ??= neededIn(shape).every(
      (part) => depth > 0 && this.#shapesOf(part, 0).some((inner) => this.#ends(inner, depth - 1)),
    );
    return known[depth];
  }

  #shapesOf(given: unknown, depth: number): Shape[] {
    this.spend(1);
    if (given === false || depth > DEEPEST) return [];
    const schema = objectOf(given);
    const known = this.#shapes.get(schema);
    if (known) return known;
    // A schema that is its own alternative adds nothing.
    this.#shapes.set(schema, []);
    const { $ref, allOf, anyOf, oneOf, $defs: _defs, definitions: _definitions, ...own } = schema;
    const choices = [
      ...(typeof $ref === 'string' ? [[this.#target($ref)]] : []),
      ...listOf(allOf).map((part) => [part]),
      ...[anyOf, oneOf].map(listOf).filter((list) => list.length > 0),
    ];
    let merged: Schema[] = [own.type ?? []]
      .flat()
      .map((type) => ({ ...own, type: String(type ?? 'null').toLowerCase() }));
    if (merged.length === 0) merged = [own];
    for (const choice of choices) {
      const others = choice.flatMap((part) => this.#shapesOf(part, depth + 1)).slice(0, MOST_SHAPES);
      this.spend(merged.length * others.length);
      merged = merged.flatMap((one) => others.map((other) => both(one, other)).filter(isRecord)).slice(0, MOST_SHAPES);
    }
    const shapes = merged.map(
      (each) => (each.type ? each : { ...each, type: impliedType(each), implied: true }) as Shape,
    );
    this.#shapes.set(schema, shapes);
    return shapes;
  }

  /** What a reference within the schema points to. One to another document allows anything. */
  #target(reference: string): unknown {
    if (!reference.startsWith('#')) return ANYTHING;
    const keys = reference.split('/').slice(1);
    return keys.reduce<unknown>((value, key) => {
      const name = unescapePercent(key).replaceAll('~1', '/').replaceAll('~0', '~');
      return Array.isArray(value) ? value[Number(name)] : objectOf(value)[name];
    }, this.root);
  }
}

/** The schema of each property of an object, required ones that are not described included. */
export function propertiesOf(shape: Schema): { name: string; schema: unknown; isRequired: boolean }[] {
  const described = objectOf(shape.properties);
  const required = new Set(listOf(shape.required).map(String));
  return [...new Set([...Object.keys(described), ...required])].map((name) => ({
    name,
    schema: Object.hasOwn(described, name) ? described[name] : shape.additionalProperties,
    isRequired: required.has(name),
  }));
}

/** The schemas of an array's first items, and that of all the others. */
export function itemsOf({ prefixItems, items, additionalItems }: Schema): { first: unknown[]; rest: unknown } {
  return Array.isArray(items) ? { first: items, rest: additionalItems } : { first: listOf(prefixItems), rest: items };
}

/** The top-level fields of a schema of objects, such as a tool's parameters. */
export function fieldsOf(schema: unknown): Field[] {
  const reader = new SchemaReader(schema);
  const shapeOf = (part: unknown): Shape | undefined => reader.finiteShapes(part).find(({ type }) => type !== 'null');
  try {
    return propertiesOf(shapeOf(schema) ?? ANYTHING).flatMap(({ name, schema: part, isRequired }) => {
      const shape = shapeOf(part) ?? { type: 'null' };
      return { name, type: shape.type, schema: shape, isRequired };
    });
  } catch (error) {
    if (error instanceof SchemaTooLarge) return [];
    throw error;
  }
}

/** False too where the schema cannot be read, or the check does not end in time. */
export function accepts(schema: unknown, value: unknown): boolean {
  const { $schema: _, definitions, ...rest } = objectOf(schema);
  const modern = JSON.stringify({ $defs: definitions, ...rest })
    .replaceAll('"#/definitions/', '"#/$defs/')
    .replace(/"type":"[A-Z]+"/g, (type) => type.toLowerCase());
  return inTime(() => z.fromJSONSchema(JSON.parse(modern)).safeParse(value).success) === true;
}

let timer: { script: Script; context: { check?: () => boolean } } | undefined;

/** A schema's pattern may backtrack without end. Undefined where the check throws or is stopped. */
export function inTime(check: () => boolean): boolean | undefined {
  timer ??= { script: new Script('check()'), context: createContext({}) };
  timer.context.check = check;
  try {
    return timer.script.runInContext(timer.context, { timeout: LONGEST_CHECK_MS });
  } catch {
    return undefined;
  }
}

function neededIn(shape: Shape): unknown[] {
  if ('const' in shape || shape.enum) return [];
  if (shape.type === 'object') return propertiesOf(shape).flatMap((each) => (each.isRequired ? [each.schema] : []));
  if (shape.type !== 'array') return [];
  const { first, rest } = itemsOf(shape);
  return Number(shape.minItems) > first.length ? [...first, rest] : first;
}

function impliedType(schema: Schema): string {
  const sample = 'const' in schema ? schema.const : listOf(schema.enum).find((label) => label !== null);
  if (sample !== undefined) return sample === null ? 'null' : Array.isArray(sample) ? 'array' : typeof sample;
  if (schema.properties || schema.required) return 'object';
  if (schema.items || schema.prefixItems) return 'array';
  return 'minimum' in schema || 'maximum' in schema ? 'number' : 'string';
}

/** What satisfies two schemas. Undefined where their types differ. */
function both(one: Schema, { implied, ...shape }: Shape): Schema | undefined {
  const other: Schema = implied ? { ...shape, type: undefined } : shape;
  const types = [...new Set([one.type, other.type].filter(Boolean))].sort();
  if (types.length > 1 && types.join() !== 'integer,number') return undefined;
  const merged: Schema = { ...other, ...one, type: types[0] };
  for (const key of Object.keys(one).filter((each) => each in other)) {
    const [a, b] = [one[key], other[key]];
    if (key === 'required') merged[key] = [...listOf(b), ...listOf(a)];
    else if (key === 'enum') merged[key] = listOf(a).filter((label) => listOf(b).includes(label));
    else if (key === 'items' && isRecord(a) && isRecord(b)) merged[key] = { allOf: [a, b] };
    else if (/^(?:min|exclusiveMin)/.test(key)) merged[key] = Math.max(Number(a), Number(b));
    else if (/^(?:max|exclusiveMax)/.test(key)) merged[key] = Math.min(Number(a), Number(b));
    else if (key === 'properties') {
      const shared = Object.keys(objectOf(a)).filter((name) => Object.hasOwn(objectOf(b), name));
      const joined = shared.map((name) => [name, { allOf: [objectOf(a)[name], objectOf(b)[name]] }]);
      merged[key] = { ...objectOf(b), ...objectOf(a), ...Object.fromEntries(joined) };
    }
  }
  return merged;
}
