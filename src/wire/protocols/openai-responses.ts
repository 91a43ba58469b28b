import { errorIn, usageIn, type WireEvent } from '../events.js';
import { isCut } from '../finish.js';
import { asText, at, contentText, type Json, record, records, string } from '../json.js';
import type { FrameReader } from '../protocol.js';
import { blocksIn } from '../signals.js';

const CALL = /^\w+_call$|^mcp_approval_request$/;
const RUN_BY_CLIENT = /^(?:function|custom_tool|computer|local_shell|shell|apply_patch)_call$/;

export function isResponse(json: unknown): boolean {
  if (string(at(json, 'type')).startsWith('response.')) return true;
  const output = at(json, 'output');
  if (at(json, 'object') === 'response') return Array.isArray(output);
  return records(output).some(
    ({ type, content }) => CALL.test(string(type)) || records(content).some((part) => part.type === 'output_text'),
  );
}

/** OpenAI's responses API. */
export function responsesReader(): FrameReader {
  // Items are told apart by their place, since some servers give an item a new id in each frame.
  const callIds = new Map<string, string>();
  let unplaced = 0;
  let hasDeltas = false;
  const readItems = (items: Json[], place: (index: number) => string, isDone: boolean): WireEvent[] =>
    items.flatMap((item, index) => {
      const id = string(item.call_id) || string(item.id) || `item ${place(index)}`;
      const key = callIds.get(place(index)) ?? id;
      if (CALL.test(string(item.type))) callIds.set(place(index), key);
      return readItem(item, place(index), key, isDone);
    });
  const readResponse = (response: Json): WireEvent[] => {
    const status = string(response.status);
    const isPending = status === 'queued' || status === 'in_progress';
    const events = readItems(records(response.output), String, !isPending);
    events.push(...usageIn(response.usage), ...blocksIn(response));
    if (isPending) return [...events, { type: 'pending', state: status }];
    if (status === 'failed' || status === 'cancelled') return [...events, ...errorIn(response.error ?? status)];
    return [...events, { type: 'end', truncated: isCut(status) }];
  };
  return ({ json }) => {
    const frame = record(json);
    const place = asText(frame.output_index ?? 0);
    const delta = string(frame.delta);
    switch (frame.type) {
      case undefined:
        return Array.isArray(frame.output) ? readResponse(frame) : errorIn(frame.error);
      case 'response.output_text.delta':
        hasDeltas = true;
        return [{ type: 'text', id: place, text: delta }];
      case 'response.refusal.delta':
        return [{ type: 'text', id: place, text: delta }, { type: 'refusal' }];
      case 'response.reasoning_text.delta':
      case 'response.reasoning_summary_text.delta':
        return [{ type: 'reasoning', text: delta }];
      case 'response.function_call_arguments.delta':
      case 'response.mcp_call_arguments.delta':
      case 'response.custom_tool_call_input.delta':
        return [{ type: 'call', id: callIds.get(place) ?? '', fragment: delta }];
      case 'response.output_item.added':
      case 'response.output_item.done': {
        const own = frame.output_index === undefined ? `unplaced ${unplaced++}` : place;
        if (hasDeltas && at(frame.item, 'type') === 'message') return [];
        return readItems(records([frame.item]), () => own, frame.type.endsWith('done'));
      }
      case 'response.completed':
      case 'response.incomplete':
      case 'response.failed': {
        // The last frame may list other items than were streamed, and in other places.
        callIds.clear();
        const events = readResponse({ status: frame.type.slice('response.'.length), ...record(frame.response) });
        return events.filter(({ type }) => type !== 'replace' || !hasDeltas);
      }
      case 'error':
        return [...blocksIn(frame), ...errorIn(frame.error ?? frame)];
      default:
        return [];
    }
  };
}

function readItem(item: Json, place: string, id: string, isDone: boolean): WireEvent[] {
  const type = string(item.type);
  if (type === 'message' && isDone) {
    const refusal = records(item.content)
      .map((part) => string(part.refusal))
      .join('');
    const text: WireEvent = { type: 'replace', id: place, text: contentText(item.content) + refusal };
    return refusal ? [text, { type: 'refusal' }] : [text];
  }
  return callItemEvents(item, id, isDone);
}

/** The events of an item that is a call or its output. LangChain passes such items on as blocks of content. */
export function callItemEvents(item: Json, id: string, isDone: boolean): WireEvent[] {
  const type = string(item.type);
  if (type.endsWith('_call_output')) return [{ type: 'result', id, output: item.output }];
  if (!CALL.test(type)) return [];
  const name = string(item.name) || type.replace(/_call$/, '');
  const given = item.arguments || item.input || item.action || item.operation || item.queries || item.code;
  const call = {
    type: 'call',
    id,
    name,
    arguments: given || undefined,
    fragment: item.arguments === '' ? '' : undefined,
  } as const;
  if (type === 'mcp_approval_request') return [call, { type: 'approval', id }];
  if (RUN_BY_CLIENT.test(type)) return [call];
  if (!isDone) return [{ ...call, status: 'executed' }];
  return [
    { ...call, status: 'executed' },
    { type: 'result', id, output: item.output ?? item.results ?? item.outputs ?? item.error ?? '' },
  ];
}
