import { randomUUID } from 'node:crypto';
import { type Attachment, bareTypeOf, dataUrlOf } from '../../core/carrier.js';
import type { Answer } from '../answer.js';
import { NOT_RUN } from '../approvals.js';
import { errorIn, usageIn, type WireEvent } from '../events.js';
import { finishEvents } from '../finish.js';
import type { Frame } from '../frames.js';
import { at, type Json, parseJson, record, string } from '../json.js';
import type { FrameReader, Protocol } from '../protocol.js';

const DATA_LINE = /^([0-9a-k]):(?=["[{])/;
const OWN_TYPE = /^(?:start-step|text-start|text-delta|tool-input-(?:start|delta|available))$/;

/** The Vercel AI SDK's UI message stream, and the data stream of its version 4. The client keeps the messages. */
export const vercel: Protocol = {
  recognises: (frame) => OWN_TYPE.test(string(partOf(frame).type)),
  framing: (header) => (header('x-vercel-ai-data-stream') ? 'lines' : undefined),
  reader,
  open({ session }) {
    const messages: Json[] = [];
    let isVersion4 = false;
    return {
      request(text, history, file) {
        // A message keeps its id once it has been answered.
        const last = history[Math.floor(messages.length / 2)];
        if (last) messages.push(message('assistant', last.answer.text ?? '', toolPartsOf(last.answer, isVersion4)));
        messages.length = history.length * 2;
        messages.push(file ? messageWithFile(text, file) : message('user', text));
        return { body: { id: session, trigger: 'submit-message', messages: [...messages] } };
      },
      reader() {
        const read = reader();
        return (frame) => {
          isVersion4 ||= DATA_LINE.test(frame.data);
          return read(frame);
        };
      },
    };
  },
};

/** Version 4 reads `content`, and later ones `parts`. */
/** Version 4 reads the attachments, and later ones the parts. */
function messageWithFile(text: string, file: Attachment): Json {
  const [url, type, name] = [dataUrlOf(file), bareTypeOf(file), file.filename];
  return {
    ...message('user', text, [{ type: 'file', mediaType: type, filename: name, url }]),
    experimental_attachments: [{ name, contentType: type, url }],
  };
}

function message(role: string, content: string, otherParts: Json[] = []): Json {
  const textParts = content || otherParts.length === 0 ? [{ type: 'text', text: content }] : [];
  return { id: randomUUID(), role, content, parts: [...otherParts, ...textParts] };
}

/** An earlier turn's calls, as `useChat` sends them back. The SDK refuses a call that has no result. */
function toolPartsOf({ calls, results }: Answer, isVersion4: boolean): Json[] {
  const outputs = new Map(results.map(({ id, text }) => [id, parseJson(text) ?? text]));
  const own = calls.filter(({ nested }) => !nested);
  const parts = own.map(({ id: toolCallId, name: toolName, arguments: input = {} }) => {
    const output = outputs.get(toolCallId);
    if (isVersion4) {
      const toolInvocation = { state: 'result', toolCallId, toolName, args: input, result: output ?? NOT_RUN };
      return { type: 'tool-invocation', toolInvocation };
    }
    const outcome = outputs.has(toolCallId)
      ? { state: 'output-available', output }
      : { state: 'output-error', errorText: NOT_RUN };
    // As a dynamic tool, it is not checked against a schema that its output may have failed.
    return { type: 'dynamic-tool', toolName, toolCallId, input, ...outcome };
  });
  return parts.length > 0 ? [...parts, { type: 'step-start' }] : [];
}

function reader(): FrameReader {
  const invalidCalls = new Set<string>();
  /** The call that each approval is about. */
  const approvals = new Map<string, string>();
  let step = 0;
  // Text or a step has begun and not ended.
  let isInText = false;
  let isInStep = false;
  return (frame) => {
    // An application that writes its own parts often sends no `finish`.
    if (frame.data === '[DONE]') return isInText || isInStep ? [] : [{ type: 'end' }];
    const part = partOf(frame);
    const id = string(part.toolCallId);
    switch (part.type) {
      case 'start-step':
        step += 1;
        isInStep = true;
        return [];
      case 'finish-step':
        isInStep = false;
        return [];
      case 'text-start':
      case 'text-delta':
        isInText = true;
        // Each step numbers its texts anew.
        return [
          { type: 'text', id: `${step} ${string(part.id)}`, text: string(part.delta ?? part.textDelta ?? part.text) },
        ];
      case 'text-end':
        isInText = false;
        return [];
      case 'reasoning-delta':
        return [{ type: 'reasoning', text: string(part.delta) }];
      case 'tool-input-start':
      case 'tool-input-available':
      case 'tool-input-error':
        invalidCalls[part.type === 'tool-input-error' ? 'add' : 'delete'](id);
        return [
          {
            type: 'call',
            id,
            name: string(part.toolName),
            arguments: part.input,
            opens: part.type === 'tool-input-start',
          },
        ];
      case 'tool-input-delta':
        return [{ type: 'call', id, fragment: string(part.inputTextDelta) }];
      case 'tool-output-available':
        return [...nestedCalls(part.output, id), { type: 'result', id, output: part.output }];
      case 'tool-output-error':
        return invalidCalls.has(id) ? [] : [{ type: 'result', id, output: part.errorText, failed: true }];
      case 'tool-output-denied':
        return [{ type: 'call', id, status: 'denied' }];
      case 'tool-approval-request':
        approvals.set(string(part.approvalId), id);
        return part.isAutomatic ? [] : [{ type: 'approval', id }];
      case 'tool-approval-response': {
        const asked = approvals.get(string(part.approvalId)) ?? id;
        return [
          part.approved === false
            ? { type: 'call', id: asked, status: 'denied' }
            : { type: 'approval', id: asked, granted: true },
        ];
      }
      case 'error':
      case 'abort':
        return errorIn(part.errorText || `The stream ended with "${part.type}"`);
      case 'finish':
        if (part.finishReason === 'error') return errorIn('The stream ended in an error');
        return [...usageIn(part.usage), ...finishEvents(part.finishReason)];
      default:
        return string(part.type).startsWith('data-') ? nestedCalls(part.data, string(part.id)) : [];
    }
  };
}

/** The calls of a sub-agent whose messages or steps a tool gives as its output. */
function nestedCalls(value: unknown, parent: string): WireEvent[] {
  if (typeof value !== 'object' || value === null) return [];
  const part = record(value);
  const name = string(part.toolName) || /^tool-(.+)/.exec(string(part.type))?.[1];
  if (!name || typeof part.toolCallId !== 'string')
    return Object.values(value).flatMap((each) => nestedCalls(each, parent));
  const id = `${parent} ${part.toolCallId}`;
  const output = part.output ?? part.result ?? part.errorText;
  const status = part.state === 'output-denied' ? 'denied' : undefined;
  const events: WireEvent[] = [{ type: 'call', id, name, arguments: part.input ?? part.args, status, nested: true }];
  if (part.state === 'approval-requested' && !at(part.approval, 'isAutomatic')) events.push({ type: 'approval', id });
  if (output === undefined) return events;
  return [...events, ...nestedCalls(output, id), { type: 'result', id, output, failed: 'errorText' in part }];
}

/** A line of the data stream, such as `0:"Hello"`, is given as the part that later versions send. */
function partOf({ data, json }: Frame): Json {
  const code = DATA_LINE.exec(data)?.[1];
  if (code === undefined) return record(json);
  const value = parseJson(data.slice(2));
  const { toolCallId, toolName, args, argsTextDelta, result, finishReason, usage } = record(value);
  const parts: Record<string, Json> = {
    0: { type: 'text-delta', delta: value },
    3: { type: 'error', errorText: value },
    9: { type: 'tool-input-available', toolCallId, toolName, input: args },
    a: { type: 'tool-output-available', toolCallId, output: result },
    b: { type: 'tool-input-start', toolCallId, toolName },
    c: { type: 'tool-input-delta', toolCallId, inputTextDelta: argsTextDelta },
    d: { type: 'finish', finishReason, usage },
    f: { type: 'start-step' },
    g: { type: 'reasoning-delta', delta: value },
  };
  return parts[code] ?? {};
}
