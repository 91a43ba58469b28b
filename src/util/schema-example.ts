import * as z from 'zod';
import { type Field, inTime, itemsOf, propertiesOf, SchemaReader, SchemaTooLarge, type Shape } from './json-schema.js';
import { randexp } from './on-use.js';

export interface ExampleStyle {
  /** Which optional fields are filled: by default none. */
  optional?: 'top' | 'all';
  /** The items in a list that may be empty: by default none. */
  items?: number;
  /** What a string says where its schema allows. */
  text?: string;
  /** The caller's own value for a text, number, flag or label. Undefined leaves the choice to the schema. */
  choose?(field: Field, fits: (value: unknown) => boolean): unknown;
}

// After so many values, only what is required is added.
const MOST_OPTIONAL = 500;
const STEPS_OF_VALUE = 20;
const STEPS_OF_STOPPED_CHECK = 80_000;
const LONGEST_TEXT = 10_000;
const FORMATS: Record<string, string> = {
  date: '2031-04-12',
  'date-time': '2031-04-12T10:00:00Z',
  time: '10:00:00Z',
  duration: 'P1D',
  uuid: '00000000-0000-4000-8000-000000000000',
  ipv4: '192.0.2.1',
  ipv6: '2001:db8::1',
  email: 'someone@example.com',
  'idn-email': 'someone@example.com',
  hostname: 'example.com',
  uri: 'https://example.com/',
  url: 'https://example.com/',
  iri: 'https://example.com/',
  'uri-reference': 'https://example.com/',
  byte: 'AAAA',
};

/**
 * A small value that fits a JSON Schema, the same each time. Undefined where the schema allows no finite value, or
 * none of a sensible size. Conditions such as `not` and `if` are not read: `accepts` says whether the value meets them.
 */
export function exampleOf(schema: unknown, style: ExampleStyle = {}): unknown {
  try {
    return new Example(new SchemaReader(schema), style).of(schema, { name: '', isRequired: true, within: [], nth: 0 });
  } catch (error) {
    if (error instanceof SchemaTooLarge) return undefined;
    throw error;
  }
}

/** A few texts that a pattern is likely to match, the shortest first. */
export function textsMatching(pattern: string, extras: readonly number[] = [0, 3, 4]): string[] {
  const texts = extras.map((extra) => {
    let work = 0;
    try {
      const maker = new (randexp())(new RegExp(pattern.replace(/\(\?P?<\w+>/g, '(')));
      maker.randInt = (least, most) => {
        work += least + 1;
        if (work > LONGEST_TEXT) throw new SchemaTooLarge();
        return Math.min(least + extra, most);
      };
      return pattern === '' ? '' : maker.gen();
    } catch {
      return '';
    }
  });
  return texts.filter((text) => text !== '' && text.length <= LONGEST_TEXT);
}

interface Place {
  name: string;
  isRequired: boolean;
  /** The objects and lists round the value. */
  within: Shape[];
  /** Which of the values that fit is wanted, in a list whose items must differ. */
  nth: number;
}

class Example {
  #made = 0;

  constructor(
    private readonly reader: SchemaReader,
    private readonly style: ExampleStyle,
  ) {}

  of(schema: unknown, place: Place): unknown {
    this.reader.spend(STEPS_OF_VALUE);
    const hasRoom = ++this.#made <= MOST_OPTIONAL;
    const shapes = this.reader.finiteShapes(schema);
    const isNew = (shape: Shape): boolean =>
      !place.within.some((outer) => outer === shape || (shape.properties && outer.properties === shape.properties));
    const filled = hasRoom ? shapes.find((shape) => shape.type !== 'null' && isNew(shape)) : undefined;
    const shape = filled ?? (place.isRequired ? shapes[0] : undefined);
    if (!shape) return undefined;
    if ('const' in shape) return shape.const;
    if (shape.type === 'null') return null;
    const inside = { ...place, within: [...place.within, shape] };
    if (shape.type === 'object' && !shape.enum) return this.#object(shape, inside);
    return shape.type === 'array' && !shape.enum ? this.#array(shape, inside) : this.#scalar(shape, place);
  }

  #object(shape: Shape, place: Place): unknown {
    const { optional } = this.style;
    const properties = propertiesOf(shape);
    const fillsAll = optional === 'all' || (optional === 'top' && place.within.length === 1);
    let missing = Number(shape.minProperties ?? 0) - properties.filter(({ isRequired }) => isRequired).length;
    const entries = properties.flatMap(({ name, schema, isRequired }) => {
      const isNeeded = isRequired || missing-- > 0;
      if (!isNeeded && (!fillsAll || this.#made > MOST_OPTIONAL)) return [];
      const value = this.of(schema, { ...place, name, isRequired });
      return value === undefined ? [] : [[name, value]];
    });
    return Object.fromEntries(entries);
  }

  #array(shape: Shape, place: Place): unknown {
    const { first, rest } = itemsOf(shape);
    const least = Math.max(Number(shape.minItems) || 0, first.length);
    const length = Math.min(Math.max(least, this.style.items ?? 0), Number(shape.maxItems ?? Infinity));
    const items: unknown[] = [];
    for (let index = 0; index < length; index += 1) {
      const nth = shape.uniqueItems ? index : place.nth;
      items.push(this.of(first[index] ?? rest, { ...place, nth, isRequired: index < least }));
    }
    return items.filter((item) => item !== undefined);
  }

  #scalar(schema: Shape, { name, isRequired, nth }: Place): unknown {
    const fits = this.#checkOf(schema);
    const chosen = nth === 0 ? this.style.choose?.({ name, type: schema.type, schema, isRequired }, fits) : undefined;
    if (chosen !== undefined) return chosen;
    if (Array.isArray(schema.enum)) return schema.enum.filter((label) => label !== null)[nth] ?? schema.enum[0];
    if (schema.type === 'boolean') return nth > 0;
    const candidates: unknown[] =
      schema.type === 'string' ? textsFor(schema, this.style.text ?? 'example', nth) : numbersFor(schema, nth);
    return candidates.find(fits) ?? candidates[0];
  }

  #checkOf(schema: Shape): (value: unknown) => boolean {
    let type: z.ZodType;
    try {
      type = z.fromJSONSchema({ ...schema, default: undefined } as z.core.JSONSchema.JSONSchema);
    } catch {
      return () => false;
    }
    return (value) => {
      const check = (): boolean => type.safeParse(value).success;
      const result = schema.pattern ? inTime(check) : check();
      if (result === undefined) this.reader.spend(STEPS_OF_STOPPED_CHECK);
      return result === true;
    };
  }
}

function textsFor({ format, pattern, minLength, maxLength }: Shape, text: string, nth: number): string[] {
  const least = Math.min(Number(minLength) || 0, LONGEST_TEXT);
  const own = nth === 0 ? text : `${nth}${text}`;
  const sized = own.padEnd(least, 'x').slice(0, Number(maxLength ?? Infinity));
  const formatted = Object.hasOwn(FORMATS, String(format)) ? FORMATS[String(format)] : undefined;
  const varied = nth === 0 ? formatted : formatted?.replace(/\d|(?=example)/, String(nth + 2));
  const extras = [0, 1, 3, 4, 8, least, Math.ceil(least / 2)].map((extra) => extra + nth);
  const patterned = typeof pattern === 'string' ? textsMatching(pattern, extras) : [];
  return [varied ?? [], sized, patterned, patterned.map((each) => each.padEnd(least, each.at(-1)))].flat();
}

function numbersFor(schema: Shape, nth: number): number[] {
  const bounds = [schema.minimum, schema.exclusiveMinimum, schema.maximum, schema.exclusiveMaximum].filter(
    (bound) => typeof bound === 'number',
  );
  const step = Number(schema.multipleOf) || 1;
  const [low = 0, high = low] = bounds;
  const near = [...(bounds.length === 0 ? [0] : []), ...bounds].flatMap((bound) => {
    const [above, below] = [Math.ceil(bound / step) + nth, Math.floor(bound / step) - nth];
    const isLower = bound === schema.minimum || bound === schema.exclusiveMinimum;
    const skips = bound === schema.exclusiveMinimum || bound === schema.exclusiveMaximum;
    const past = skips && Number.isInteger(bound / step) ? 1 : 0;
    return (isLower || bounds.length === 0 ? above + past : below - past) * step;
  });
  // Without the noise of binary fractions, as in 3 * 0.1.
  return [...near, low + (high - low) / (nth + 2)].map((number) => Number(number.toPrecision(15)));
}
