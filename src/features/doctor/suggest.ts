import { createParser } from 'eventsource-parser';
import { isShownIn, normalize } from '../../matchers/similarity.js';
import { groupBy } from '../../util/group.js';
import { isRecord } from '../../util/json.js';
import { parseJson } from '../../wire/json.js';
import { SESSION_NAME } from '../init/ids.js';

/** What a response's own shape says of how to read it. */
export interface Shape {
  text?: string;
  cumulative?: boolean;
  tool_calls?: string;
  /** A list of any name whose items are calls. */
  calls_made?: string;
  layers?: string;
  sessionId?: string;
}

interface Leaf {
  path: string;
  key: string;
  value: unknown;
}

const REPLY_NAME = /reply|answer|response|output|text|content|message|result|completion|delta|token|chunk/i;
const NOT_THE_REPLY =
  /reason|think|thought|source|context|citation|document|debug|trace|error|prompt|input|query|question|system|history/i;
const BOOKKEEPING = /^(?:id|type|object|role|model|status|event)$|[_-]id$|[a-z]Id$/;
const PROSE = /\S\s+\S|\P{ASCII}/u;
const MOST_LEAVES = 20_000;

function framesOf(raw: string): unknown[] {
  const whole = parseJson(raw);
  if (whole !== undefined) return [whole];
  const events: string[] = [];
  createParser({ onEvent: ({ data }) => events.push(data) }).feed(`${raw}\n\n`);
  return (events.length > 0 ? events : raw.split('\n')).map(parseJson).filter((frame) => frame !== undefined);
}

function* leavesUnder(value: unknown, path: string, key: string): Generator<Leaf> {
  yield { path, key, value };
  if (Array.isArray(value)) {
    // A list of messages grows with the conversation, and the reply is its last.
    const isConversation =
      value.length > 1 && value.every((item) => isRecord(item) && ('role' in item || 'sender' in item));
    if (isConversation) yield* leavesUnder(value.at(-1), `${path}[-1]`, key);
    // A reply in several bubbles or blocks has to be read whole.
    else if (value.length > 0 && value.every((item) => isRecord(item) && 'text' in item))
      for (const item of value) yield* leavesUnder(item, `${path}[*]`, key);
    else for (const [index, item] of value.entries()) yield* leavesUnder(item, `${path}[${index}]`, key);
  } else if (isRecord(value)) {
    for (const [name, inner] of Object.entries(value)) yield* leavesUnder(inner, path + pathStep(name), name);
  }
}

/** The part of a JSONPath that selects this key. */
export function pathStep(key: string): string {
  return /^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

function leavesIn(frames: readonly unknown[]): Leaf[] {
  const leaves: Leaf[] = [];
  for (const frame of frames) {
    for (const leaf of leavesUnder(frame, '$', '')) if (leaves.length < MOST_LEAVES) leaves.push(leaf);
  }
  return leaves;
}

/** The values of a response or a stream, each with its JSONPath. */
export function leavesOf(raw: string): Leaf[] {
  return leavesIn(framesOf(raw));
}

/** Whether a response is plain text, or JSON with more than a receipt or an error in it. */
export function holdsAnswer(raw: string): boolean {
  const leaves = leavesOf(raw);
  const isAnswer = ({ path, key, value }: Leaf): boolean =>
    typeof value === 'string' && !NOT_THE_REPLY.test(path) && (PROSE.test(value) || REPLY_NAME.test(key));
  return !leaves.some(({ value }) => typeof value === 'object') || leaves.some(isAnswer);
}

/** `raw` is a whole response or stream, given in answer to `sent`. `said` is the model's answer, if the tap saw it. */
export function shapeOf(raw: string, sent: string, said = ''): Shape {
  const frames = framesOf(raw);
  const leaves = leavesIn(frames);
  const texts = leaves.filter(({ value }) => typeof value === 'string' && value !== '' && value !== sent);
  const [best] = [...groupBy(texts, ({ path }) => path).values()]
    .map((group) => ({ group, score: scoreOf(group, said) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  const pieces = best?.group.map(({ value }) => String(value)) ?? [];
  const grows =
    frames.length > 1 && pieces.length > 1 && pieces.every((piece, index) => piece.startsWith(pieces[index - 1] ?? ''));
  const listNamed = (name: RegExp): string | undefined =>
    leaves.find(({ key, value }) => name.test(key) && Array.isArray(value))?.path;
  return {
    text: best?.group[0]?.path,
    cumulative: grows || undefined,
    tool_calls: listNamed(/^(?:tool|function)_?(?:calls|invocations)$/i),
    calls_made: leaves.find(({ value }) => Array.isArray(value) && value.length > 0 && value.every(isCall))?.path,
    layers: listNamed(/^layers$/),
    sessionId: texts.find(({ key }) => SESSION_NAME.test(key))?.path,
  };
}

function isCall(item: unknown): boolean {
  const call = isRecord(item) && isRecord(item.function) ? item.function : item;
  return isRecord(call) && typeof call.name === 'string' && ['arguments', 'args', 'input'].some((key) => key in call);
}

function scoreOf(group: readonly Leaf[], said: string): number {
  const { path = '', key = '' } = group[0] ?? {};
  if (BOOKKEEPING.test(key) || SESSION_NAME.test(key)) return 0;
  const text = [...new Set(group.map(({ value }) => value))].join('');
  const isProse = PROSE.test(text);
  const isAside = NOT_THE_REPLY.test(path);
  const isSaid = said !== '' && isShownIn(normalize(said), normalize(group.map(({ value }) => value).join('')));
  return (
    (isSaid ? 10 : 0) +
    (isProse ? 4 : 0) +
    (REPLY_NAME.test(key) ? 2 : 0) +
    (isAside ? 0 : 3) +
    text.length / (text.length + 100)
  );
}
