import type { ProtocolName } from '../../core/settings/http.js';
import type { Frame } from '../frames.js';
import type { Protocol } from '../protocol.js';
import { vercel } from './vercel.js';

export const PROTOCOLS: Record<ProtocolName, Protocol> = {
  vercel,
};

/** The protocol whose frame this surely is. */
export function recognise(frame: Frame): ProtocolName | undefined {
  return (Object.keys(PROTOCOLS) as ProtocolName[]).find((name) => PROTOCOLS[name].recognises(frame));
}
