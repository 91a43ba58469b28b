import type { Json } from '../../wire/json.js';
import { protocolSeenIn } from '../doctor/frames-seen.js';
import { leavesOf, shapeOf } from '../doctor/suggest.js';

/** How to read replies like this recorded one, for a target without a protocol. `sent` is the request's body. */
export function responseFor(reply: string, sent: string): Json | undefined {
  const seen = protocolSeenIn(reply);
  if (seen === 'vercel' || (seen === 'openai' && /^data:/m.test(reply))) return { stream: seen };
  // A reply may repeat the message, which must not be taken for the answer.
  const echo = leavesOf(reply).find(
    ({ value }) => typeof value === 'string' && /\S\s+\S/.test(value) && sent.includes(JSON.stringify(value)),
  );
  const { text, cumulative, tool_calls, layers } = shapeOf(reply, String(echo?.value ?? ''));
  return text ? { text, cumulative, tool_calls, layers } : undefined;
}
