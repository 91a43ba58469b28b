import { fingerprint } from '../../core/hash.js';
import type { OfferedTools, ScriptedCall } from '../../core/script.js';
import type { ToolCall } from '../../core/transcript.js';
import { handsOff } from '../../matchers/tool-name.js';
import type { ModelExchange } from './exchange.js';
import { resultOf } from './tool-calls.js';

const LONGEST_RESULT = 8000;

/** Where in the application a request comes from. */
export interface Place {
  /** The calls that led to its agent, the outermost first. */
  inside: string[];
  /** The call that is waiting for its answer, as that of a helper agent does. Undefined where it answers the user. */
  caller?: LoggedCall;
}

export interface LoggedCall extends Pick<ScriptedCall, 'id' | 'name' | 'arguments' | 'origin' | 'uncarried'> {
  asking: ModelExchange;
  /** Among the calls of its answer. */
  index: number;
  place: Place;
  result?: string;
}

export function offers({ prompt }: ModelExchange, tool: string): boolean {
  return prompt?.tools.some(({ name }) => name === tool) ?? false;
}

/** The calls of one played session with their results, and the agent that each request came from. */
export class CallLog {
  readonly calls: LoggedCall[] = [];
  /** Where this turn's calls begin. */
  #first = 0;
  #places = new Map<ModelExchange, Place>();
  /** Calls of earlier turns whose result came only in this one, as after an approval. */
  #late: LoggedCall[] = [];

  /** The real model's calls in this turn that the application did not get. */
  withheld: ToolCall[] = [];

  beginTurn(): void {
    this.withheld = [];
    this.#first = this.calls.length;
    this.#places = new Map();
    this.#late = [];
  }

  get ofTurn(): LoggedCall[] {
    return this.calls.slice(this.#first);
  }

  /** Takes the results that a request brings, and says where it comes from. */
  see(request: ModelExchange): Place {
    this.#noteModelCalls();
    const answered = this.calls.filter((call, index) => {
      const made = call.result === undefined ? call.asking.outcome.calls[call.index] : undefined;
      const isLate = index < this.#first;
      if (!made || (isLate && made.id === '')) return false;
      call.result = resultOf(made, call.asking, request)?.text;
      if (isLate && call.result !== undefined) this.#late.push(call);
      return call.result !== undefined;
    });
    const place = this.#placeOf(request, answered);
    this.#places.set(request, place);
    return place;
  }

  get made(): ScriptedCall[] {
    this.#noteModelCalls();
    return [...this.#late, ...this.ofTurn].map(({ asking, index: _index, place: { inside }, result, ...call }) => ({
      ...call,
      status: result === undefined ? 'unanswered' : 'answered',
      offered: offers(asking, call.name),
      ...(inside.length > 0 && { inside }),
      ...(result !== undefined && { result: result.slice(0, LONGEST_RESULT) }),
      ...(result !== undefined && result.length > LONGEST_RESULT && { cut: true }),
    }));
  }

  /** The tools that this turn's requests offered, each list under a key that is the same in every trial. */
  offered(withPrompts: boolean): Map<string, OfferedTools> {
    const lists = new Map<string, OfferedTools>();
    for (const [request, { inside }] of this.#places) {
      const { tools = [], system } = request.prompt ?? {};
      // A forced call that gets no result is a way to have the answer as JSON.
      const isAnswered = this.calls.some(({ asking, result }) => asking === request && result !== undefined);
      if (tools.length === 1 && request.forcedTool && !isAnswered) continue;
      const key = fingerprint([inside, namesIn(request)]);
      if (tools.length === 0 && inside.length === 0) continue;
      lists.set(key, { ...(inside.length > 0 && { inside }), tools, ...(withPrompts && { system }) });
    }
    return lists;
  }

  #placeOf(request: ModelExchange, answered: readonly LoggedCall[]): Place {
    const [last] = [...this.#places].slice(-1);
    const turn = this.ofTurn;
    const own = answered.filter((call) => turn.includes(call));
    const handOff = turn.findLast(({ name, asking }) => handsOff(name) && asking === last?.[0]);
    if (handOff && !isSameAgent(handOff.asking, request)) {
      return { ...handOff.place, inside: [...handOff.place.inside, handOff.name] };
    }
    if (own[0]) return own[0].place;
    const known = [...this.#places].findLast(([earlier]) => isSameAgent(earlier, request));
    if (known) return known[1];
    const caller = turn.findLast(({ result, name }) => result === undefined && !handsOff(name));
    return caller ? { inside: [...caller.place.inside, caller.name], caller } : (last?.[1] ?? { inside: [] });
  }

  #noteModelCalls(): void {
    for (const [asking, place] of this.#places) {
      if (this.calls.some((call) => call.asking === asking)) continue;
      for (const [index, { name, arguments: given }] of asking.outcome.calls.entries()) {
        this.calls.push({ name, arguments: given, origin: 'model', asking, index, place });
      }
    }
  }
}

function namesIn({ prompt }: ModelExchange): string {
  return prompt?.tools.map(({ name }) => name).join() ?? '';
}

function isSameAgent(a: ModelExchange, b: ModelExchange): boolean {
  // A prompt may hold the time, so it decides only where the tools cannot.
  return namesIn(a) === namesIn(b) && (namesIn(a) !== '' || a.prompt?.system === b.prompt?.system);
}
