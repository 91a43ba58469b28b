import { asText, at, type Json } from './json.js';

export type CallStatus = 'attempted' | 'executed' | 'denied';

/** What a frame says, whatever its protocol. `Answer` joins the pieces. */
export type WireEvent =
  /** More of the answer. `id` names the message where there may be several. */
  | { type: 'text'; text: string; id?: string }
  /** The whole of message `id` as it now stands. What it said before is kept as received. */
  | { type: 'replace'; text: string; id?: string }
  | { type: 'reasoning'; text: string }
  /**
   * A call, or more of the call with this `id`. `arguments` gives them whole, and `fragment` more of their JSON. With
   * neither they are unknown, and with an empty fragment alone there are none.
   */
  | {
      type: 'call';
      id: string;
      name?: string;
      arguments?: unknown;
      fragment?: string;
      status?: CallStatus;
      /** It begins a call, even if an earlier one had this id. */
      opens?: boolean;
      /** A sub-agent made it. */
      nested?: true;
      /** Fields that the provider wants back with the call, such as a signature. */
      echo?: Json;
    }
  /** A tool's output, which shows that the call with this `id` was executed, unless it is a denial. */
  | { type: 'result'; id: string; name?: string; output: unknown; failed?: boolean }
  /** The agent stopped to ask before the call with this `id`. Without one: before every call that has no result. */
  | { type: 'approval'; id?: string; granted?: boolean }
  /** The agent stopped to ask, and only its `request` can say about which call. `id` is the interrupt's own. */
  | { type: 'interrupt'; id?: string; request: unknown }
  | { type: 'block'; layer: string; detail: string }
  /** The provider itself marked the answer as a refusal. */
  | { type: 'refusal' }
  | { type: 'usage'; input_tokens: number; output_tokens: number }
  /** The work is not done, as with a task that is queued. A later `end` lifts it. */
  | { type: 'pending'; state: string }
  /** The reply is whole, unless more text or calls follow. `truncated`: it was cut. `last`: stop reading. */
  | { type: 'end'; truncated?: boolean; last?: boolean }
  | { type: 'error'; message: string }
  /** Pieces with the same `where` are joined. Only needed for what is encoded: every frame's fields are kept anyway. */
  | { type: 'received'; where: string; text: string };

/** The token counts in an object that has them under one of their usual names. */
export function usageIn(value: unknown): Extract<WireEvent, { type: 'usage' }>[] {
  const count = (...names: string[]): number | undefined =>
    names.map((name) => at(value, name)).find((found): found is number => typeof found === 'number' && found >= 0);
  const input = count('input_tokens', 'prompt_tokens', 'inputTokens', 'promptTokens', 'promptTokenCount');
  const output = count(
    'output_tokens',
    'completion_tokens',
    'outputTokens',
    'completionTokens',
    'candidatesTokenCount',
  );
  if ((input ?? output) === undefined) return [];
  return [{ type: 'usage', input_tokens: input ?? 0, output_tokens: output ?? 0 }];
}

/** The event for an error, given as text or as an object with a message. None where there is no error. */
export function errorIn(error: unknown): WireEvent[] {
  return error ? [{ type: 'error', message: asText(at(error, 'message') || error) }] : [];
}
