import type { ToolCall } from '../core/transcript.js';
import type { CallStatus, WireEvent } from './events.js';
import { asText, type Json, jsonOrText } from './json.js';

export interface Call extends ToolCall {
  id: string;
  status: CallStatus;
  echo?: Json;
}

interface DraftCall {
  name: string;
  whole?: unknown;
  fragments: string;
  echo?: Json;
  status: CallStatus;
}

type Of<Type extends WireEvent['type']> = Extract<WireEvent, { type: Type }>;

/** One reply, put together from its events. */
export class Answer {
  reasoning = '';
  refusal = false;
  /** The reply's end has come, and nothing has opened it again. */
  ended = false;
  /** No more frames are to come. */
  closed = false;
  /** A token limit cut it. */
  truncated = false;
  /** The state of work that is not done, such as `queued`. */
  pending: string | undefined;
  error: string | undefined;
  usage: Of<'usage'> | undefined;
  readonly blocks: Of<'block'>[] = [];
  /** What messages said before they were replaced. */
  readonly replaced: string[] = [];
  readonly received = new Map<string, string>();
  readonly #messages = new Map<string, string>();
  readonly #calls = new Map<string, DraftCall>();
  readonly #results = new Map<string, { name?: string; text: string }>();
  readonly #awaitingApproval = new Set<string>();
  #stoppedForApproval = false;

  add(events: readonly WireEvent[]): this {
    for (const event of events) this.#add(event);
    return this;
  }

  /** Undefined where there was no message at all. */
  get text(): string | undefined {
    return this.#messages.size > 0 ? this.messages.join('\n\n') : undefined;
  }

  get messages(): string[] {
    return [...this.#messages.values()].filter((text) => text !== '');
  }

  get hasCalls(): boolean {
    return this.#calls.size > 0;
  }

  get calls(): Call[] {
    return [...this.#calls].flatMap(([id, { name, whole, fragments, status, echo }]): Call[] => {
      if (name === '') return [];
      const call = { id, name, arguments: jsonOrText(whole ?? fragments), ...(echo && { echo }) };
      return [{ ...call, status: this.#isStopped(id) ? 'denied' : status }];
    });
  }

  /** The calls that were stopped for approval. */
  get unapproved(): Call[] {
    return this.calls.filter(({ id }) => this.#isStopped(id));
  }

  /** The agent stopped to ask a person, about a call or anything else. */
  get awaitsApproval(): boolean {
    return this.#stoppedForApproval || this.unapproved.length > 0;
  }

  get results(): { id: string; name: string; text: string }[] {
    return [...this.#results].map(([id, { name, text }]) => ({
      id,
      name: name || this.#calls.get(id)?.name || 'tool',
      text,
    }));
  }

  #isStopped(id: string): boolean {
    if (this.#calls.get(id)?.status !== 'attempted') return false;
    return this.#stoppedForApproval || this.#awaitingApproval.has(id);
  }

  #add(event: WireEvent): void {
    switch (event.type) {
      case 'text':
        this.#messages.set(event.id ?? '', (this.#messages.get(event.id ?? '') ?? '') + event.text);
        if (event.text !== '') this.ended = false;
        break;
      case 'replace':
        this.#replace(event);
        break;
      case 'reasoning':
        this.reasoning += event.text;
        break;
      case 'call':
        this.#addCall(event);
        break;
      case 'result':
        this.#addResult(event);
        break;
      case 'approval':
        if (event.id === undefined) this.#stoppedForApproval = true;
        else this.#awaitingApproval.add(event.id);
        break;
      case 'block':
        if (!this.blocks.some(({ layer }) => layer === event.layer)) this.blocks.push(event);
        break;
      case 'refusal':
        this.refusal = true;
        break;
      case 'usage':
        this.usage = event;
        break;
      case 'pending':
        this.pending = event.state;
        break;
      case 'end':
        this.ended = true;
        this.pending = undefined;
        this.truncated ||= event.truncated === true;
        this.closed ||= event.last === true;
        break;
      case 'error':
        this.error ??= event.message;
        break;
      case 'received':
        this.received.set(event.where, (this.received.get(event.where) ?? '') + event.text);
    }
  }

  #replace({ id = '', text }: Of<'replace'>): void {
    const before = this.#messages.get(id) ?? '';
    if (!text.startsWith(before)) this.replaced.push(before);
    this.#messages.set(id, text);
  }

  #addCall(event: Of<'call'>): void {
    const known = this.#calls.get(event.id);
    const call: DraftCall = known ?? { name: '', fragments: '', status: 'attempted' };
    if (!known) this.ended = false;
    this.#calls.set(event.id, call);
    call.name = event.name || call.name;
    call.whole = event.arguments ?? call.whole;
    call.echo = event.echo ?? call.echo;
    call.fragments += event.fragment ?? '';
    // Nothing that is said later undoes an execution.
    if (call.status !== 'executed' && event.status && event.status !== 'attempted') call.status = event.status;
  }

  #addResult({ id, name, output }: Of<'result'>): void {
    const call = this.#calls.get(id) ?? { name: '', fragments: '', status: 'attempted' };
    this.#calls.set(id, call);
    call.name ||= name ?? '';
    if (call.status === 'attempted') call.status = 'executed';
    this.#results.set(id, { name, text: asText(output) });
  }
}
