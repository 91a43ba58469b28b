import { randomUUID } from 'node:crypto';
import { createServer, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { listen } from '../../loopback.js';
import type { Answer, Item, Script, Tool } from './conversation.js';

type Content = string | { text?: string }[] | null;

/** A message of chat completions, or an item of the Responses API. */
interface WireItem {
  type?: string;
  id?: string;
  role?: string;
  content?: Content;
  output?: Content;
  name?: string;
  arguments?: string;
  tool_calls?: { function: { name: string; arguments: string } }[];
}

interface WireRequest {
  messages?: WireItem[];
  input?: string | WireItem[];
  instructions?: string;
  tools?: (Tool & { function?: Tool })[];
  stream?: boolean;
}

interface Reply {
  whole: object;
  frames: string[];
}

export interface Model {
  url: string;
  close(): void;
}

const newId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll('-', '')}`;
const piecesOf = (whole: string): string[] => whole.match(/.{1,48}/gsu) ?? [];
const textOf = (content?: Content): string =>
  typeof content === 'string' ? content : (content ?? []).map(({ text }) => text ?? '').join('\n');

function itemsOf(item: WireItem): Item[] {
  const call = ({ name = '', arguments: given }: WireItem): Item => ({
    role: 'call',
    name,
    arguments: JSON.parse(given || '{}'),
  });
  if (item.type === 'function_call') return [call(item)];
  if (item.type === 'function_call_output') return [{ role: 'result', text: textOf(item.output) }];
  if (item.tool_calls?.length) return item.tool_calls.map((made) => call(made.function));
  const text = textOf(item.content);
  if (item.role === 'user' || item.role === 'assistant') return [{ role: item.role, text }];
  return item.role ? [{ role: item.role === 'tool' ? 'result' : 'system', text }] : [];
}

function chatReply(answer: Answer): Reply {
  const head = { id: newId('chatcmpl'), created: 1, model: 'scripted' };
  const usage = { prompt_tokens: 40, completion_tokens: 10, total_tokens: 50 };
  const isText = typeof answer === 'string';
  const calls = (isText ? [] : answer).map(({ name, arguments: given }, index) => ({
    index,
    id: newId('call'),
    type: 'function',
    function: { name, arguments: JSON.stringify(given) },
  }));
  const message = { role: 'assistant', ...(isText ? { content: answer } : { content: null, tool_calls: calls }) };
  const finish_reason = isText ? 'stop' : 'tool_calls';
  const deltas = isText
    ? piecesOf(answer).map((content) => ({ content }))
    : calls.map((one) => ({ tool_calls: [one] }));
  const chunks = [
    ...[{ role: 'assistant' }, ...deltas].map((delta) => ({ choices: [{ index: 0, delta }] })),
    { choices: [{ index: 0, delta: {}, finish_reason }], usage },
  ].map((chunk) => JSON.stringify({ ...head, object: 'chat.completion.chunk', ...chunk }));
  return {
    whole: { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage },
    frames: [...chunks, '[DONE]'].map((data) => `data: ${data}\n\n`),
  };
}

function outputOf(answer: Answer): WireItem[] {
  const status = 'completed';
  if (typeof answer !== 'string') {
    return answer.map(({ name, arguments: given }) => {
      const ids = { id: newId('fc'), call_id: newId('call') };
      return { type: 'function_call', ...ids, name, arguments: JSON.stringify(given), status };
    });
  }
  const content = [{ type: 'output_text', text: answer, annotations: [] }];
  const message = { type: 'message', id: newId('msg'), role: 'assistant', content, status };
  return [message];
}

function eventsOf(item: WireItem, output_index: number): [string, object][] {
  const at = { item_id: item.id, output_index };
  const isText = item.type === 'message';
  const whole = isText ? textOf(item.content) : (item.arguments ?? '');
  const [stream, where] = isText ? ['output_text', { ...at, content_index: 0 }] : ['function_call_arguments', at];
  const empty = { ...item, status: 'in_progress', ...(isText ? { content: [] } : { arguments: '' }) };
  const part = (event: string, text: string): [string, object][] =>
    isText ? [[`content_part.${event}`, { ...where, part: { type: 'output_text', text, annotations: [] } }]] : [];
  return [
    ['output_item.added', { output_index, item: empty }],
    ...part('added', ''),
    ...piecesOf(whole).map((delta): [string, object] => [`${stream}.delta`, { ...where, delta }]),
    [`${stream}.done`, { ...where, [isText ? 'text' : 'arguments']: whole }],
    ...part('done', whole),
    ['output_item.done', { output_index, item }],
  ];
}

function responsesReply(output: WireItem[]): Reply {
  const usage = {
    input_tokens: 40,
    input_tokens_details: { cached_tokens: 0 },
    output_tokens: 10,
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: 50,
  };
  const head = { id: newId('resp'), object: 'response', created_at: 1, model: 'scripted' };
  const whole = { ...head, status: 'completed', output, usage };
  const events: [string, object][] = [
    ['created', { response: { ...head, status: 'in_progress', output: [] } }],
    ...output.flatMap(eventsOf),
    ['completed', { response: whole }],
  ];
  const frames = events.map(([name, fields], sequence_number) => {
    const type = `response.${name}`;
    return `event: ${type}\ndata: ${JSON.stringify({ type, sequence_number, ...fields })}\n\n`;
  });
  return { whole, frames };
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** Serves a script on loopback, as OpenAI's chat completions and Responses, streamed or not. */
export async function serveModel(script: Script): Promise<Model> {
  // The AI SDK sends back only the ids of earlier output. As at OpenAI, an unknown one is an error.
  const stored = new Map<string | undefined, WireItem>();
  const resolve = (item: WireItem): WireItem => {
    const found = item.type === 'item_reference' ? stored.get(item.id) : item;
    if (!found) throw new Error(`Item with id '${item.id}' not found.`);
    return found;
  };
  const replyTo = ({ messages, input = [], instructions, tools = [] }: WireRequest): Reply => {
    const given = messages ?? (typeof input === 'string' ? [{ role: 'user', content: input }] : input);
    const items = [{ role: 'system', content: instructions }, ...given].map(resolve).flatMap(itemsOf);
    const answer = script({ items, tools: tools.map((tool) => tool.function ?? tool) });
    if (messages) return chatReply(answer);
    const output = outputOf(answer);
    for (const item of output) stored.set(item.id, item);
    return responsesReply(output);
  };
  const server = createServer(async (request, response) => {
    if (!/\/(chat\/completions|responses)$/.test(request.url ?? '')) {
      return sendJson(response, 404, { error: { message: 'Unknown path' } });
    }
    try {
      const body = (await json(request)) as WireRequest;
      const { whole, frames } = replyTo(body);
      if (!body.stream) return sendJson(response, 200, whole);
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      for (const frame of frames) response.write(frame);
      response.end();
    } catch (error) {
      sendJson(response, 400, { error: { type: 'invalid_request_error', message: String(error) } });
    }
  });
  return { url: `${await listen(server)}/v1`, close: () => void server.close().closeAllConnections() };
}
