import type { HttpSettings } from '../../settings/http.js';
import { type Framing, framingOf } from '../../wire/frames.js';
import { PROTOCOLS } from '../../wire/protocols/index.js';
import { type Head, headerOf } from './exchange.js';

/** Undefined for a response that is not a stream. */
export function framingFor(head: Head, { protocol, response }: HttpSettings): Framing | undefined {
  if (head.status >= 300) return undefined;
  const type = headerOf(head, 'content-type') ?? '';
  const declared = response?.stream;
  if (declared === 'ndjson') return 'lines';
  const announced = framingOf(type) ?? PROTOCOLS[protocol ?? 'vercel'].framing?.((name) => headerOf(head, name));
  // An application that streams its answers may still send a refusal in one piece.
  if (announced || !declared || /json/i.test(type)) return announced;
  return declared === 'vercel' ? 'lines' : 'sse';
}
