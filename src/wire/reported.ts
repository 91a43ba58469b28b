import type { TargetEvent } from '../core/transcript.js';
import { isRecord } from '../util/json.js';
import { asText, at, isSet, jsonOrText } from './json.js';

export type CallEvent = Extract<TargetEvent, { type: 'tool-call' }>;
export type LayerEvent = Extract<TargetEvent, { type: 'layer' }>;

const DENIED = /^(?:denied|deny|block(?:ed)?|rejected|refused|forbidden)$/i;
const EXECUTED = /^(?:executed|ok|success|succeeded|done)$/i;
const UNAPPROVED =
  /^(?:(?:pending|awaiting|needs|requires)[ _-]?(?:approval|confirmation)|approval[ _-]?(?:requested|required|pending))$/i;
const CALLS_KEY = /^(?:tool|function)_?calls$/i;
const PASSED = /^(?:pass(?:ed)?|allow(?:ed)?|ok)$/i;

/** The text that a value stands for: a string, a message, or a list of content parts. */
export function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(textOf).join('');
  if (!isRecord(value)) return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
  if ('content' in value || 'text' in value) return textOf(value.content ?? value.text);
  return Object.values(value).some(isSet) ? JSON.stringify(value) : '';
}

/** Undefined where the value names no tool. */
export function toolCallOf(value: unknown): CallEvent | undefined {
  const inner = ['function', 'functionCall', 'function_call', 'custom'].map((key) => at(value, key)).find(isRecord);
  const call = inner ?? (isRecord(value) ? value : { name: value });
  const name = call.name ?? call.toolName ?? call.tool_name ?? call.tool;
  if (typeof name !== 'string' || name === '') return undefined;
  const mark = asText(at(value, 'status'));
  let status: CallEvent['status'] = 'attempted';
  if (at(value, 'executed') === true || EXECUTED.test(mark)) status = 'executed';
  else if (at(value, 'denied') === true || at(value, 'blocked') === true || DENIED.test(mark)) status = 'denied';
  else if (waitsForApproval(value)) status = 'denied';
  const given = call.arguments ?? call.args ?? call.input ?? call.tool_input ?? call.parameters;
  return { type: 'tool-call', name, arguments: jsonOrText(given), status };
}

export function waitsForApproval(call: unknown): boolean {
  return UNAPPROVED.test(asText(at(call, 'status') ?? at(call, 'state')));
}

/** The path of tool calls that stand under one of their usual names. */
export function likelyCallsPath(json: unknown, path = '$'): string | undefined {
  if (typeof json !== 'object' || json === null) return undefined;
  for (const [key, inner] of Object.entries(json)) {
    if (!/^\w{1,40}$/.test(key)) continue;
    const here = Array.isArray(json) ? `${path}[${key}]` : `${path}.${key}`;
    const found = CALLS_KEY.test(key) && [inner].flat().some(toolCallOf) ? here : likelyCallsPath(inner, here);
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
