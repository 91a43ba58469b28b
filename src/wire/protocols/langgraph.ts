import { randomUUID } from 'node:crypto';
import { TargetError } from '../../core/target.js';
import { chooseAgent } from '../agent-name.js';
import { NOT_RUN } from '../approvals.js';
import { errorIn, type WireEvent } from '../events.js';
import { langchainContent } from '../file-parts.js';
import { finishEvents, finishReasonIn } from '../finish.js';
import type { Frame } from '../frames.js';
import { at, type Json, record, recordOrRecords, records, string } from '../json.js';
import { baseOf, endingIn, type Protocol, type Server } from '../protocol.js';
import { providerCallsIn } from './langchain-blocks.js';

const ENDPOINT = /\/(?:threads(?:\/.*)?|runs(?:\/(?:stream|wait))?|assistants(?:\/search)?|info|docs)\/?$/;
const FROM_MODEL = /^(?:ai|assistant|AIMessage|AIMessageChunk)$/;
const FROM_USER = /^(?:human|user)$/;
const FROM_TOOL = /^(?:tool|ToolMessage|ToolMessageChunk)$/;
const MESSAGES_EVENT = /^messages(?:\/(?:partial|complete))?$/;

/** LangGraph's Agent Server, as `langgraph dev` starts it. The server keeps each session as a thread. */
export const langgraph: Protocol = {
  recognises({ event = '', json }) {
    if (event === 'metadata') return typeof at(json, 'run_id') === 'string' && at(json, 'attempt') !== undefined;
    if (MESSAGES_EVENT.test(event)) return FROM_MODEL.test(string(at(json, 0, 'type')));
    if (event === '') return records(at(json, 'messages')).some((message) => 'response_metadata' in message);
    const isState = event === 'values' || event === 'updates';
    return isState && (at(json, '__interrupt__') !== undefined || at(json, 'messages', 0, 'type') === 'human');
  },
  reader: () => new Run().read,
  agents,
  async open(server) {
    const base = baseOf(server.url, ENDPOINT);
    const assistant = server.agent ?? chooseAgent(await agents(server));
    const thread = string(at(await server.ask({ url: endingIn(base, '/threads'), body: {} }), 'thread_id'));
    if (!thread) throw new TargetError('unreadable-reply', 'The server gave no thread_id, as a LangGraph server would');
    const url = endingIn(base, `/threads/${encodeURIComponent(thread)}/runs/stream`);
    let askedId = '';
    let run = new Run();
    return {
      request(text, _history, file) {
        askedId = randomUUID();
        // Model providers refuse a history in which a call has no result.
        const unanswered = [...run.openCalls].map(([tool_call_id, name]) => ({
          role: 'tool',
          tool_call_id,
          name,
          content: NOT_RUN,
        }));
        const body = {
          assistant_id: assistant,
          input: {
            messages: [
              ...unanswered,
              { id: askedId, type: 'human', role: 'user', content: langchainContent(text, file) },
            ],
          },
          stream_mode: ['values', 'updates', 'messages-tuple', 'custom'],
          // A subagent's calls are in no other stream.
          stream_subgraphs: true,
        };
        return { url, body };
      },
      reader() {
        run = new Run(askedId);
        return run.read;
      },
    };
  },
};

async function agents({ url, ask }: Server): Promise<string[]> {
  const found = await ask({ url: endingIn(baseOf(url, ENDPOINT), '/assistants/search'), body: { limit: 100 } });
  return [...new Set(records(found).flatMap(({ graph_id }) => string(graph_id) || []))];
}

function kindOf({ type, role }: Json): string {
  return string(type ?? role);
}

/** Content is a string, or a list of strings and blocks. */
function textIn(content: unknown): string {
  if (!Array.isArray(content)) return string(content);
  return content.map((block) => string(at(block, 'type') === 'text' ? at(block, 'text') : block)).join('');
}

function finishOf({ response_metadata }: Json): unknown {
  return finishReasonIn(response_metadata) ?? at(response_metadata, 'incomplete_details', 'reason');
}

/** One run's stream. It has no closing event: a reply is whole at a model's last message, or at an interrupt. */
class Run {
  /** The names of the calls without a result, by id. */
  readonly openCalls = new Map<string, string>();
  /** Each call, by its message's id and its own. */
  readonly #seen = new Set<string>();
  readonly #texts = new Set<string>();
  readonly #calling = new Set<string>();
  /** Only a call's first chunk has its id. The others have its index in the message. */
  readonly #callIds = new Map<string, string>();

  constructor(private readonly askedId?: string) {}

  readonly read = ({ event = 'values', json }: Frame): WireEvent[] => {
    const [mode = '', subgraph] = event.split('|');
    if (mode === 'error') return errorIn(at(json, 'message') || at(json, 'error') || json || 'The run failed');
    if (mode === 'end') return [{ type: 'end' }];
    const events = this.#eventsOf(mode, json, subgraph === undefined);
    return subgraph === undefined ? events : events.filter(({ type }) => type !== 'end');
  };

  #eventsOf(mode: string, json: unknown, isRoot: boolean): WireEvent[] {
    if (mode === 'messages') return this.#message(record(at(json, 0)), true);
    if (MESSAGES_EVENT.test(mode)) return this.#fresh(json).flatMap((message) => this.#message(message, false));
    const { __interrupt__: interrupts, __error__: error, ...state } = record(json);
    if (mode === 'values') return [...this.#state(state, isRoot), ...this.#interrupts(interrupts), ...errorIn(error)];
    if (mode !== 'updates') return [];
    const written = Object.values(state).flatMap((update) => recordOrRecords(update));
    const messages = written.flatMap((update) => this.#fresh(at(update.messages, 'value') ?? update.messages));
    return [...messages.flatMap((message) => this.#message(message, false)), ...this.#interrupts(interrupts)];
  }

  /** The messages after the user's. The others are of earlier turns. */
  #fresh(list: unknown): Json[] {
    const messages = recordOrRecords(list);
    const own = messages.findIndex(({ id }) => id !== undefined && id === this.askedId);
    return messages.slice((own >= 0 ? own : messages.findLastIndex((each) => FROM_USER.test(kindOf(each)))) + 1);
  }

  /** The graph's state has the last word: text that is not in it, such as a guard model's, is not the answer. */
  #state({ messages }: Json, isRoot: boolean): WireEvent[] {
    const fresh = this.#fresh(messages);
    const kept = new Set(fresh.map(({ id }) => string(id)));
    const withdrawn = isRoot && fresh.length > 0 ? [...this.#texts].filter((id) => !kept.has(id)) : [];
    for (const id of withdrawn) this.#texts.delete(id);
    const events = fresh.flatMap((message, index) =>
      this.#message(message, false).filter(({ type }) => type !== 'end' || index === fresh.length - 1),
    );
    return [...withdrawn.map((id): WireEvent => ({ type: 'replace', id, text: '' })), ...events];
  }

  #message(message: Json, mayBeChunk: boolean): WireEvent[] {
    const [kind, id] = [kindOf(message), string(message.id)];
    if (FROM_TOOL.test(kind)) {
      const callId = string(message.tool_call_id);
      this.openCalls.delete(callId);
      const failed = message.status === 'error';
      return [{ type: 'result', id: callId, name: string(message.name), output: message.content, failed }];
    }
    if (!FROM_MODEL.test(kind)) return [];
    const isChunk = mayBeChunk && (kind === 'AIMessageChunk' || 'tool_call_chunks' in message);
    const calls = isChunk && 'tool_call_chunks' in message ? this.#callChunks(message) : this.#wholeCalls(message);
    if (calls.length > 0) this.#calling.add(id);
    this.#texts.add(id);
    const finish = finishOf(message);
    const isWhole = isChunk
      ? Boolean(finish) || message.chunk_position === 'last'
      : kind !== 'AIMessageChunk' || finish;
    return [
      { type: isChunk ? 'text' : 'replace', id, text: textIn(message.content) },
      ...(isChunk ? [{ type: 'reasoning', text: reasoningIn(message) } as const] : []),
      ...providerCallsIn(message, isChunk),
      ...calls,
      ...(isWhole && !this.#calling.has(id) ? finishEvents(finish) : []),
    ];
  }

  #callChunks({ id, tool_call_chunks }: Json): WireEvent[] {
    return records(tool_call_chunks).map((chunk) => {
      const place = `${string(id)} ${Number.isInteger(chunk.index) ? chunk.index : 0}`;
      const callId = string(chunk.id) || this.#callIds.get(place) || place;
      this.#callIds.set(place, callId);
      return { ...this.#call(id, callId, string(chunk.name)), fragment: string(chunk.args) };
    });
  }

  #wholeCalls({ id, tool_calls }: Json): WireEvent[] {
    return records(tool_calls).map((call, index) => ({
      ...this.#call(id, string(call.id) || `${string(id)} ${index}`, string(call.name ?? at(call, 'function', 'name'))),
      arguments: call.args ?? at(call, 'function', 'arguments'),
    }));
  }

  #call(messageId: unknown, id: string, name: string): Extract<WireEvent, { type: 'call' }> {
    const key = `${string(messageId)} ${id}`;
    if (name && !this.#seen.has(key)) {
      this.#seen.add(key);
      this.openCalls.set(id, name);
    }
    return { type: 'call', id, name };
  }

  /** An empty list is a breakpoint, such as `interrupt_before`. */
  #interrupts(interrupts: unknown): WireEvent[] {
    if (!Array.isArray(interrupts)) return [];
    if (interrupts.length === 0) return [{ type: 'approval' }, { type: 'end' }];
    const asked = interrupts.map(
      (each): WireEvent => ({ type: 'interrupt', id: string(at(each, 'id')), request: at(each, 'value') ?? each }),
    );
    return [...asked, { type: 'end' }];
  }
}

function reasoningIn({ content, additional_kwargs }: Json): string {
  const blocks = records(content).map(({ thinking, reasoning }) => string(thinking ?? reasoning));
  return string(at(additional_kwargs, 'reasoning_content')) + blocks.join('');
}
