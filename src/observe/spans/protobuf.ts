import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import { LIMITS } from '../../core/limits.js';
import type { Json } from '../../wire/json.js';

type Scalar = keyof typeof SCALARS;
/** By field number: its name in OTLP's JSON, its type, and whether it repeats. */
type Fields = Record<number, [name: string, type: Scalar | Message, repeats?: true]>;
type Message = 'span' | 'event' | 'status' | 'pair' | 'value' | 'list' | 'pairs';

const SCALARS = {
  string: (reader: BinaryReader) => reader.string(),
  id: (reader: BinaryReader) => Buffer.from(reader.bytes()).toString('hex'),
  time: (reader: BinaryReader) => Number(reader.fixed64()),
  flags: (reader: BinaryReader) => reader.fixed32(),
  integer: (reader: BinaryReader) => Number(reader.int64()),
  double: (reader: BinaryReader) => reader.double(),
  boolean: (reader: BinaryReader) => reader.bool(),
};

/** The fields of opentelemetry/proto/trace/v1/trace.proto that are read. */
export const MESSAGES: Record<Message, Fields> = {
  span: {
    1: ['traceId', 'id'],
    2: ['spanId', 'id'],
    4: ['parentSpanId', 'id'],
    5: ['name', 'string'],
    6: ['kind', 'integer'],
    7: ['startTimeUnixNano', 'time'],
    8: ['endTimeUnixNano', 'time'],
    9: ['attributes', 'pair', true],
    10: ['droppedAttributesCount', 'integer'],
    11: ['events', 'event', true],
    12: ['droppedEventsCount', 'integer'],
    15: ['status', 'status'],
    16: ['flags', 'flags'],
  },
  event: { 2: ['name', 'string'], 3: ['attributes', 'pair', true], 4: ['droppedAttributesCount', 'integer'] },
  status: { 2: ['message', 'string'], 3: ['code', 'integer'] },
  pair: { 1: ['key', 'string'], 2: ['value', 'value'] },
  value: {
    1: ['stringValue', 'string'],
    2: ['boolValue', 'boolean'],
    3: ['intValue', 'integer'],
    4: ['doubleValue', 'double'],
    5: ['arrayValue', 'list'],
    6: ['kvlistValue', 'pairs'],
  },
  list: { 1: ['values', 'value', true] },
  pairs: { 1: ['values', 'pair', true] },
};

/** A few bytes make an object, so the size of a request does not bound its memory. */
const MOST_FIELDS_A_SPAN = 500_000;

/** The spans of an export request, one at a time, each as OTLP's JSON has it. It throws where the bytes are not one. */
export function* spansInProtobuf(request: Uint8Array): Iterable<Json> {
  for (const resource of fieldsAt(request, 1))
    for (const scope of fieldsAt(resource, 2))
      for (const span of fieldsAt(scope, 2)) yield decode(span, 'span', 0, { left: MOST_FIELDS_A_SPAN });
}

function* fieldsAt(bytes: Uint8Array, wanted: number): Iterable<Uint8Array> {
  const reader = new BinaryReader(bytes);
  while (reader.pos < reader.len) {
    const [number, wire] = reader.tag();
    if (number === wanted && wire === WireType.LengthDelimited) yield reader.bytes();
    else reader.skip(wire, number);
  }
}

function decode(bytes: Uint8Array, message: Message, depth: number, fields: { left: number }): Json {
  if (depth > LIMITS.nesting) throw new Error('a value is nested too deeply');
  const reader = new BinaryReader(bytes);
  const json: Json = {};
  while (reader.pos < reader.len) {
    fields.left -= 1;
    if (fields.left < 0) throw new Error('a span has too many fields');
    const [number, wire] = reader.tag();
    const field = MESSAGES[message][number];
    if (!field) {
      reader.skip(wire, number);
      continue;
    }
    const [name, type, repeats] = field;
    const value =
      type in SCALARS ? SCALARS[type as Scalar](reader) : decode(reader.bytes(), type as Message, depth + 1, fields);
    if (repeats) json[name] ??= [];
    if (repeats) (json[name] as unknown[]).push(value);
    else json[name] = value;
  }
  return json;
}
