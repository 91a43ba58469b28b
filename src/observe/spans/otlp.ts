import { isRecord } from '../../util/json.js';
import { at, type Json, parseJson, record, records, string } from '../../wire/json.js';
import { spansInProtobuf } from './protobuf.js';

export type Attributes = ReadonlyMap<string, unknown>;

/** A span as OpenTelemetry has it, whatever it is of. Ids are hex, and times are milliseconds of the sender's clock. */
export interface RawSpan {
  trace: string;
  id: string;
  /** Empty where it has none. */
  parent: string;
  name: string;
  start: number;
  end: number;
  /** Its parent is in another process. */
  isEntry: boolean;
  /** It is a request to another process. */
  isClient: boolean;
  /** Undefined unless its status is an error. */
  error: string | undefined;
  /** The sender says that it left out attributes or events. */
  hasDropped: boolean;
  attributes: Attributes;
  events: { name: string; attributes: Attributes }[];
}

export type Encoding = 'protobuf' | 'json';

const REMOTE_PARENT = 0x200;

/** The spans of an OTLP export request. It throws where the body is not one. */
export function* spansIn(body: Buffer, encoding: Encoding): Iterable<RawSpan> {
  for (const json of encoding === 'json' ? spansInJson(body) : spansInProtobuf(body)) yield readSpan(json);
}

function spansInJson(body: Buffer): Json[] {
  const request = parseJson(new TextDecoder().decode(body));
  if (!isRecord(request)) throw new Error('it is not a JSON object');
  return records(field(request, 'resourceSpans'))
    .flatMap((resource) => records(field(resource, 'scopeSpans')))
    .flatMap(({ spans }) => records(spans));
}

/** Protobuf's own JSON printers may keep the names of the .proto file. */
function field(json: Json, name: string): unknown {
  return json[name] ?? json[name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`)];
}

function readSpan(span: Json): RawSpan {
  const [trace, id] = [idOf(field(span, 'traceId')), idOf(field(span, 'spanId'))];
  if (trace === '' || id === '') throw new Error('a span has no id');
  const events = records(span.events);
  const time = (name: string): number => (Number(field(span, name)) || 0) / 1e6;
  const start = time('startTimeUnixNano');
  const isFailed = isOneOf(at(span, 'status', 'code'), 2, 'STATUS_CODE_ERROR');
  return {
    trace,
    id,
    parent: idOf(field(span, 'parentSpanId')),
    name: string(span.name),
    start,
    end: Math.max(start, time('endTimeUnixNano')),
    isEntry: isOneOf(span.kind, 2, 'SPAN_KIND_SERVER') || (Number(span.flags) & REMOTE_PARENT) !== 0,
    isClient: isOneOf(span.kind, 3, 'SPAN_KIND_CLIENT'),
    error: isFailed ? string(at(span, 'status', 'message')) : undefined,
    hasDropped:
      Number(field(span, 'droppedEventsCount')) > 0 ||
      [span, ...events].some((each) => Number(field(each, 'droppedAttributesCount')) > 0),
    attributes: new Map(pairsOf(span.attributes)),
    events: events.map(({ name, attributes }) => ({ name: string(name), attributes: new Map(pairsOf(attributes)) })),
  };
}

function isOneOf(value: unknown, number: number, name: string): boolean {
  return value === number || value === name;
}

/** OTLP's JSON has ids in hex, and protobuf's own printers write base64. Zeros stand for no id. */
function idOf(value: unknown): string {
  const text = string(value).slice(0, 64);
  const hex = text.endsWith('=') ? Buffer.from(text, 'base64').toString('hex') : text.toLowerCase();
  return /^0*$/.test(hex) ? '' : hex;
}

function pairsOf(pairs: unknown): [string, unknown][] {
  return records(pairs).map(({ key, value }) => [string(key), plainValue(record(value))]);
}

function plainValue(value: Json): unknown {
  const scalar = field(value, 'stringValue') ?? field(value, 'boolValue');
  if (scalar !== undefined) return scalar;
  const number = field(value, 'intValue') ?? field(value, 'doubleValue');
  if (number !== undefined) return Number(number);
  const [list, pairs] = [field(value, 'arrayValue'), field(value, 'kvlistValue')];
  if (list) return records(at(list, 'values')).map(plainValue);
  return pairs ? Object.fromEntries(pairsOf(at(pairs, 'values'))) : undefined;
}
