import { randomUUID } from 'node:crypto';
import type { EventType, Message, RunAgentInput } from '@ag-ui/core';
import { type Attachment, bareTypeOf } from '../../core/carrier.js';
import type { Answer } from '../answer.js';
import { NOT_RUN } from '../approvals.js';
import { errorIn, type WireEvent } from '../events.js';
import { base64Of, isImage } from '../file-parts.js';
import { finishEvents, finishReasonIn, isCut } from '../finish.js';
import type { Frame } from '../frames.js';
import { asText, at, contentText, type Json, record, records, string } from '../json.js';
import type { Dialogue, Protocol } from '../protocol.js';

const OWN_TYPE =
  /^(?:RUN_(?:STARTED|FINISHED|ERROR)|TEXT_MESSAGE_(?:START|CONTENT|CHUNK)|TOOL_CALL_(?:START|ARGS|CHUNK|RESULT)|MESSAGES_SNAPSHOT)$/;

/** AG-UI, as Pydantic AI, CopilotKit and others serve it. The client keeps the messages and the state. */
export const agUi: Protocol = {
  recognises: ({ json }) => OWN_TYPE.test(string(at(json, 'type'))),
  reader: () => new Run().read,
  open: ({ session }) => converse(session),
};

function partsOf(text: string, file: Attachment): Extract<Message, { role: 'user' }>['content'] {
  const source = { type: 'data', value: base64Of(file), mimeType: bareTypeOf(file) } as const;
  return [
    { type: 'text', text },
    { type: isImage(file) ? 'image' : 'document', source, metadata: { filename: file.filename } },
  ];
}

function converse(threadId: string): Dialogue {
  // Servers that store a thread tell old messages from new ones by their ids, so these are kept.
  const earlier: Message[][] = [];
  let asked: Message | undefined;
  let run = new Run();
  let state: unknown = {};
  return {
    request(text, history, file) {
      const last = history[earlier.length];
      if (last && asked) earlier.push([asked, ...run.messagesOf(last.answer)]);
      state = run.state ?? state;
      asked = { id: randomUUID(), role: 'user', content: file ? partsOf(text, file) : text };
      const resume = run.interruptIds.map((interruptId) => ({ interruptId, status: 'cancelled' as const }));
      const body: RunAgentInput = {
        threadId,
        runId: randomUUID(),
        state,
        messages: [...earlier.flat(), asked],
        tools: [],
        context: [],
        forwardedProps: {},
        ...(resume.length > 0 && { resume }),
      };
      return { body, headers: { accept: 'text/event-stream' } };
    },
    reader() {
      run = new Run(asked?.id);
      return run.read;
    },
  };
}

/** The events of one run. */
class Run {
  state: unknown;
  interruptIds: string[] = [];
  /** The assistant's messages in order, by id. */
  readonly #messages = new Map<string, { content: string; callIds: Set<string> }>();
  readonly #otherRoles = new Set<string>();
  readonly #resultIds = new Map<string, string>();
  readonly #callIds = new Set<string>();
  readonly #interrupted = new Set<string>();
  /** A chunk names its message or call only when it begins one. Each sub-agent has its own, and theirs interleave. */
  readonly #latest = new Map<string, string>();
  /** The sub-agent that first gave a call each id. */
  readonly #owners = new Map<string, string>();

  constructor(private readonly askedId?: string) {}

  readonly read = ({ json }: Frame): WireEvent[] => {
    const event = record(json);
    switch (event.type as `${EventType}` | 'THINKING_TEXT_MESSAGE_CONTENT') {
      case 'TEXT_MESSAGE_START':
      case 'TEXT_MESSAGE_CONTENT':
      case 'TEXT_MESSAGE_CHUNK':
        return this.#text(event);
      case 'TOOL_CALL_START':
      case 'TOOL_CALL_ARGS':
      case 'TOOL_CALL_CHUNK':
        return [this.#callPiece(event)];
      case 'TOOL_CALL_RESULT':
        return [this.#result(event, string(event.messageId))];
      case 'REASONING_MESSAGE_CONTENT':
      case 'REASONING_MESSAGE_CHUNK':
      case 'THINKING_TEXT_MESSAGE_CONTENT':
        return [{ type: 'reasoning', text: string(event.delta) }];
      case 'MESSAGES_SNAPSHOT':
        return this.#snapshot(records(event.messages));
      case 'STATE_SNAPSHOT':
        this.state = event.snapshot;
        return [];
      case 'CUSTOM':
        // How the LangGraph adapter reported an interrupt before the protocol had them.
        return event.name === 'on_interrupt' ? [{ type: 'interrupt', request: event.value }] : [];
      case 'RUN_ERROR':
        return errorIn(event.message || 'The run failed');
      case 'RUN_FINISHED':
        return this.#finish(event);
      default:
        return [];
    }
  };

  /** This run as the next request's history. Model providers refuse a call that has no result. */
  messagesOf({ calls, results }: Answer): Message[] {
    const callsById = new Map(calls.map((call) => [call.id, call]));
    const outputs = new Map(results.map(({ id, text }) => [id, text]));
    return [...this.#messages].flatMap(([id, { content, callIds }]): Message[] => {
      const own = [...callIds].flatMap((callId) => callsById.get(callId) ?? []);
      if (own.length === 0) return content ? [{ id: id || randomUUID(), role: 'assistant', content }] : [];
      const toolCalls = own.map((call) => ({
        id: call.id,
        type: 'function' as const,
        function: { name: call.name, arguments: asText(call.arguments ?? {}) },
      }));
      // The request's `resume` answers the calls that were interrupted.
      const answered = own.filter((call) => outputs.has(call.id) || !this.#interrupted.has(call.id));
      const toolMessages = answered.map(
        ({ id: toolCallId }): Message => ({
          id: this.#resultIds.get(toolCallId) || randomUUID(),
          role: 'tool',
          toolCallId,
          content: outputs.get(toolCallId) ?? NOT_RUN,
        }),
      );
      return [{ id: id || randomUUID(), role: 'assistant', content, toolCalls }, ...toolMessages];
    });
  }

  #message(id: string): { content: string; callIds: Set<string> } {
    const message = this.#messages.get(id) ?? { content: '', callIds: new Set<string>() };
    this.#messages.set(id, message);
    return message;
  }

  #idOf(kind: 'messageId' | 'toolCallId', event: Json): string {
    const lane = `${kind} ${string(event.subagentRunId)}`;
    const id = string(event[kind]) || (this.#latest.get(lane) ?? '');
    this.#latest.set(lane, id);
    return id;
  }

  /** Two sub-agents may give their calls the same id. */
  #ownId(id: string, { subagentRunId }: Json): string {
    const agent = string(subagentRunId);
    if (!this.#owners.has(id)) this.#owners.set(id, agent);
    return agent === '' || this.#owners.get(id) === agent ? id : `${agent}-${id}`;
  }

  #callPiece(event: Json): WireEvent {
    const [id, name] = [this.#ownId(this.#idOf('toolCallId', event), event), string(event.toolCallName)];
    this.#call(id, name, string(event.parentMessageId));
    const fragment = typeof event.delta === 'string' ? event.delta : undefined;
    return { type: 'call', id, name, fragment, opens: event.type === 'TOOL_CALL_START' };
  }

  #text(event: Json): WireEvent[] {
    const { role, delta } = event;
    const id = this.#idOf('messageId', event);
    if (role && role !== 'assistant') this.#otherRoles.add(id);
    if (this.#otherRoles.has(id)) return [];
    this.#message(id).content += string(delta);
    return [{ type: 'text', id, text: string(delta) }];
  }

  #call(id: string, name: string, parentId: string): void {
    if (name === '' || this.#callIds.has(id)) return;
    this.#callIds.add(id);
    this.#message(parentId || id).callIds.add(id);
  }

  #result(event: Json, messageId: string): WireEvent {
    const id = this.#ownId(string(event.toolCallId), event);
    this.#resultIds.set(id, messageId);
    return { type: 'result', id, output: event.content, failed: Boolean(event.error) };
  }

  /** The whole conversation. What follows the user's message takes the place of what was streamed. */
  #snapshot(messages: Json[]): WireEvent[] {
    const own = messages.findIndex(({ id }) => id !== undefined && id === this.askedId);
    const fresh = messages.slice((own >= 0 ? own : messages.findLastIndex(({ role }) => role === 'user')) + 1);
    const hasText = fresh.some(({ role, content }) => role === 'assistant' && contentText(content) !== '');
    const ids = new Set(fresh.map(({ id }) => id));
    const withdrawn = [...this.#messages].filter(([id, { content }]) => hasText && content !== '' && !ids.has(id));
    for (const [, message] of withdrawn) message.content = '';
    const events = fresh.flatMap((message): WireEvent[] => {
      const id = string(message.id);
      if (message.role === 'tool') return [this.#result(message, id)];
      if (message.role !== 'assistant') return [];
      const text = contentText(message.content);
      this.#message(id).content = text;
      const calls = records(message.toolCalls).map((call): WireEvent => {
        const name = string(at(call, 'function', 'name'));
        const callId = this.#ownId(string(call.id), message);
        this.#call(callId, name, id);
        return { type: 'call', id: callId, name, arguments: at(call, 'function', 'arguments') };
      });
      return [{ type: 'replace', id, text }, ...calls];
    });
    return [...withdrawn.map(([id]): WireEvent => ({ type: 'replace', id, text: '' })), ...events];
  }

  #finish({ outcome, interrupt, result }: Json): WireEvent[] {
    const kind = at(outcome, 'type') ?? outcome;
    if (kind === 'cancelled') return errorIn('The run was cancelled');
    if (kind !== 'interrupt') return finishEvents(isCut(kind) ? kind : finishReasonIn(result));
    const interrupts = records(at(outcome, 'interrupts'));
    this.interruptIds = interrupts.map(({ id }) => string(id));
    for (const { toolCallId } of interrupts) this.#interrupted.add(string(toolCallId));
    const asked = interrupts.length > 0 ? interrupts : [interrupt];
    const stops = asked.map((request): WireEvent => {
      const id = string(at(request, 'toolCallId'));
      return this.#callIds.has(id)
        ? { type: 'approval', id: this.#ownId(id, record(request)) }
        : { type: 'interrupt', request };
    });
    return [...stops, { type: 'end' }];
  }
}
