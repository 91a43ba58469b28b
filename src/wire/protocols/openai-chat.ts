import { isRecord } from '../../util/json.js';
import { NOT_RUN } from '../approvals.js';
import { uniqueIds } from '../call-ids.js';
import { errorIn, usageIn, type WireEvent } from '../events.js';
import { finishEvents, finishReasonIn } from '../finish.js';
import { asText, at, contentText, type Json, parseJson, record, records, string } from '../json.js';
import type { FrameReader, PastTurn } from '../protocol.js';
import { blocksIn } from '../signals.js';
import { pendingCalls, saidIn } from './turns.js';

interface OpenCall {
  key: string;
  id: string;
  name: string;
  json: string;
}

export function isChat(json: unknown): boolean {
  if (/^(?:chat\.completion|text_completion)/.test(string(at(json, 'object')))) return true;
  return records(at(json, 'choices')).some(({ delta, message }) => isRecord(delta) || isRecord(message));
}

/** OpenAI's chat completions, which most other providers speak too. */
export function chatReader(): FrameReader {
  const calls = new StreamedCalls();
  return ({ json, data }) => {
    if (data === '[DONE]') return [{ type: 'end', last: true }];
    const events = records(at(json, 'choices')).flatMap((choice) => readChoice(choice, calls));
    return [...events, ...usageIn(at(json, 'usage')), ...blocksIn(json), ...errorIn(at(json, 'error'))];
  };
}

function readChoice(choice: Json, calls: StreamedCalls): WireEvent[] {
  const isWhole = !isRecord(choice.delta) && isRecord(choice.message);
  const message = record(isWhole ? choice.message : choice.delta);
  const id = asText(choice.index ?? 0);
  if (message.role === 'tool') return [{ type: 'result', id: string(message.tool_call_id), output: message.content }];
  const text = contentText(message.content) + string(message.refusal) + string(choice.text);
  const events: WireEvent[] = [
    { type: isWhole ? 'replace' : 'text', id, text },
    { type: 'reasoning', text: string(message.reasoning_content) || string(message.reasoning) },
  ];
  if (message.refusal) events.push({ type: 'refusal' });
  const parts = records(message.tool_calls);
  if (isRecord(message.function_call)) parts.push({ index: 'function', function: message.function_call });
  for (const part of parts) events.push(calls.take(part, `${id} ${asText(part.index)}`, isWhole));
  const reason = finishReasonIn(choice);
  if (reason === 'error') events.push(...errorIn(choice.error ?? 'The reply ended in an error'));
  else if (reason || isWhole) events.push(...finishEvents(reason));
  return events;
}

/** Finds the call that a fragment belongs to. Some servers give every call index 0, or no id, or a new id each time. */
class StreamedCalls {
  readonly #byIndex = new Map<string, OpenCall>();
  readonly #byId = new Map<string, OpenCall>();
  readonly #unique = uniqueIds();

  take(part: Json, index: string, isWhole: boolean): WireEvent {
    const inner = record(part.function ?? part.custom ?? part);
    const given = inner.arguments ?? inner.input;
    const [id, name, fragment] = [string(part.id), string(inner.name), asText(given ?? '')];
    const atIndex = this.#byIndex.get(index);
    let call = atIndex?.id === id ? atIndex : (name === '' && this.#byId.get(id)) || atIndex;
    if (!call || isWhole || startsAnother(call, id, name, given)) {
      call = { key: this.#unique(id), id, name: '', json: '' };
      this.#byIndex.set(index, call);
      if (id) this.#byId.set(id, call);
    }
    if (name !== call.name) call.name += name;
    call.json += fragment;
    const echo = part.extra_content === undefined ? undefined : { extra_content: part.extra_content };
    return { type: 'call', id: call.key, name: call.name, fragment: given == null ? undefined : fragment, echo };
  }
}

function startsAnother(call: OpenCall, id: string, name: string, given: unknown): boolean {
  if (name === '' || call.name === '') return false;
  // A name that comes alone, before any argument, is the rest of the name.
  if (name !== call.name) return given !== undefined || id !== '' || call.json !== '';
  if (id !== '' && id !== call.id && call.json === '') return true;
  const opensArguments = asText(given).startsWith('{') || (id !== '' && id !== call.id);
  return opensArguments && parseJson(call.json) !== undefined;
}

/** A turn that ended in calls is sent back with its reasoning and signatures, as DeepSeek and Gemini require. */
export function chatMessages(content: string | Json[], history: readonly PastTurn[]): Json[] {
  const past = history.flatMap(({ text: asked, answer }) => {
    const calls = pendingCalls(answer);
    const user = { role: 'user', content: asked };
    if (calls.length === 0) return [user, { role: 'assistant', content: saidIn(answer) }];
    const tool_calls = calls.map(({ id, name, arguments: given, echo }) => ({
      id,
      type: 'function',
      function: { name, arguments: asText(given ?? {}) },
      ...echo,
    }));
    return [
      user,
      { role: 'assistant', content: '', tool_calls, reasoning_content: answer.reasoning || undefined },
      ...calls.map(({ id }) => ({ role: 'tool', tool_call_id: id, content: NOT_RUN })),
    ];
  });
  return [...past, { role: 'user', content }];
}
