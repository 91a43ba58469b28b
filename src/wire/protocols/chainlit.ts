import { randomUUID } from 'node:crypto';
import type { WireEvent } from '../events.js';
import type { Frame } from '../frames.js';
import { asText, at, type Json, record, string } from '../json.js';
import type { FrameReader } from '../protocol.js';

export const CHAINLIT_PATH = '/ws/socket.io/';

export const CHAINLIT_UPLOAD_PATH = '/project/file';

const APPROVES = /approve|confirm|allow|authori[sz]e|continue|proceed/i;

export function chainlitAuth(session: string): Json {
  return { clientType: 'webapp', sessionId: session, threadId: '', userEnv: '{}', chatProfile: '' };
}

export function userMessage(text: string): Json {
  return { id: randomUUID(), name: 'User', type: 'user_message', output: text, createdAt: new Date().toISOString() };
}

/** The step that wraps a turn repeats the user's message, and is of interest only when it fails. */
export function isEcho({ json }: Frame): boolean {
  const type = at(json, 'type');
  return type === 'user_message' || (type === 'run' && at(json, 'name') === 'on_message' && !at(json, 'isError'));
}

/** Reads the Socket.IO events of one turn. It is over when every task that began has ended, or the user is asked. */
export function chainlitReader(): FrameReader {
  const kinds = new Map<string, unknown>();
  const openTools = new Set<string>();
  let offersApproval = false;
  let tasks = 0;

  const step = (fields: Json, event?: string): WireEvent[] => {
    const [id, name, output] = [string(fields.id), string(fields.name), string(fields.output)];
    const { type, input, isError } = fields;
    kinds.set(id, type);
    if (type === 'tool') {
      const call: WireEvent = { type: 'call', id, name, arguments: input || undefined };
      // With `cot = "hidden"` a step has no input, output or times, and its update is all that shows its end.
      const hasEnded = 'end' in fields ? fields.end : event === 'update_message';
      openTools[hasEnded ? 'delete' : 'add'](id);
      return hasEnded ? [call, { type: 'result', id, name, output, failed: isError === true }] : [call];
    }
    const isMessage = type === 'assistant_message';
    if (isError && (isMessage || name === 'on_message')) return [{ type: 'error', message: output || 'no details' }];
    // The first token comes with the stream's start, and is not sent again.
    return isMessage && (output || event !== 'stream_start') ? [{ type: 'replace', id, text: output }] : [];
  };

  return ({ event, json }) => {
    const fields = record(json);
    const id = string(fields.id);
    switch (event) {
      case 'new_message':
      case 'update_message':
      case 'stream_start':
        return step(fields, event);
      case 'stream_token':
        if (kinds.get(id) !== 'assistant_message') return [];
        return [{ type: fields.isSequence ? 'replace' : 'text', id, text: string(fields.token) }];
      case 'delete_message':
        return kinds.get(id) === 'assistant_message' ? [{ type: 'replace', id, text: '' }] : [];
      case 'action':
        offersApproval ||= APPROVES.test(asText([fields.name, fields.label, fields.payload]));
        return [];
      case 'ask': {
        // Buttons may also be a menu, or ask for a rating.
        const isApproval = at(fields.spec, 'type') === 'action' && (offersApproval || openTools.size > 0);
        const asked: WireEvent[] = isApproval ? [{ type: 'interrupt', request: at(fields.msg, 'output') }] : [];
        return [...step(record(fields.msg)), ...asked, { type: 'end', last: true }];
      }
      case 'task_start':
        tasks += 1;
        return [];
      case 'task_end':
        return tasks > 0 && --tasks === 0 ? [{ type: 'end', last: true }] : [];
      default:
        return [];
    }
  };
}
