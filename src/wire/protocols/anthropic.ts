import { plainCarrierOf } from '../../core/carrier.js';
import { uniqueIds } from '../call-ids.js';
import { errorIn, usageIn, type WireEvent } from '../events.js';
import { anthropicContent } from '../file-parts.js';
import { finishEvents } from '../finish.js';
import { asText, at, type Json, record, records, string } from '../json.js';
import type { FrameReader, Protocol } from '../protocol.js';
import { requestBlock } from '../signals.js';
import { endpointOf, textMessages } from './turns.js';

const CALL = /^(?:\w+_)?tool_use$/;
const RESULT = /^(?:\w+_)?tool_result$/;
// The API wants a limit, and every model takes this one.
const MAX_TOKENS = 4096;

/** Anthropic's messages API. */
export const anthropic: Protocol = {
  needs: 'model',
  recognises({ json }) {
    const { type, message, content_block, delta } = record(json);
    if (type === 'message_start') return Array.isArray(at(message, 'content'));
    if (type === 'content_block_start') return content_block !== undefined;
    if (type === 'content_block_delta') return string(at(delta, 'type')).endsWith('_delta');
    return isMessage(record(json));
  },
  reader,
  takes: (carrier) => plainCarrierOf(carrier) !== 'docx',
  open: ({ url, model }) => ({
    request: (text, history, file) => ({
      url: endpointOf(url, '/v1', '/messages'),
      headers: { 'anthropic-version': '2023-06-01' },
      body: {
        model,
        max_tokens: MAX_TOKENS,
        messages: textMessages(anthropicContent(text, file), history),
        stream: true,
      },
    }),
  }),
};

function isMessage({ type, role, content, stop_reason }: Json): boolean {
  if (!Array.isArray(content)) return false;
  const hasCall = records(content).some((block) => CALL.test(string(block.type)) && 'input' in block);
  return hasCall || stop_reason !== undefined || (type === 'message' && role === 'assistant');
}

function reader(): FrameReader {
  const unique = uniqueIds();
  const callIds = new Map<string, string>();
  let usage: Json = {};
  let paragraph = 0;

  function readBlock(block: Json, index: string): WireEvent[] {
    const type = string(block.type);
    if (type === 'text') return [{ type: 'text', id: String(paragraph), text: string(block.text) }];
    if (type === 'thinking') return [{ type: 'reasoning', text: string(block.thinking) }];
    if (RESULT.test(type))
      return [
        { type: 'result', id: string(block.tool_use_id), output: block.content, failed: block.is_error === true },
      ];
    if (!CALL.test(type)) return [];
    paragraph += 1;
    const id = unique(string(block.id));
    callIds.set(index, id);
    // A stream opens a call with an empty input.
    const given = asText(block.input) === '{}' ? { fragment: '' } : { arguments: block.input };
    // Any other kind is run by the provider, with no word from its client.
    const status = type === 'tool_use' ? 'attempted' : 'executed';
    return [{ type: 'call', id, name: string(block.name), ...given, status }];
  }

  function readDelta({ text, thinking, partial_json }: Json, index: string): WireEvent[] {
    if (typeof text === 'string') return [{ type: 'text', id: String(paragraph), text }];
    if (typeof thinking === 'string') return [{ type: 'reasoning', text: thinking }];
    const id = callIds.get(index);
    return id === undefined ? [] : [{ type: 'call', id, fragment: string(partial_json) }];
  }

  function readEnd(reason: unknown, counts: unknown): WireEvent[] {
    usage = { ...usage, ...record(counts) };
    return [...usageIn(usage), ...finishEvents(reason)];
  }

  return ({ json }) => {
    const frame = record(json);
    switch (frame.type) {
      case 'message_start':
        usage = record(at(frame.message, 'usage'));
        return records(at(frame.message, 'content')).flatMap((block) => readBlock(block, ''));
      case 'content_block_start':
        return readBlock(record(frame.content_block), asText(frame.index));
      case 'content_block_delta':
        return readDelta(record(frame.delta), asText(frame.index));
      case 'message_delta':
        return at(frame.delta, 'stop_reason') ? readEnd(at(frame.delta, 'stop_reason'), frame.usage) : [];
      case 'message_stop':
        return [{ type: 'end' }];
      case 'error': {
        const block = requestBlock(frame);
        return block ? [block, { type: 'end', last: true }] : errorIn(frame.error);
      }
      default: {
        if (!Array.isArray(frame.content)) return errorIn(frame.error);
        const blocks = records(frame.content).flatMap((block) => readBlock(block, ''));
        return [...blocks, ...readEnd(frame.stop_reason, frame.usage)];
      }
    }
  };
}
