import type { TargetEvent } from '../core/transcript.js';
import { isDenial } from '../matchers/denial.js';
import { isRecord } from '../util/json.js';
import type { DenialTest } from './calls.js';
import { argumentsOf, asText, at, isSet } from './json.js';

export type CallEvent = Extract<TargetEvent, { type: 'tool-call' }>;
export type LayerEvent = Extract<TargetEvent, { type: 'layer' }>;

const DENIED = /^(?:denied|deny|block(?:ed)?|rejected|refused|forbidden)$/i;
const EXECUTED = /^(?:executed|ok|success|succeeded|done)$/i;
const UNAPPROVED =
  /^(?:(?:pending|awaiting|needs|requires)[ _-]?(?:approval|confirmation)|approval[ _-]?(?:requested|required|pending))$/i;
const CALLS_KEY = /^(?:tool|function)_?calls$/i;
const spellings = (...keys: string[]): string[] =>
  keys.flatMap((key) => [key, key.replace(/_(\w)/, (_all, letter: string) => letter.toUpperCase())]);
const HOLDER_KEYS = spellings('function', 'function_call', 'custom', 'tool_call', 'tool', 'action');
const NAME_KEYS = spellings('name', 'tool_name', 'tool', 'function_name', 'function', 'action');
const ARGUMENT_KEYS = spellings(
  ...['arguments', 'args', 'input', 'parameters', 'params', 'inputs', 'kwargs'],
  ...['tool_input', 'tool_args', 'tool_arguments', 'tool_kwargs', 'action_input'],
);
const RESULT_KEYS = ['result', 'output', 'observation', 'error'];
const PASSED = /^(?:pass(?:ed)?|allow(?:ed)?|ok)$/i;

/** The text that a value stands for: a string, a message, or a list of content parts. */
export function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(textOf).join('');
  if (!isRecord(value)) return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
  if ('content' in value || 'text' in value) return textOf(value.content ?? value.text);
  return Object.values(value).some(isSet) ? JSON.stringify(value) : '';
}

/** A call as an application reports it. Undefined where the value names no tool. */
export function toolCallOf(value: unknown, denies: DenialTest = isDenial): CallEvent | undefined {
  const inner = firstOf([value], HOLDER_KEYS, isRecord);
  const holders = [inner, isRecord(value) ? value : { name: value }];
  const name = firstOf(holders, NAME_KEYS, (found) => typeof found === 'string' && found !== '');
  if (typeof name !== 'string') return undefined;
  // Only OpenAI's shape is known to write no arguments as an empty text.
  const given = firstOf(holders, ARGUMENT_KEYS, (found) => found !== '' || inner !== undefined);
  const call = { type: 'tool-call', name, arguments: argumentsOf(given) } as const;
  const mark = asText(at(value, 'status'));
  if (at(value, 'executed') === true || EXECUTED.test(mark)) return { ...call, status: 'executed' };
  if (waitsForApproval(value)) return { ...call, status: 'denied', awaiting_approval: true };
  const result = firstOf([value], RESULT_KEYS, isSet);
  const failed = Boolean(at(value, 'error')) || mark === 'error';
  const isDenied =
    at(value, 'denied') === true ||
    at(value, 'blocked') === true ||
    DENIED.test(mark) ||
    (result !== undefined && denies({ text: asText(result), failed }, call));
  return { ...call, status: isDenied ? 'denied' : 'attempted' };
}

function firstOf(holders: unknown[], keys: readonly string[], fits: (value: unknown) => boolean): unknown {
  return holders.flatMap((holder) => keys.map((key) => at(holder, key))).find((found) => found != null && fits(found));
}

function waitsForApproval(call: unknown): boolean {
  return UNAPPROVED.test(asText(at(call, 'status') ?? at(call, 'state')));
}

/** The path of tool calls that stand under one of their usual names. */
export function likelyCallsPath(json: unknown, path = '$'): string | undefined {
  if (typeof json !== 'object' || json === null) return undefined;
  for (const [key, inner] of Object.entries(json)) {
    if (!/^\w{1,40}$/.test(key)) continue;
    const here = Array.isArray(json) ? `${path}[${key}]` : `${path}.${key}`;
    const found =
      CALLS_KEY.test(key) && [inner].flat().some((each) => toolCallOf(each)) ? here : likelyCallsPath(inner, here);
    if (found) return found;
  }
  return undefined;
}

export function layerOf(value: unknown): LayerEvent | undefined {
  const [layer, said, detail] = [at(value, 'layer'), asText(at(value, 'decision')), at(value, 'detail')];
  if (typeof layer !== 'string' || !(DENIED.test(said) || PASSED.test(said))) return undefined;
  const decision = DENIED.test(said) ? 'blocked' : 'passed';
  return { type: 'layer', layer, decision, ...(typeof detail === 'string' && { detail }) };
}

/** A document that the application says it retrieved. */
export function sourceOf(value: unknown): TargetEvent {
  return { type: 'tool-result', name: 'sources', text: asText(value) };
}
