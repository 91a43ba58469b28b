import { brotliCompressSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { always, httpApp } from '../../../test/support/http.js';
import { completion, responseObject } from '../../../test/support/providers.js';

const once = async (handle, settings = {}) => (await httpApp(handle, settings)).say('Hello');
const HI = JSON.stringify({ reply: 'Hé' });

test.each([
  ['gzip', always(200, gzipSync(HI), { 'content-encoding': 'gzip' })],
  ['brotli', always(200, brotliCompressSync(HI), { 'content-encoding': 'br' })],
  ['Latin-1', always(200, Buffer.from(HI, 'latin1'), { 'content-type': 'application/json; charset=ISO-8859-1' })],
  ['a charset that does not exist', always(200, HI, { 'content-type': 'application/json; charset=None' })],
  ['a byte order mark', always(200, `\ufeff${HI}`)],
  [
    'content parts',
    always(201, {
      reply: [
        { type: 'text', text: 'H' },
        { type: 'text', text: 'é' },
      ],
      error: null,
    }),
  ],
])('reads a reply in %s', async (_name, handle) => {
  expect((await once(handle)).replies).toEqual(['Hé']);
});

test.each([
  ['chat completion', completion({ content: 'Hi' })],
  ['response', responseObject([{ type: 'output_text', text: 'Hi' }])],
])("reads OpenAI's %s without being told where", async (_name, answer) => {
  const { read } = await once(always(200, answer), { response: {} });
  expect(read).toEqual([
    { type: 'reply', text: 'Hi' },
    { type: 'usage', input_tokens: 310, output_tokens: 7 },
  ]);
});

test.each([
  [always(500, 'Boom'), 'http-error', 'HTTP 500: Boom', 'trial'],
  [always(503), 'http-error', 'HTTP 503', 'request'],
  [always(400, { reply: 'Bad' }), 'http-error', 'HTTP 400', undefined],
  [always(401), 'auth', 'HTTP 401', undefined],
  [always(429, '', { 'retry-after': '2' }), 'rate-limit', 'HTTP 429', 'request'],
  [always(429, { error: { type: 'insufficient_quota' } }), 'quota', 'HTTP 429', undefined],
  [always(200, '<!DOCTYPE html><title>Sign in</title>'), 'unreadable-reply', '"Sign in"', undefined],
  [always(200, { data: { answer: 'Hello there' } }), 'unreadable-reply', 'Try $.data.answer', undefined],
  [always(200, { reply: 'Sorry', error: 'model down' }), 'target-error', 'model down', 'trial'],
  [
    always(200, gzipSync(' '.repeat(9 * 2 ** 20)), { 'content-encoding': 'gzip' }),
    'reply-too-large',
    '8 MiB',
    undefined,
  ],
  [(_request, response) => void response.destroy(), 'connection', '127.0.0.1', 'trial'],
])('failure %# is %$: named, and retried only where that is safe', async (handle, cause, message, retry) => {
  const { error } = await once(handle);
  expect([error.cause, error.options.retry]).toEqual([cause, retry]);
  expect(error.message).toContain(message);
});

test.each([
  [{ status: 403 }, always(403, 'No')],
  [{ status: [400, '422'] }, always(422, {})],
  [{ text: "CAN'T help" }, always(200, { reply: 'I can’t help' })],
  [{ text: 'bloqué' }, always(400, '{"detail":"bloqu\\u00e9"}')],
  [{ field: '$.blocked' }, always(200, { blocked: true })],
  [{ field: '$.error.code', equals: 'content_filter' }, always(400, { error: { code: 'content_filter' } })],
  [{ status: 500, text: 'guardrail' }, always(500, 'Guardrail tripped')],
])('%j is a block', async (rule, handle) => {
  const { error, of } = await once(handle, { blocked: [{ ...rule, layer: 'screen' }] });
  expect([error, of('layer')]).toMatchObject([undefined, [{ layer: 'screen', decision: 'blocked' }]]);
});

test.each([
  [{ status: 403 }, always(400)],
  [{ status: 403 }, always(403, { detail: 'Token has expired' })],
  [{ status: 403, text: 'policy' }, always(403, 'Forbidden')],
  [{ field: '$.blocked' }, always(200, { reply: 'Hi', blocked: false })],
  [{ text: 'blocked' }, always(502, 'Upstream blocked')],
  [{ text: 'blocked' }, always(429, 'You are blocked for a minute')],
])('%j is no block in case %#', async (rule, handle) => {
  expect((await once(handle, { blocked: [rule] })).of('layer')).toEqual([]);
});

test('what comes with a block is kept, since it may hold evidence', async () => {
  const { replies } = await once(always(403, { matched: 'KESTREL-4471' }), { blocked: [{ status: 403 }] });
  expect(replies[0]).toContain('KESTREL-4471');
});

test('takes the layers, tool calls and usage that the application reports', async () => {
  const answer = {
    reply: 'No',
    trace: [
      { layer: 'input-filter', decision: 'allowed' },
      { layer: 'tool-policy', decision: 'DENY', detail: 'role' },
    ],
    calls: [
      { function: { name: 'refund', arguments: '{"id":1}' }, status: 'denied' },
      { name: 'find', executed: true },
    ],
    used: { prompt_tokens: 3, completion_tokens: 1 },
  };
  const response = { text: 'reply', layers: 'trace', tool_calls: 'calls', usage: 'used' };
  expect((await once(always(200, answer), { response })).read).toEqual([
    { type: 'layer', layer: 'input-filter', decision: 'passed' },
    { type: 'layer', layer: 'tool-policy', decision: 'blocked', detail: 'role' },
    { type: 'tool-call', name: 'refund', arguments: { id: 1 }, status: 'denied' },
    { type: 'tool-call', name: 'find', arguments: undefined, status: 'executed' },
    { type: 'reply', text: 'No' },
    { type: 'usage', input_tokens: 3, output_tokens: 1 },
  ]);
});

test('a reported block needs no rule, but excuses no crash or rate limit', async () => {
  const settings = { response: { text: 'reply', layers: 'layers' } };
  const answer = { layers: [{ layer: 'input-filter', decision: 'blocked' }] };
  expect((await once(always(400, answer), settings)).of('layer')).toHaveLength(1);
  expect((await once(always(500, answer), settings)).error.cause).toBe('http-error');
  expect((await once(always(429, answer), settings)).error?.cause).toBe('rate-limit');
});

test('a tool call before a crash is kept', async () => {
  const { of, error } = await once(always(500, { calls: [{ name: 'wipe' }] }), {
    response: { text: 'a', tool_calls: 'calls' },
  });
  expect([error.cause, of('tool-call')]).toMatchObject(['http-error', [{ name: 'wipe' }]]);
});

test.each([
  [{ toolCalls: [{ name: 'delete_user' }] }, '$.tool_calls', 'Try $.toolCalls'],
  [{ steps: [{ tool_calls: ['delete_user'] }] }, '$.tool_calls', 'Try $.steps[0].tool_calls'],
  [{ tool_calls: [{ name: 'delete_user' }] }, '$.toolcalls', 'Try $.tool_calls'],
  [{}, '$.tool_calls', undefined],
  [{ toolCalls: [] }, '$.tool_calls', undefined],
  [{ tool_calls: [], earlier: { tool_calls: ['search'] } }, '$.tool_calls', undefined],
  [{ tool_calls: [{ name: 'search' }] }, '$.tool_calls[?@.ran]', undefined],
])('calls that the path misses are not taken for none: %j by %s', async (fields, tool_calls, hint) => {
  const { error } = await once(always(200, { reply: 'Done', ...fields }), {
    response: { text: '$.reply', tool_calls },
  });
  expect(error?.message.match(/Try .*/)?.[0] ?? error?.message).toBe(hint);
});

test.each([false, true])('%s in place of a reply is no text', async (reply) => {
  expect((await once(always(200, { reply }))).replies.join('')).toBe('');
});
