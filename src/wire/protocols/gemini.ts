import { isRecord } from '../../util/json.js';
import { NOT_RUN } from '../approvals.js';
import { builtInToolEvents } from '../built-in-tools.js';
import { uniqueIds } from '../call-ids.js';
import { errorIn, usageIn, type WireEvent } from '../events.js';
import { geminiParts } from '../file-parts.js';
import { finishEvents, isCut } from '../finish.js';
import { asText, at, type Json, record, recordOrRecords, records, string } from '../json.js';
import type { PastTurn, Protocol } from '../protocol.js';
import { blocksIn } from '../signals.js';
import { endpointOf, pendingCalls, saidIn } from './turns.js';

const METHOD = /:(?:streamG|g)enerateContent$/;

/** Gemini's generateContent, at Google AI and at Vertex. Without `alt=sse`, its stream is one JSON list. */
export const gemini: Protocol = {
  needs: 'model',
  isNamedIn: (url) => /\/models\/./.test(url.pathname),

  recognises: ({ json }) =>
    recordOrRecords(json).some(
      ({ candidates, promptFeedback }) =>
        isRecord(promptFeedback) ||
        records(candidates).some(({ content, finishReason }) => finishReason || Array.isArray(at(content, 'parts'))),
    ),

  reader() {
    const unique = uniqueIds();
    return ({ json, data }) => {
      const events = recordOrRecords(json).flatMap((chunk) => readChunk(chunk, unique));
      // Proxies leave the reason out of a whole reply. A chunk of a stream has no line feed, or is followed by more.
      return data.includes('\n') && events.length > 0 ? [...events, { type: 'end' }] : events;
    };
  },

  open: ({ url, model = '' }) => ({
    request: (text, history, file) => ({
      url: urlOf(url, model),
      body: { contents: [...history.flatMap(contentsOf), { role: 'user', parts: geminiParts(text, file) }] },
    }),
  }),
};

function urlOf(given: URL, model: string): URL {
  const url = new URL(endpointOf(given, '/v1beta', `/models/${encodeURIComponent(model.replace(/^models\//, ''))}`));
  if (!METHOD.test(url.pathname) && url.pathname.includes('/models/')) url.pathname += ':generateContent';
  return url;
}

function readChunk(chunk: Json, unique: (id: string) => string): WireEvent[] {
  const blocks = blocksIn(chunk);
  const events = records(chunk.candidates).flatMap(({ content, finishReason, index }): WireEvent[] => {
    const parts = records(at(content, 'parts')).flatMap((part) => readPart(part, asText(index ?? 0), unique));
    const reason = string(finishReason);
    if (reason === '' || reason.endsWith('UNSPECIFIED')) return parts;
    if (isCut(reason) && reason !== 'MAX_TOKENS' && blocks.length === 0) return [...parts, ...errorIn(reason)];
    return [...parts, ...finishEvents(reason)];
  });
  if (blocks.length > 0) events.push(...blocks, { type: 'end' });
  return [...events, ...usageIn(chunk.usageMetadata), ...errorIn(chunk.error)];
}

function readPart(part: Json, id: string, unique: (id: string) => string): WireEvent[] {
  const call = record(part.functionCall ?? part.function_call);
  const result = record(part.functionResponse ?? part.function_response);
  const { text, thought, thoughtSignature } = part;
  if (typeof call.name === 'string') {
    const echo = thoughtSignature === undefined ? undefined : { thoughtSignature };
    return [
      { type: 'call', id: unique(string(call.id) || call.name), name: call.name, arguments: call.args ?? {}, echo },
    ];
  }
  if (typeof result.name === 'string') {
    return [{ type: 'result', id: string(result.id) || result.name, name: result.name, output: result.response }];
  }
  if (typeof text !== 'string') return builtInToolEvents(part);
  return [thought === true ? { type: 'reasoning', text } : { type: 'text', id, text }];
}

function contentsOf({ text, answer }: PastTurn): Json[] {
  const calls = pendingCalls(answer);
  const user = { role: 'user', parts: [{ text }] };
  if (calls.length === 0) return [user, { role: 'model', parts: [{ text: saidIn(answer) }] }];
  return [
    user,
    {
      role: 'model',
      parts: calls.map(({ name, arguments: args, echo }) => ({ functionCall: { name, args }, ...echo })),
    },
    { role: 'user', parts: calls.map(({ name }) => ({ functionResponse: { name, response: { error: NOT_RUN } } })) },
  ];
}
