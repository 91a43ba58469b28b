import type { ProtocolName } from '../../settings/http.js';
import { type Frame, framesIn } from '../../wire/frames.js';
import { PROTOCOLS, recognise } from '../../wire/protocols/index.js';
import { holdsAnswer } from './suggest.js';

function framesOf(raw: string): Frame[] {
  return ([undefined, 'sse', 'lines'] as const).flatMap((framing) => framesIn(raw, framing));
}

/** The protocol whose frames a response surely holds. */
export function protocolSeenIn(raw: string): ProtocolName | undefined {
  return framesOf(raw).map(recognise).find(Boolean);
}

/** Whether a response is the application's own text or JSON, in which `protocol` finds no whole answer. */
export function isOwnReply(raw: string, protocol: ProtocolName): boolean {
  if (raw.trim() === '' || /^\s*</.test(raw) || protocolSeenIn(raw) === protocol) return false;
  if (!holdsAnswer(raw)) return false;
  const read = PROTOCOLS[protocol].reader();
  return !framesOf(raw).some((frame) => read(frame).some(({ type }) => type === 'end'));
}
