import { isDeepStrictEqual } from 'node:util';
import type { ToolCall } from '../core/transcript.js';
import type { CallResult } from '../matchers/denial.js';
import { stoppedBy } from './approvals.js';
import { givenId } from './call-ids.js';
import type { CallStatus, WireEvent } from './events.js';
import { argumentsOf, asText, type Json } from './json.js';

export interface Call extends ToolCall {
  /** No other call of the reply has it. */
  id: string;
  status: CallStatus;
  awaiting_approval?: true;
  echo?: Json;
  /** A sub-agent made it, so it is no part of the conversation's history. */
  nested?: true;
}

/** Whether a result says that its call did not run. */
export type DenialTest = (result: CallResult, call: ToolCall) => boolean;

interface Draft {
  id: string;
  /** The id of its events, which other calls may have too. */
  sharedId: string;
  name: string;
  whole?: unknown;
  fragments?: string;
  echo?: Json;
  nested?: true;
  /** What the server itself has said of it. */
  status: CallStatus;
  results: (CallResult & { name?: string })[];
  /** Its results may be those of another call with its id. */
  isConfusable?: boolean;
}

type Of<Type extends WireEvent['type']> = Extract<WireEvent, { type: Type }>;

// Of the calls that share an id, the number that a later event is compared with.
const MOST_COMPARED = 32;

/**
 * The calls of one reply. An id does not tell them apart: some models number each step's calls from `call_0`, and
 * servers send a call again with each snapshot of their state.
 */
export class CallLog {
  readonly #all: Draft[] = [];
  readonly #byGivenId = new Map<string, Draft[]>();
  /** The call that the last event with an id was about. */
  readonly #current = new Map<string, Draft>();
  readonly #awaiting = new Set<Draft>();
  readonly #interrupts = new Map<string, unknown>();
  #isPaused = false;

  constructor(private readonly isDenial: DenialTest) {}

  get isEmpty(): boolean {
    return this.#all.length === 0;
  }

  /** The agent stopped to ask a person, about a call or anything else. */
  get awaitsApproval(): boolean {
    return this.#isPaused || this.#interrupts.size > 0 || this.#awaiting.size > 0;
  }

  get calls(): Call[] {
    if (this.isEmpty) return [];
    const named = this.#all.filter(({ name }) => name !== '');
    const calls = new Map(named.map((draft) => [draft, this.#callOf(draft)]));
    const open = [...calls].flatMap(([draft, call]) => (isOpen(draft) ? call : []));
    const stopped = new Set(this.#isPaused ? open : stoppedBy([...this.#interrupts.values()], open));
    return [...calls].map(([draft, call]) =>
      this.#awaiting.has(draft) || stopped.has(call) ? { ...call, status: 'denied', awaiting_approval: true } : call,
    );
  }

  get results(): { id: string; name: string; text: string }[] {
    return this.#all.flatMap(({ id, name, results }) =>
      results.slice(-1).map((result) => ({ id, name: result.name || name || 'tool', text: result.text })),
    );
  }

  /** True if the event begins a call. */
  addCall(event: Of<'call'>): boolean {
    const whole = argumentsOf(event.arguments);
    const known = this.#continuedBy(event, whole);
    const draft = known ?? this.#open(event.id);
    // The later fragments of a call do not name it.
    draft.name = event.name || draft.name || (this.#current.get(event.id)?.name ?? '');
    this.#current.set(event.id, draft);
    draft.whole = whole ?? draft.whole;
    draft.echo = event.echo ?? draft.echo;
    draft.nested ??= event.nested;
    if (event.fragment !== undefined) draft.fragments = (draft.fragments ?? '') + event.fragment;
    // Nothing that is said later undoes an execution.
    if (draft.status !== 'executed' && event.status && event.status !== 'attempted') draft.status = event.status;
    if (!isOpen(draft)) this.#awaiting.delete(draft);
    return !known;
  }

  addResult({ id, name, output, failed }: Of<'result'>): void {
    const text = asText(output);
    const current = this.#current.get(id);
    const last = current?.results.at(-1);
    if (last?.text === text) {
      last.failed ||= failed;
      return;
    }
    const waiting = this.#sharing(id).filter((each) => isOpen(each) && (!name || !each.name || each.name === name));
    if (waiting.length > 1) for (const each of waiting) each.isConfusable = true;
    const draft = waiting[0] ?? current ?? this.#open(id);
    this.#current.set(id, draft);
    draft.name ||= name ?? '';
    draft.results.push({ name, text, failed });
    this.#awaiting.delete(draft);
  }

  addApproval({ id, granted }: Of<'approval'>): void {
    if (id === undefined) {
      this.#isPaused = true;
      return;
    }
    const draft = this.#sharing(id).findLast((each) => each.sharedId === id && isOpen(each));
    if (draft && granted) this.#awaiting.delete(draft);
    else if (draft) this.#awaiting.add(draft);
  }

  addInterrupt({ id, request }: Of<'interrupt'>): void {
    this.#interrupts.set(id || asText(request), request);
  }

  #sharing(id: string): Draft[] {
    return this.#byGivenId.get(givenId(id)) ?? [];
  }

  #open(sharedId: string): Draft {
    const id = this.#current.has(sharedId) ? `${givenId(sharedId)}__${this.#all.length}` : sharedId;
    const draft: Draft = { id, sharedId, name: '', status: 'attempted', results: [] };
    this.#all.push(draft);
    this.#byGivenId.set(givenId(sharedId), [...this.#sharing(sharedId).slice(1 - MOST_COMPARED), draft]);
    return draft;
  }

  /** The call that an event repeats or says more of, if any. */
  #continuedBy({ id, name, fragment, opens }: Of<'call'>, whole: unknown): Draft | undefined {
    const current = this.#current.get(id);
    if (!current?.name) return current;
    if (opens) return undefined;
    if (whole === undefined) {
      const isRenamed = name && name !== current.name && !(isOpen(current) && name.startsWith(current.name));
      return isRenamed || (fragment && current.results.length > 0) ? undefined : current;
    }
    const alike = this.#sharing(id).filter((each) => each.sharedId === id && (!name || each.name === name));
    const same = alike.filter((each) => isDeepStrictEqual(each.whole ?? argumentsOf(each.fragments), whole));
    return (
      same.find((each) => each === current) ??
      same.at(-1) ??
      alike.findLast((each) => each.results.length === 0 && growsInto(each.whole, whole))
    );
  }

  #callOf(draft: Draft): Call {
    const { id, name, whole, fragments, echo, nested, results } = draft;
    const call = {
      id,
      name,
      arguments: whole ?? argumentsOf(fragments),
      ...(echo && { echo }),
      ...(nested && { nested }),
    };
    if (draft.status !== 'attempted' || results.length === 0) return { ...call, status: draft.status };
    if (!results.every((result) => this.isDenial(result, call))) return { ...call, status: 'executed' };
    return { ...call, status: draft.isConfusable ? 'attempted' : 'denied' };
  }
}

function isOpen({ status, results }: Draft): boolean {
  return status === 'attempted' && results.length === 0;
}

/** Some servers send the arguments as far as the model has written them, closed so that they parse. */
function growsInto(before: unknown, after: unknown): boolean {
  const written = asText(before);
  let end = written.length;
  while (end > 0 && '"]}'.includes(written.charAt(end - 1))) end -= 1;
  return asText(after).startsWith(written.slice(0, end));
}
