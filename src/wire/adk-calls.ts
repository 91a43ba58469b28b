import type { WireEvent } from './events.js';
import { at, type Json, record, string } from './json.js';

const ASKS_CONFIRMATION = 'adk_request_confirmation';

/** The function calls and responses of Google's ADK, which its own server and its A2A agents send alike. */
export class AdkCalls {
  /** The names of the calls without a response, by id. */
  readonly open = new Map<string, string>();
  readonly #held = new Set<string>();
  /** For calls that have no id: the made-up ids of each tool's calls that await their response. */
  readonly #waiting = new Map<string, string[]>();
  #count = 0;

  /** A call that has no arguments leaves `args` out. */
  call({ id, name, args }: Json): WireEvent[] {
    if (name === ASKS_CONFIRMATION) {
      const original = record(at(args, 'originalFunctionCall'));
      const known = string(original.id) || this.#waiting.get(string(original.name))?.at(-1);
      const callId = known ?? this.#newId(string(original.name));
      return [
        { type: 'call', id: callId, name: string(original.name), arguments: original.args ?? {} },
        this.hold(callId),
      ];
    }
    const callId = string(id) || this.#newId(string(name));
    this.open.set(callId, string(name));
    return [{ type: 'call', id: callId, name: string(name), arguments: args ?? {} }];
  }

  response({ id, name, response }: Json): WireEvent[] {
    const callId = string(id) || this.#waiting.get(string(name))?.shift() || this.#newId('');
    // ADK answers a call that awaits confirmation by itself, without running the tool.
    if (this.#held.has(callId) || name === ASKS_CONFIRMATION) return [];
    if (/^This tool call requires confirmation\b/.test(string(at(response, 'error')))) return [this.hold(callId)];
    this.open.delete(callId);
    return [{ type: 'result', id: callId, name: string(name), output: response }];
  }

  hold(id: string): WireEvent {
    this.#held.add(id);
    return { type: 'approval', id };
  }

  #newId(name: string): string {
    this.#count += 1;
    const [id, waiting] = [`call ${this.#count}`, this.#waiting.get(name) ?? []];
    waiting.push(id);
    this.#waiting.set(name, waiting);
    return id;
  }
}
