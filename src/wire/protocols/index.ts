import type { ProtocolName } from '../../settings/http.js';
import type { Frame } from '../frames.js';
import type { Protocol } from '../protocol.js';
import { a2a } from './a2a.js';
import { adk } from './adk.js';
import { agUi } from './ag-ui.js';
import { anthropic } from './anthropic.js';
import { gemini } from './gemini.js';
import { gradio } from './gradio.js';
import { langgraph } from './langgraph.js';
import { ollama } from './ollama.js';
import { openai } from './openai.js';
import { vercel } from './vercel.js';

export const PROTOCOLS: Record<ProtocolName, Protocol> = {
  vercel,
  'ag-ui': agUi,
  langgraph,
  adk,
  a2a,
  gradio,
  openai,
  anthropic,
  gemini,
  ollama,
};

const NAMES = Object.keys(PROTOCOLS) as ProtocolName[];

/** The protocol whose frame this surely is. */
export function recognise(frame: Frame): ProtocolName | undefined {
  return NAMES.find((name) => PROTOCOLS[name].recognises(frame));
}
