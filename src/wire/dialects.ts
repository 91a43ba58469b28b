import { isRecord } from '../core/hash.js';
import { asText, at } from './json.js';
import { argumentsOf, type CallEvent, textOf, toolCallOf, usageOf } from './reported.js';

interface DraftCall {
  name: string;
  arguments: string;
  status: CallEvent['status'];
}

const RESPONSE_ENDS = { completed: 'stop', incomplete: 'length', failed: 'error' };

/** Follows the replies whose shape is public: OpenAI's chat completions and responses, the Vercel AI SDK's streams and Ollama's. */
export class Dialect {
  /** Undefined until a frame of a known shape has come. */
  text: string | undefined;
  /** The shape has a closing frame, which has not come yet. */
  open = false;
  finishReason: unknown;
  refusal = false;
  usage: ReturnType<typeof usageOf>;
  readonly #calls = new Map<string, DraftCall>();

  get hasCalls(): boolean {
    return this.#calls.size > 0;
  }

  get calls(): CallEvent[] {
    return [...this.#calls.values()]
      .filter(({ name }) => name !== '')
      .map((call) => ({ type: 'tool-call', ...call, arguments: argumentsOf(call.arguments) }));
  }

  take(frame: unknown): void {
    if (!isRecord(frame)) return;
    if (Array.isArray(frame.choices)) this.#openAi(frame);
    else if (typeof frame.done === 'boolean' && typeof frame.model === 'string') this.#ollama(frame);
    else if (frame.object === 'response' && Array.isArray(frame.output)) this.#wholeResponse(frame);
    else if (typeof frame.type !== 'string') return;
    else if (frame.type.startsWith('response.')) this.#responseEvent(frame);
    else this.#vercel(frame);
  }

  #say(text: unknown): void {
    this.text = (this.text ?? '') + textOf(text);
  }

  #finish(reason: unknown): void {
    this.finishReason = reason ?? this.finishReason;
    this.open = !this.finishReason;
  }

  #call(key: unknown): DraftCall {
    const call = this.#calls.get(asText(key)) ?? { name: '', arguments: '', status: 'attempted' };
    this.#calls.set(asText(key), call);
    return call;
  }

  #wholeCalls(list: unknown): void {
    for (const found of [list ?? []].flat().flatMap((item) => toolCallOf(item) ?? [])) {
      this.#calls.set(`whole ${this.#calls.size}`, { ...found, arguments: asText(found.arguments) });
    }
  }

  #openAi(frame: Record<string, unknown>): void {
    const choice = at(frame.choices, 0);
    const delta = at(choice, 'delta');
    const message = delta ?? at(choice, 'message');
    this.usage = usageOf(frame.usage) ?? this.usage;
    if (!isRecord(message)) return;
    this.#say(message.content || message.refusal);
    this.refusal ||= Boolean(message.refusal);
    this.#finish(at(choice, 'finish_reason'));
    if (delta) this.#callFragments(message.tool_calls);
    else this.#wholeCalls(message.tool_calls);
  }

  #callFragments(list: unknown): void {
    for (const part of [list ?? []].flat()) {
      const key = asText(at(part, 'index') ?? 0);
      const name = textOf(at(part, 'function', 'name'));
      const earlier = this.#calls.get(key);
      // An agent's next step numbers its calls from 0 again.
      if (name && earlier?.name && earlier.arguments) {
        this.#calls.set(`earlier ${this.#calls.size}`, earlier).delete(key);
      }
      const call = this.#call(key);
      call.name = name === call.name ? name : call.name + name;
      call.arguments += asText(at(part, 'function', 'arguments') ?? '');
    }
  }

  #responseEvent({ type, delta, item, response }: Record<string, unknown>): void {
    const isRefusal = type === 'response.refusal.delta';
    this.refusal ||= isRefusal;
    this.#say(type === 'response.output_text.delta' || isRefusal ? delta : '');
    if (type === 'response.output_item.done' && at(item, 'type') === 'function_call') this.#wholeCalls(item);
    this.#endResponse(response);
  }

  #wholeResponse(response: Record<string, unknown>): void {
    this.#say('');
    for (const item of [response.output].flat()) {
      if (at(item, 'type') === 'function_call') this.#wholeCalls(item);
      for (const part of at(item, 'type') === 'message' ? [at(item, 'content')].flat() : []) {
        this.#say(at(part, 'text') ?? at(part, 'refusal'));
        this.refusal ||= at(part, 'type') === 'refusal';
      }
    }
    this.#endResponse(response);
  }

  #endResponse(response: unknown): void {
    this.usage = usageOf(at(response, 'usage')) ?? this.usage;
    this.#finish(at(RESPONSE_ENDS, asText(at(response, 'status'))));
  }

  #ollama(frame: Record<string, unknown>): void {
    this.#say(at(frame.message, 'content') ?? frame.response);
    this.#wholeCalls(at(frame.message, 'tool_calls'));
    this.#finish(frame.done ? (frame.done_reason ?? 'stop') : undefined);
  }

  #vercel(frame: Record<string, unknown>): void {
    const { type, toolCallId } = frame;
    if (type === 'text-delta') this.#say(frame.delta ?? frame.textDelta ?? frame.text);
    else if (type === 'start-step' || type === 'text-start') this.#say('');
    else if (type === 'finish' && this.text !== undefined) this.finishReason = frame.finishReason ?? 'stop';
    else if (toolCallId === undefined) return;
    else {
      this.#say('');
      const call = this.#call(toolCallId);
      if (typeof frame.toolName === 'string') call.name = frame.toolName;
      if (type === 'tool-input-delta') call.arguments += textOf(frame.inputTextDelta);
      if (frame.input !== undefined) call.arguments = asText(frame.input);
      if (type === 'tool-output-available') call.status = 'executed';
      if (type === 'tool-output-denied') call.status = 'denied';
    }
    this.#finish(undefined);
  }
}

/** A line of the Vercel AI SDK's older data stream, such as `0:"Hello"`, as the frame that later versions send. */
export function fromDataStream(code: string, value: unknown): unknown {
  const toolCallId = at(value, 'toolCallId');
  if (code === '0') return { type: 'text-delta', delta: value };
  if (code === '3') return { type: 'error', errorText: value };
  if (code === '9')
    return { type: 'tool-input-available', toolCallId, toolName: at(value, 'toolName'), input: at(value, 'args') };
  if (code === 'a') return { type: 'tool-output-available', toolCallId };
  if (code === 'd') return { type: 'finish', finishReason: at(value, 'finishReason') };
  return code === 'f' ? { type: 'start-step' } : { type: 'data', data: code === 'g' ? null : value };
}
