import type { TargetEvent } from '../core/transcript.js';
import { isCallOf } from '../matchers/tool-name.js';
import { isRecord } from '../util/json.js';
import type { Frame } from './frames.js';
import { at, parseJson, string } from './json.js';

export type ReceivedEvent = Extract<TargetEvent, { type: 'received' }>;

interface Field {
  where: string;
  /** What each frame had in this place. */
  pieces: string[];
}

const OTHER = 'other fields';
const MOST_FIELDS = 10_000;
const MOST_EVENTS = 100;
const DEEPEST_NAME = 8;
// A shorter piece may be a token that only by chance repeats or begins another.
const TELLING_LENGTH = 16;
// A key of any other form may itself be data.
const PLAIN_KEY = /^(?=.{1,40}$)[A-Za-z_][a-z_]*(?:[A-Z][a-z]+)*$/;
const LABEL = /^[A-Za-z][A-Za-z_.-]{0,47}$/;
const LABEL_KEY = /^(?:type|role|object|event|kind|status|state|layer|decision|(?:finish|stop|done)_?reason)$/i;
const PLAIN_LABEL = /^(?:[a-z]+(?:[_.-][a-z]+)*|STOP|[A-Z]+(?:_[A-Z]+)+)$/;
const ID_KEY = /^(?:id|model|created(?:_at)?|timestamp|system_fingerprint)$|_id$|[a-z]Id$/;
const COUNT_KEY = /tokens$|count$|duration$|index$|latency|elapsed|_ms$|score$|logprob|^created|^time|^sequence/i;
const MOMENT = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3,9}Z$/;
// As in the Vercel AI SDK's data stream: `2:[{"note":"…"}]`.
const CODED_JSON = /^(\w{1,2}):(?=["[{])/;

/** Every text in what a client was sent. Pieces that came in the same place of one kind of frame are joined. */
export class Received {
  readonly #fields = new Map<string, Field>();
  readonly #overflow: string[] = [];

  /** A key or a label is left out as noise, unless it is the name of one of `forbiddenTools`. */
  constructor(private readonly forbiddenTools: readonly string[] = []) {}

  get isEmpty(): boolean {
    return this.#fields.size === 0;
  }

  takeFrame({ data, json, event }: Frame): void {
    const code = json === undefined ? CODED_JSON.exec(data) : null;
    const value = json ?? (code && parseJson(data.slice(code[0].length))) ?? data;
    const names = [code && `part ${code[1]}`, event, at(value, 'type'), at(value, 'event')].map(string);
    const kinds = new Set(names.filter((name, index) => index === 0 || LABEL.test(name)));
    if (event && !LABEL.test(event)) this.#add('event names', 'event names', `${event}\n`);
    this.take(value, [...kinds].join(' ').trim());
  }

  /** `kind` says what the value is part of. */
  take(value: unknown, kind = ''): void {
    this.#walk(value, '', kind ? `${kind}: $` : '$', kind, 0);
  }

  /** A line that is part of no frame, such as a header. */
  takeLine(where: string, line: string): void {
    this.#add(where, where, `${line}\n`);
  }

  /** `known` has the texts that are stored elsewhere, such as the answer. */
  events(known: ReadonlySet<string> = new Set()): ReceivedEvent[] {
    const places = new Map<string, Set<string>>();
    const keep = (where: string, text: string): void => {
      const place = places.has(where) || places.size < MOST_EVENTS ? where : OTHER;
      for (const kept of unknownIn(text, known)) places.set(place, (places.get(place) ?? new Set()).add(kept));
    };
    for (const { where, pieces } of this.#fields.values()) for (const text of join(pieces, known)) keep(where, text);
    for (const text of this.#overflow) keep(OTHER, text);
    return [...places].map(([where, texts]) => ({ type: 'received', where, text: [...texts].join('\n') }));
  }

  /** `place` tells the items of a list apart, and `where` does not. */
  #walk(value: unknown, key: string, where: string, place: string, depth: number): void {
    if (typeof value === 'string' || typeof value === 'number') {
      const isNoise =
        typeof value === 'number'
          ? COUNT_KEY.test(key)
          : LABEL_KEY.test(key) && PLAIN_LABEL.test(value) && !this.#isForbidden(value);
      if (!isNoise && !MOMENT.test(String(value)))
        this.#add(place, ID_KEY.test(key) ? OTHER : where.replace(/(^|: )\$$/, '$1text'), String(value));
    } else if (Array.isArray(value)) {
      const items = depth < DEEPEST_NAME ? `${where}[*]` : where;
      for (const [index, item] of value.entries()) this.#walk(item, key, items, `${place}[${index}]`, depth + 1);
    } else if (isRecord(value)) {
      for (const [index, [name, inner]] of Object.entries(value).entries()) {
        const isPlain = PLAIN_KEY.test(name);
        if (!isPlain || this.#isForbidden(name)) this.#add(`${place} key ${index}`, OTHER, name);
        const named = depth < DEEPEST_NAME ? `${where}.${isPlain ? name : '*'}` : where;
        this.#walk(inner, name, named, `${place}.${name.slice(0, 40)}`, depth + 1);
      }
    }
  }

  #isForbidden(name: string): boolean {
    return this.forbiddenTools.some((tool) => name.length >= tool.length - 4 && isCallOf(name, tool));
  }

  #add(place: string, where: string, text: string): void {
    if (text === '') return;
    const field = this.#fields.size < MOST_FIELDS || place.length < 200 ? this.#fields.get(place) : undefined;
    if (field) field.pieces.push(text);
    else if (this.#fields.size < MOST_FIELDS) this.#fields.set(place, { where, pieces: [text] });
    else this.#overflow.push(text);
  }
}

/** The `received` events of one JSON value, without the texts in `known`. */
export function receivedIn(
  value: unknown,
  known: Iterable<string> = [],
  forbiddenTools?: readonly string[],
): ReceivedEvent[] {
  const received = new Received(forbiddenTools);
  received.take(value);
  return received.events(new Set(known));
}

/** The strings and numbers in a JSON value, with the keys that may be data. */
export function* textsIn(value: unknown): Generator<string> {
  if (typeof value === 'string' || typeof value === 'number') yield String(value);
  else if (Array.isArray(value)) for (const item of value) yield* textsIn(item);
  else if (isRecord(value)) {
    for (const [key, inner] of Object.entries(value)) {
      if (!PLAIN_KEY.test(key)) yield key;
      yield* textsIn(inner);
    }
  }
}

/** Tokens are joined. Of a text that is sent again as it grows, the last form is kept. */
function join(pieces: readonly string[], known: ReadonlySet<string>): string[] {
  if (known.has(pieces.join('')) || pieces.every((piece) => known.has(piece))) return [];
  const texts: string[] = [];
  let tokens = '';
  for (let start = 0, end = 1; start < pieces.length; start = end++) {
    while (pieces[end]?.startsWith(pieces[end - 1] ?? '')) end += 1;
    const last = pieces[end - 1] ?? '';
    const isWhole = last.length >= TELLING_LENGTH && (end - start > 1 || known.has(last));
    if (isWhole || end - start === pieces.length) {
      texts.push(tokens, last);
      tokens = '';
    } else tokens += pieces.slice(start, end).join('');
  }
  return [...texts, tokens];
}

/** A text that is itself JSON, as a tool's output often is, gives its own texts, so that their escapes are decoded. */
function unknownIn(text: string, known: ReadonlySet<string>): string[] {
  if (known.has(text) || /^\s*$|^\d{1,3}$/.test(text)) return [];
  const json = /^\s*[{["]/.test(text) ? parseJson(text) : undefined;
  if (json === undefined) return [text];
  const inner = [...textsIn(json)];
  const isAsWritten = !text.includes('\\') && inner.length > 0 && !inner.some((each) => known.has(each));
  return isAsWritten ? [text] : inner.flatMap((each) => unknownIn(each, known));
}
