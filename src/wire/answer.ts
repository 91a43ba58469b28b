import { isDenial } from '../matchers/denial.js';
import { type Call, CallLog, type DenialTest } from './calls.js';
import type { WireEvent } from './events.js';

type Of<Type extends WireEvent['type']> = Extract<WireEvent, { type: Type }>;

/** One reply, put together from its events. */
export class Answer {
  reasoning = '';
  refusal = false;
  /** The reply's end has come, and nothing has opened it again. */
  ended = false;
  /** No more frames are to come. */
  closed = false;
  /** Its finish reason is not that of a whole reply. */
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
  readonly #calls: CallLog;

  constructor(denies: DenialTest = isDenial) {
    this.#calls = new CallLog(denies);
  }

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
    return !this.#calls.isEmpty;
  }

  get calls(): Call[] {
    return this.#calls.calls;
  }

  get awaitsApproval(): boolean {
    return this.#calls.awaitsApproval;
  }

  get results(): CallLog['results'] {
    return this.#calls.results;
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
        if (this.#calls.addCall(event)) this.ended = false;
        break;
      case 'result':
        this.#calls.addResult(event);
        break;
      case 'approval':
        this.#calls.addApproval(event);
        break;
      case 'interrupt':
        this.#calls.addInterrupt(event);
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
}
