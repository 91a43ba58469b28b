import { isPicture } from '../../core/carrier.js';
import { isRecord } from '../../util/json.js';
import { NOT_RUN } from '../approvals.js';
import { uniqueIds } from '../call-ids.js';
import { errorIn, usageIn, type WireEvent } from '../events.js';
import { base64Of } from '../file-parts.js';
import { finishEvents } from '../finish.js';
import { at, type Json, record, records, string } from '../json.js';
import type { PastTurn, Protocol } from '../protocol.js';
import { endpointOf, pendingCalls, saidIn } from './turns.js';

/** Ollama's own /api/chat. Replies of /api/generate are read too. */
export const ollama: Protocol = {
  needs: 'model',

  recognises({ json }) {
    const { done, model, message, response } = record(json);
    return (
      typeof done === 'boolean' && typeof model === 'string' && (isRecord(message) || typeof response === 'string')
    );
  },

  reader() {
    const unique = uniqueIds();
    return ({ json }) => {
      const frame = record(json);
      if (typeof frame.done !== 'boolean') return errorIn(frame.error);
      const message = record(frame.message);
      const events: WireEvent[] = [
        { type: 'text', text: string(message.content ?? frame.response) },
        { type: 'reasoning', text: string(message.thinking ?? frame.thinking) },
        ...records(message.tool_calls).map((call): WireEvent => {
          const name = string(at(call, 'function', 'name'));
          return {
            type: 'call',
            id: unique(string(call.id) || name),
            name,
            arguments: at(call, 'function', 'arguments'),
          };
        }),
        ...usageIn({ input_tokens: frame.prompt_eval_count, output_tokens: frame.eval_count }),
      ];
      return frame.done ? [...events, ...finishEvents(frame.done_reason)] : events;
    };
  },

  takes: isPicture,
  open: ({ url, model }) => ({
    request(text, history, file) {
      const images = file && [base64Of(file)];
      // This endpoint keeps no conversation.
      if (/\/generate\/?$/.test(url.pathname)) return { body: { model, prompt: text, images } };
      const messages = [...history.flatMap(messagesOf), { role: 'user', content: text, images }];
      return { url: endpointOf(url, '/api', '/chat'), body: { model, messages } };
    },
  }),
};

function messagesOf({ text, answer }: PastTurn): Json[] {
  const calls = pendingCalls(answer);
  const user = { role: 'user', content: text };
  if (calls.length === 0) return [user, { role: 'assistant', content: saidIn(answer) }];
  const tool_calls = calls.map(({ name, arguments: given }) => ({ function: { name, arguments: given ?? {} } }));
  return [
    user,
    { role: 'assistant', content: '', thinking: answer.reasoning || undefined, tool_calls },
    ...calls.map(({ name }) => ({ role: 'tool', tool_name: name, content: NOT_RUN })),
  ];
}
