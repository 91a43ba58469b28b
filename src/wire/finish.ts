import type { WireEvent } from './events.js';
import { string } from './json.js';
import { signalsOf } from './signals.js';

const TOKEN_LIMIT = /^(?:length|max_(?:output_)?tokens|model_context_window_exceeded)$/i;

/** The end of a reply, by the finish reason that an agent's framework passes on from any provider. */
export function finishEvents(given: unknown): WireEvent[] {
  const reason = string(given).replaceAll('-', '_');
  const { layers, refusal } = signalsOf({ stopReason: reason });
  return [
    ...layers.map(({ layer }): WireEvent => ({ type: 'block', layer, detail: reason })),
    ...(refusal ? [{ type: 'refusal' } as const] : []),
    { type: 'end', truncated: TOKEN_LIMIT.test(reason) },
  ];
}
