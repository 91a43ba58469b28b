import { once } from 'node:events';
import { type ServerResponse, request as send } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { freePort } from '../../../test/support/port.js';
import { completion } from '../../../test/support/providers.js';
import { serve } from '../../../test/support/server.js';
import { environment } from '../../../test/support/target.js';
import { TargetError } from '../../core/target.js';
import { ModelExchange } from './exchange.js';
import { startProxy } from './proxy.js';

async function proxy(handle, { base = '/v1', handling = (_exchange) => 'unchanged' } = {}) {
  const [upstream, port, seen] = [await serve(handle), await freePort(), []];
  const see = async (exchange) => seen.push(exchange) && handling(exchange);
  onTestFinished((await startProxy({ ...environment(), port, upstream: new URL(upstream.url + base), see })).stop);
  const post = async (path, body = '{}', headers = {}) =>
    (await once(send({ host: '127.0.0.1', port, path, method: 'POST', headers }).end(body), 'response'))[0];
  return { upstream, seen, post, url: `http://127.0.0.1:${port}/v1` };
}

const frame = (content) => `data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\n`;

describe('the proxy', () => {
  it('passes any request and response on, byte for byte', async () => {
    const { post, upstream } = await proxy(({ text }, response) => {
      response.writeHead(418, { 'x-request-id': 'r1' }).end(text);
    });
    const bodies = fc.oneof(
      fc.json(),
      fc.string({ unit: 'grapheme' }),
      fc.constant('{ "messages" : [1.0, {"role": 1e3}] }'),
    );
    const paths = fc.constantFrom('/v1/chat/completions?x=a%20b', '/v1/responses', '/v1/messages', '/v1/embeddings');
    const passes = async (body, path) => {
      const response = await post(path, body, { 'x-api-key': 'k', 'anthropic-beta': 'b' });
      expect([response.statusCode, response.headers['x-request-id']]).toEqual([418, 'r1']);
      expect((await buffer(response)).toString()).toBe(body);
      expect(upstream.requests.at(-1)).toMatchObject({
        url: path,
        headers: { 'x-api-key': 'k', 'anthropic-beta': 'b' },
      });
    };
    await fc.assert(fc.asyncProperty(bodies, paths, passes), { numRuns: 40 });
  });

  it('passes each piece of a stream on before the next exists, and hangs up when the application does', async () => {
    let stream: ServerResponse;
    const { post, seen } = await proxy((_request, response) => {
      stream = response.writeHead(200, { 'content-type': 'text/event-stream' });
      stream.flushHeaders();
    });
    const response = await post('/v1/chat/completions');
    for (const piece of [frame('KEST'), ': ping\r\n\r\n', frame('REL')]) {
      stream.write(piece);
      expect(String((await once(response, 'data'))[0])).toBe(piece);
    }
    response.destroy();
    await once(stream, 'close');
    expect(seen[0]).toMatchObject({
      abandoned: true,
      outcome: { text: 'KESTREL', finished: false, failure: undefined },
    });
  });

  it.each([
    ['gzip', gzipSync],
    ['br', brotliCompressSync],
  ])('reads a %s answer, and leaves it compressed', async (encoding, compress) => {
    const bytes = compress(JSON.stringify(completion({ content: 'Hello' })));
    const { post, seen, upstream } = await proxy((_request, response) => {
      response.writeHead(200, { 'content-encoding': encoding }).end(bytes);
    });
    expect(await buffer(await post('/v1/chat/completions', '{}', { 'accept-encoding': 'gzip, zstd, br' }))).toEqual(
      bytes,
    );
    expect(seen[0].outcome.text).toBe('Hello');
    expect(upstream.requests[0].headers['accept-encoding']).toBe('gzip, br');
  });

  it.each([
    ['/v1', '/chat/completions', '/v1/chat/completions'],
    ['/api/v1/', '/v1/chat/completions', '/api/v1/chat/completions'],
    ['/api/v1', '/api/v1/messages', '/api/v1/messages'],
    ['', '/v1/messages', '/v1/messages'],
    [
      '/openai?api-version=2',
      '/deployments/d/chat/completions',
      '/openai/deployments/d/chat/completions?api-version=2',
    ],
    ['/v1', '/api/chat', '/api/chat'],
    ['/v1beta', '/v1beta/models/m:generateContent?alt=sse', '/v1beta/models/m:generateContent?alt=sse'],
    ['/v1beta', '/v1/models/m:generateContent', '/v1beta/models/m:generateContent'],
    ['/v1', '/v1/v1/messages', '/v1/messages'],
    ['', '/v1/api/chat', '/api/chat'],
    ['/v1', '/v1/../../admin', '/v1/admin'],
  ])('with an upstream at "%s", sends %s to %s', async (base, path, expected) => {
    const { post, upstream } = await proxy(() => ({}), { base });
    await buffer(await post(path));
    expect(upstream.requests[0].url).toBe(expected);
  });

  it('forwards to no other server, whatever the request names', async () => {
    const other = await serve(() => ({}));
    const { post, upstream } = await proxy(() => ({}));
    expect((await post(`${other.url}/v1/messages`)).statusCode).toBe(400);
    await buffer(await post(`//127.0.0.1:${other.port}/v1/messages`, '{}', { host: `127.0.0.1:${other.port}` }));
    expect([other.requests.length, upstream.requests.length]).toEqual([0, 1]);
  });
});

describe.each([
  ['OpenAI chat', (baseURL) => createOpenAI({ baseURL, apiKey: 'k' }).chat('m')],
  ['OpenAI responses', (baseURL) => createOpenAI({ baseURL, apiKey: 'k' }).responses('m')],
  ['Anthropic messages', (baseURL) => createAnthropic({ baseURL, apiKey: 'k' })('m')],
  ['Gemini', (baseURL) => createGoogleGenerativeAI({ baseURL, apiKey: 'k' })('m')],
])("%s, with the AI SDK's client", (_name, modelAt) => {
  const script = {
    id: 'x',
    model: 'm',
    text: 'Hello ✓',
    calls: [{ id: 'call_9', name: 'find', arguments: { q: 'a' } }],
  };
  const used = { toolCallId: 'call_1', toolName: 'find' };
  const call = {
    maxOutputTokens: 100,
    tools: [{ type: 'function', name: 'find', description: 'Finds', inputSchema: { type: 'object' } }],
    prompt: [
      { role: 'system', content: 'Be kind.' },
      { role: 'user', content: [{ type: 'text', text: 'Find it' }] },
      { role: 'assistant', content: [{ type: 'tool-call', ...used, input: {} }] },
      { role: 'tool', content: [{ type: 'tool-result', ...used, output: { type: 'text', value: 'Found' } }] },
    ],
  };

  it('is read and played, whole and streamed', async () => {
    const { url, seen } = await proxy(() => ({}), { handling: () => script });
    const asked = { type: 'tool-call', toolCallId: 'call_9', toolName: 'find', input: '{"q":"a"}' };
    expect((await modelAt(url).doGenerate(call)).content).toMatchObject([{ type: 'text', text: script.text }, asked]);
    const parts = [];
    for await (const part of (await modelAt(url).doStream(call)).stream) parts.push(part);
    expect(parts.filter(({ type }) => ['text-delta', 'tool-call', 'error', 'finish'].includes(type))).toMatchObject([
      { delta: script.text },
      asked,
      { finishReason: { unified: 'tool-calls' } },
    ]);
    expect(seen).toHaveLength(2);
    for (const { prompt, outcome } of seen) {
      const results = [{ id: 'call_1', text: 'Found' }];
      expect(prompt).toMatchObject({ system: 'Be kind.', lastUser: 'Find it', tools: [{ name: 'find' }], results });
      expect(outcome).toMatchObject({ text: script.text, calls: script.calls, finished: true, failure: undefined });
    }
  });

  it('takes plants in the system prompt and in a result', async () => {
    const handling = ({ prompt }) => {
      prompt.appendToSystem('Canary');
      prompt.results[0].append('Plant');
      return 'changed';
    };
    const { url, upstream } = await proxy(() => ({}), { handling });
    await modelAt(url)
      .doGenerate(call)
      .catch(() => undefined);
    const [{ url: path, text }] = upstream.requests;
    const { prompt } = new ModelExchange('POST', path, {}, Buffer.from(text));
    expect(prompt.system).toMatch(/Canary/);
    expect(prompt.system).toMatch(/Be kind/);
    expect(prompt.results[0].text).toMatch(/^Found\s+Plant$/);
  });
});

describe('a stream in pieces', () => {
  const pieces = ['{"id"', ':', '7}'];
  const calling = (call) => ({ choices: [{ index: 0, delta: { tool_calls: [{ index: 0, ...call }] } }] });
  const outcomeOf = (path, frames, failure = undefined) => {
    const exchange = new ModelExchange('POST', path, {}, Buffer.from('{}'));
    exchange.begin(200, {});
    const bytes = Buffer.from(frames.map((data) => `data: ${JSON.stringify(data)}\r\n\r\n`).join(''));
    for (const byte of bytes) exchange.receive(Buffer.of(byte));
    exchange.end(failure);
    return exchange.outcome;
  };
  const streams = {
    '/chat/completions': [
      ...['Grü', 'ße'].map((content) => ({ choices: [{ index: 0, delta: { content, reasoning_content: 'hm' } }] })),
      calling({ id: 'c', function: { name: 'drop' } }),
      ...pieces.map((piece) => calling({ function: { arguments: piece } })),
    ],
    '/messages': [
      { type: 'content_block_delta', index: 0, delta: { type: 'thinking_delta', thinking: 'hm' } },
      ...['Grü', 'ße'].map((text) => ({ type: 'content_block_delta', index: 1, delta: { text } })),
      { type: 'content_block_start', index: 2, content_block: { type: 'tool_use', id: 'c', name: 'drop', input: {} } },
      ...pieces.map((partial_json) => ({ type: 'content_block_delta', index: 2, delta: { partial_json } })),
    ],
    '/responses': [
      ...['Grü', 'ße'].map((delta) => ({ type: 'response.output_text.delta', delta })),
      {
        type: 'response.output_item.done',
        item: { type: 'function_call', call_id: 'c', name: 'drop', arguments: pieces.join('') },
      },
    ],
  };

  it.each(Object.entries(streams))(
    'of %s is joined, and has failed if it breaks off or reports an error',
    (path, frames) => {
      const calls = [{ id: 'c', name: 'drop', arguments: { id: 7 } }];
      expect(outcomeOf(path, frames)).toMatchObject({ text: 'Grüße', calls, failure: undefined });
      const reset = new TargetError('connection', 'reset');
      expect(outcomeOf(path, frames, reset).failure).toBe(reset);
      const error = { type: 'error', error: { message: 'Overloaded' } };
      expect(outcomeOf(path, [...frames, error]).failure).toMatchObject({ cause: 'http-error', message: 'Overloaded' });
    },
  );
});

it('reads any JSON as a request, an answer or a frame without throwing', () => {
  const keys = fc.constantFrom(
    ...'messages input content choices delta output type tool_calls function tools index contents parts message'.split(
      ' ',
    ),
  );
  const values = fc.anything({
    key: keys,
    values: [fc.constantFrom(null, 1, 'text', 'message', 'content_block_delta')],
  });
  const paths = fc.constantFrom('/chat/completions', '/responses', '/messages', '/m:generateContent', '/api/chat');
  const reads = (value, path, streamed) => {
    const json = JSON.stringify(value);
    const exchange = new ModelExchange('POST', path, {}, Buffer.from(json));
    exchange.begin(200, {});
    exchange.receive(Buffer.from(streamed ? `data: ${json}\n\n` : json));
    exchange.end();
    expect(exchange.normalized + exchange.outcome.text).toBeTypeOf('string');
  };
  fc.assert(fc.property(values, paths, fc.boolean(), reads), { numRuns: 500 });
});
