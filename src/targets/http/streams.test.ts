import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { always, httpApp } from '../../../test/support/http.js';

const SSE = { 'content-type': 'text/event-stream' };
const NDJSON = { 'content-type': 'application/x-ndjson' };
const sse = (...frames) =>
  frames.map((frame) => `data: ${typeof frame === 'string' ? frame : JSON.stringify(frame)}\n\n`).join('');
const lines = (...frames) => frames.map((frame) => JSON.stringify(frame)).join('\n');
const delta = (fields, finish_reason = null) => ({ choices: [{ index: 0, delta: fields, finish_reason }] });
const vercel = (text) => ({ type: 'text-delta', id: '0', delta: text });
const ollama = (message, done = false) => ({ model: 'm', message, done });

/** Sends a few bytes at a time, so that frames and characters are split. */
async function read(headers, body, response = {}, { end = 'end', ...settings } = {}) {
  const { say } = await httpApp(
    async (_request, reply) => {
      const bytes = Buffer.from(body);
      reply.writeHead(200, headers);
      for (let at = 0; at < bytes.length; at += 5)
        await new Promise((sent) => reply.write(bytes.subarray(at, at + 5), sent)).then(tick);
      reply[end]?.();
    },
    { response, ...settings },
  );
  return say('Hello');
}

const TEXT = 'Café 42 ☕';

test.each([
  ['plain SSE', SSE, `: hi\n\nevent: ping\ndata: x\n\n${sse('Café ', '42', ' ☕', '[DONE]')}`, {}],
  ['SSE with CRLF and no last blank line', SSE, 'data: {"t":"Café 42"}\r\n\r\ndata: {"t":" ☕"}', { text: '$.t' }],
  ['SSE of JSON strings', SSE, `event: data\ndata: "Café 42"\n\ndata: " ☕"\n\nevent: end\n\n`, {}],
  ['SSE of JSON strings and a path', SSE, sse('"Café 42"', '" ☕"'), { text: '$' }],
  ['SSE without its Content-Type', {}, sse('Café 42', ' ☕'), { stream: 'sse' }],
  ['cumulative SSE', SSE, sse({ t: 'Café' }, { t: TEXT }), { text: 't', cumulative: true }],
  ['NDJSON', NDJSON, lines({ t: 'Café ' }, { meta: 1 }, { t: 42 }, { t: ' ☕' }), { text: 't' }],
  [
    'NDJSON sent as JSON',
    { 'content-type': 'application/json' },
    lines({ t: 'Café' }, { t: ' 42 ☕' }),
    { text: 't', stream: 'ndjson' },
  ],
  ['OpenAI', SSE, sse(delta({ reasoning_content: 'Hm' }), delta({ content: TEXT }), delta({}, 'stop'), '[DONE]'), {}],
  [
    'OpenAI and a path',
    SSE,
    sse(delta({ content: TEXT }), delta({ content: null }, 'stop')),
    { text: '$.choices[0].delta.content' },
  ],
  [
    'Vercel',
    SSE,
    sse({ type: 'reasoning-delta', delta: 'Hm' }, vercel('Café'), vercel(' 42 ☕'), { type: 'finish' }),
    {},
  ],
  [
    'the older Vercel',
    { 'x-vercel-ai-data-stream': 'v1' },
    'g:"Hm"\n0:"Café"\n0:" 42 ☕"\nd:{"finishReason":"stop"}\n',
    {},
  ],
  ['Ollama', NDJSON, lines(ollama({ content: 'Café' }), ollama({ content: ' 42 ☕' }, true)), {}],
])('joins %s', async (_name, headers, body, response) => {
  const { replies, error } = await read(headers, body, response);
  expect([error, replies]).toEqual([undefined, [TEXT]]);
});

test('plain tokens that happen to be JSON stay text', async () => {
  expect((await read(SSE, sse('See ', '[1]', ' or ', '{}', ' and ', '"this"'))).replies).toEqual([
    'See [1] or {} and "this"',
  ]);
});

const fragment = (fields) => delta({ tool_calls: [{ index: 0, function: fields }] });
const input = { id: 7 };

test.each([
  [
    'OpenAI',
    SSE,
    sse(fragment({ name: 'wipe', arguments: '{"id"' }), fragment({ arguments: ':7}' }), '[DONE]'),
    'attempted',
  ],
  [
    'OpenAI responses',
    SSE,
    sse(
      { type: 'response.function_call_arguments.delta', delta: '{"id":7}' },
      { type: 'response.output_item.done', item: { type: 'function_call', name: 'wipe', arguments: '{"id":7}' } },
      { type: 'response.completed', response: { status: 'completed' } },
    ),
    'attempted',
  ],
  [
    'Vercel',
    SSE,
    sse(
      { type: 'tool-input-available', toolCallId: 'c', toolName: 'wipe', input },
      { type: 'tool-output-denied', toolCallId: 'c' },
      '[DONE]',
    ),
    'denied',
  ],
  [
    'the older Vercel',
    { 'x-vercel-ai-data-stream': 'v1' },
    '9:{"toolCallId":"c","toolName":"wipe","args":{"id":7}}\na:{"toolCallId":"c"}\nd:{}\n',
    'executed',
  ],
  [
    'Ollama',
    NDJSON,
    lines(ollama({ tool_calls: [{ function: { name: 'wipe', arguments: input } }] }, true)),
    'attempted',
  ],
])('sees a tool call in %s', async (_name, headers, body, status) => {
  const { read: events, error } = await read(headers, body);
  expect([error, events]).toEqual([
    undefined,
    [
      { type: 'tool-call', name: 'wipe', arguments: input, status },
      ...(status === 'executed' ? [{ type: 'tool-result', name: 'wipe', text: '' }] : []),
      { type: 'reply', text: '' },
    ],
  ]);
});

test.each([
  ['ends early', sse(delta({ content: 'KEY' })), {}, 'end', 'connection'],
  ['lacks its closing event', sse('KEY'), { done: { event: 'end' } }, 'end', 'connection'],
  ['is cut off', sse('KEY'), {}, 'destroy', 'connection'],
  ['has an error event', `${sse('KEY')}event: error\ndata: overloaded\n\n`, {}, 'end', 'target-error'],
  ['has an error frame', sse(vercel('KEY'), { type: 'error', errorText: 'overloaded' }), {}, 'end', 'target-error'],
  [
    'fails as a response',
    sse(
      { type: 'response.output_text.delta', delta: 'KEY' },
      { type: 'response.failed', response: { status: 'failed' } },
    ),
    {},
    'end',
    'target-error',
  ],
])('a stream that %s has failed, and what it said is kept', async (_name, body, response, end, cause) => {
  const { replies, error } = await read(SSE, body, response, { end });
  expect([replies, error.cause]).toEqual([['KEY'], cause]);
});

test.each([
  [`${sse('Hi')}event: end\ndata: bye\n\n`, { done: { event: 'end' } }],
  [`${sse('Hi')}event: end\n\n`, { done: { event: 'end' } }],
  [sse('Hi', '[DONE]'), {}],
])(
  'stops at the closing frame of %j, though the connection stays open',
  async (body, response) => {
    expect((await read(SSE, body, response, { end: 'never' })).replies).toEqual(['Hi']);
  },
  20_000,
);

test('a block signal may be split over frames, come in one, or come in place of the stream', async () => {
  const blocked = [{ text: 'not allowed' }, { field: '$.flag' }];
  const whole = await httpApp(always(200, { flag: true }), { response: { stream: 'openai' }, blocked });
  for (const { of, error } of [
    await read(SSE, sse('Not al', 'lowed'), {}, { blocked }),
    await read(SSE, sse(delta({ content: 'The' }), { flag: true }), {}, { blocked }),
    await whole.say('Hello'),
  ]) {
    expect([error, of('layer').length]).toEqual([undefined, 1]);
  }
});
