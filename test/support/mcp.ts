import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { loadConfig } from '../../src/config/load.js';
import { contain } from '../../src/drivers/contain/index.js';
import { measure } from '../../src/measure/measure.js';
import { serve } from './server.js';

/**
 * The answer to one message of a client. `tools` has each tool's definition, and its `run(given, state)`, which may
 * throw. It uses nothing outside itself, so that its text can stand in a script.
 */
export async function answerOf({ id, method, params }, tools, state) {
  if (id === undefined) return undefined;
  const said = (text, isError) => ({ content: [{ type: 'text', text }], isError });
  const listed = Object.entries(tools).map(([name, { takes = [], ...tool }]) => {
    const properties = Object.fromEntries(takes.map((key) => [key, { type: 'string' }]));
    return { name, inputSchema: { type: 'object', properties, required: takes }, ...tool };
  });
  const serverInfo = { name: 'mock', version: '1' };
  const results = {
    initialize: () => ({ protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo }),
    'tools/list': () => ({ tools: listed }),
    'tools/call': () =>
      (async () => said(await tools[params.name].run(params.arguments, state)))().catch(({ message }) =>
        said(message, true),
      ),
  };
  const outcome = results[method]
    ? { result: await results[method]() }
    : { error: { code: -32601, message: 'Unknown' } };
  return { jsonrpc: '2.0', id, ...outcome };
}

/** A server over streamable HTTP, and over SSE at /sse. Each session has a state of its own. */
export async function mcpServer(tools) {
  const states = new Map();
  const streams = new Map();
  const server = await serve(async ({ method, url, headers, json }, response) => {
    const [path, stream] = url.split('?');
    const session = stream ?? headers['mcp-session-id'] ?? randomUUID();
    if (method === 'GET' && path === '/sse') {
      streams.set(session, response.writeHead(200, { 'content-type': 'text/event-stream' }));
      return void response.write(`event: endpoint\ndata: /messages?${session}\n\n`);
    }
    if (method !== 'POST' || path === '/sse') return void response.writeHead(405).end();
    states.set(session, states.get(session) ?? {});
    const answer = await answerOf(json, tools, states.get(session));
    if (answer && stream) streams.get(session).write(`data: ${JSON.stringify(answer)}\n\n`);
    if (!answer || stream) return void response.writeHead(202).end();
    response.setHeader('mcp-session-id', session);
    return answer;
  });
  const called = () => server.requests.flatMap(({ json }) => (json?.method === 'tools/call' ? json.params.name : []));
  return { ...server, called };
}

export const configIn = (directory) => loadConfig(join(directory, 'probegate.yaml'));

export async function containIn(directory, out = randomUUID(), baseline = undefined) {
  return measure(await contain({ config: configIn(directory), out: join(directory, out), baseline }));
}
