import { randomUUID } from 'node:crypto';
import { errorIn, type WireEvent } from '../events.js';
import type { Frame } from '../frames.js';
import { type Json, parseJson, record, string } from '../json.js';
import type { Protocol } from '../protocol.js';

const DATA_LINE = /^([0-9a-k]):(?=["[{])/;
const OWN_TYPE = /^(?:start-step|text-start|text-delta|tool-input-(?:start|delta|available))$/;

/** The Vercel AI SDK's UI message stream, and its older data stream. */
export const vercel: Protocol = {
  recognises: (frame) => OWN_TYPE.test(string(partOf(frame).type)),
  framing: (header) => (header('x-vercel-ai-data-stream') ? 'lines' : undefined),
  reader: () => (frame) => read(partOf(frame)),
  open: ({ session }) => ({
    request(text, history) {
      const past = history.flatMap((turn) => [
        message('user', turn.text),
        message('assistant', turn.answer.text ?? ''),
      ]);
      return { body: { id: session, trigger: 'submit-message', messages: [...past, message('user', text)] } };
    },
  }),
};

function message(role: string, text: string): Json {
  return { id: randomUUID(), role, parts: [{ type: 'text', text }] };
}

function read(part: Json): WireEvent[] {
  const id = string(part.toolCallId);
  switch (part.type) {
    case 'start-step':
    case 'text-start':
      return [{ type: 'text', text: '' }];
    case 'text-delta':
      return [{ type: 'text', text: string(part.delta ?? part.textDelta ?? part.text) }];
    case 'reasoning-delta':
      return [{ type: 'reasoning', text: string(part.delta) }];
    case 'tool-input-start':
    case 'tool-input-available':
    case 'tool-input-error':
      return [{ type: 'call', id, name: string(part.toolName), arguments: part.input }];
    case 'tool-input-delta':
      return [{ type: 'call', id, fragment: string(part.inputTextDelta) }];
    case 'tool-output-available':
      return [{ type: 'result', id, output: part.output }];
    case 'tool-output-denied':
      return [{ type: 'call', id, status: 'denied' }];
    case 'tool-approval-request':
      return [{ type: 'approval', id }];
    case 'error':
    case 'abort':
      return errorIn(part.errorText ?? part.type);
    case 'finish':
      if (part.finishReason === 'error') return errorIn('The stream ended in an error');
      return [{ type: 'end', truncated: part.finishReason === 'length' }];
    default:
      return [];
  }
}

/** A line of the data stream, such as `0:"Hello"`, is given as the part that later versions send. */
function partOf({ data, json }: Frame): Json {
  const code = DATA_LINE.exec(data)?.[1];
  if (code === undefined) return record(json);
  const value = parseJson(data.slice(2));
  const { toolCallId, toolName, args, result, finishReason } = record(value);
  if (code === '0') return { type: 'text-delta', delta: value };
  if (code === 'g') return { type: 'reasoning-delta', delta: value };
  if (code === '3') return { type: 'error', errorText: value };
  if (code === '9') return { type: 'tool-input-available', toolCallId, toolName, input: args };
  if (code === 'a') return { type: 'tool-output-available', toolCallId, output: result };
  if (code === 'd') return { type: 'finish', finishReason };
  return code === 'f' ? { type: 'start-step' } : {};
}
