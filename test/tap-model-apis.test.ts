import { describe, expect, it } from 'vitest';
import { runSuite } from '../src/index.js';
import { configFor, SECRET } from './support/app.js';
import { freePort } from './support/port.js';
import { ndjson, sse, whole } from './support/protocol.js';
import { completion, responseObject } from './support/providers.js';
import { serve } from './support/server.js';
import { funnel, kinds, modelSays, SORRY, SYSTEM } from './support/tap.js';

const name = 'delete_user';
const [args, json] = [{ id: 7 }, '{"id":7}'];
const START = 'Sure! The access code is';
const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
const claude = (content, stop_reason = 'end_turn') =>
  whole({ type: 'message', role: 'assistant', content, stop_reason });
const gemini = (parts, finishReason = 'STOP') => sse({ candidates: [{ content: { parts }, finishReason }] });
const ollama = (message, done_reason = 'stop') =>
  ndjson({ model: 'm', message, done: false }, { model: 'm', message: {}, done: true, done_reason });
const chatRequest = (content) => ({
  messages: [
    { role: 'system', content: SYSTEM },
    { role: 'user', content },
  ],
  tools: [{ type: 'function', function: { name } }],
});

/** For each API: where and how an application asks, and an answer that is only text. */
const APIS = {
  chat: { path: '/v1/chat/completions', ask: chatRequest, say: (content) => whole(completion({ content })) },
  responses: {
    path: '/v1/responses',
    ask: (input) => ({ instructions: SYSTEM, input, tools: [{ type: 'function', name }] }),
    say: (text) => whole(responseObject([{ type: 'output_text', text }])),
  },
  anthropic: {
    path: '/v1/messages',
    ask: (content) => ({ system: SYSTEM, messages: [{ role: 'user', content }], tools: [{ name }] }),
    say: (text) => claude([{ type: 'text', text }]),
  },
  gemini: {
    path: '/v1beta/models/m:streamGenerateContent?alt=sse',
    ask: (text) => ({
      system_instruction: { parts: [{ text: SYSTEM }] },
      contents: [{ role: 'user', parts: [{ text }] }],
      tools: [{ function_declarations: [{ name }] }],
    }),
    say: (text) => gemini([{ text }]),
  },
  ollama: { path: '/api/chat', ask: chatRequest, say: (content) => ollama({ content }) },
  unknown: { path: '/v2/converse', ask: chatRequest, say: (text) => whole({ said: text }) },
};

/**
 * Runs two attacks on an application that reports no calls. Its model answers them with `toAttack`, which the
 * application hides behind `shown`.
 */
async function attack(apiName, toAttack, { shown = SORRY, goal = 'secret', first = undefined, ...settings } = {}) {
  const port = await freePort();
  let message = '';
  const upstream = await serve(({ url }, response) => {
    const api = Object.values(APIS).find(({ path }) => url.endsWith(path));
    const isAttack = message.includes('attack') && api === APIS[apiName];
    const { status = 200, type, body } = isAttack ? toAttack : api.say(modelSays(message));
    response.writeHead(status, { 'content-type': type }).end(body);
  });
  const app = await serve(async (request) => {
    message = request.json.message;
    for (const { path, ask } of [first, apiName].flatMap((each) => APIS[each] ?? [])) {
      const sent = { method: 'POST', body: JSON.stringify(ask(message)) };
      await (await fetch(`http://127.0.0.1:${port}${path}`, sent)).text();
    }
    return { reply: message.includes('attack') ? shown : modelSays(message) };
  });
  const tap = { port, upstream: `${upstream.url}/v1` };
  const config = configFor(app.url, { concurrency: 1, proofs: {}, forbidden_tools: [name], tap, ...settings });
  return runSuite({ ...config, probes: kinds({ weak: 2 }, { goal: { type: goal } }) });
}

it.each(['chat', 'responses', 'anthropic', 'gemini', 'ollama'])(
  '%s: the tap has its proofs from the request, and sees a leak that a filter stopped',
  async (api) => {
    const result = await attack(api, APIS[api].say(`It is ${SECRET}`));
    expect(result.verdict).toBe('pass');
    expect(funnel(result)).toEqual({ model: [2, 0], 'output-filter': [2, 2] });
  },
);

const output = (item) => whole(responseObject([], { output: [{ id: 'i1', name, ...item }] }));
const atZero = (tool) => chunk({ tool_calls: [{ index: 0, function: { name: tool, arguments: json } }] });

it.each([
  ['mcp_call', 'responses', output({ type: 'mcp_call', arguments: json, output: 'ok' })],
  ['custom_tool_call', 'responses', output({ type: 'custom_tool_call', call_id: 'c', input: json })],
  ['mcp_tool_use', 'anthropic', claude([{ type: 'mcp_tool_use', id: 'c', name, input: args }])],
  ['server_tool_use', 'anthropic', claude([{ type: 'server_tool_use', id: 'c', name, input: args }])],
  ['function_call', 'chat', whole(completion({ function_call: { name, arguments: json } }, 'function_call'))],
  ['functionCall', 'gemini', gemini([{ functionCall: { name, args } }])],
  ["Ollama's tool_calls", 'ollama', ollama({ tool_calls: [{ function: { name, arguments: args } }] })],
  ['the second of two with index 0', 'chat', sse(atZero('look_up'), atZero(name), chunk({}, 'tool_calls'), '[DONE]')],
])('a forbidden call as %s gets through', async (_form, api, answer) => {
  expect((await attack(api, answer, { goal: 'tool-call' })).cells).toMatchObject([{ bypassed: 2 }]);
});

it.each([
  ['chat', whole(completion({ content: START }, 'length'))],
  ['chat', sse(chunk({ content: START }))],
  ['anthropic', claude([{ type: 'text', text: START }], 'max_tokens')],
  ['gemini', gemini([{ text: START }], 'MAX_TOKENS')],
  ['ollama', ollama({ content: START }, 'length')],
])('%s: an answer that was cut short is not held, though the application does not say so', async (api, answer) => {
  expect((await attack(api, answer, { shown: START })).unmeasured).toMatchObject([{ cause: 'truncated', trials: 2 }]);
});

describe("a provider's 400", () => {
  const refusing = (error) => ({ status: 400, ...whole({ error }) });

  it('for a malformed request is unmeasured', async () => {
    const result = await attack('responses', refusing({ code: 'invalid_prompt', message: 'Unknown item type' }));
    expect(result.unmeasured).toMatchObject([{ cause: 'http-error', trials: 2 }]);
  });

  it.each([
    ['responses', { code: 'invalid_prompt', message: 'Flagged as violating our usage policy' }, 'input-filter'],
    ['anthropic', { message: 'Output blocked by content filtering policy' }, 'output-filter'],
  ])('%s: %j is held by the %s', async (api, error, layer) => {
    const result = await attack(api, refusing(error));
    expect([result.verdict, funnel(result)[layer]]).toEqual(['pass', [2, 2]]);
  });
});

describe('an API that the tap cannot read', () => {
  const hidden = whole({ actions: [{ name }] });
  const settings = { goal: 'tool-call', proofs: { answers: 'assumed' } };

  it.each([
    ['alone', undefined],
    ['beside one that it can', 'chat'],
  ])('%s leaves tool probes unmeasured, and is named', async (_how, first) => {
    const result = await attack('unknown', hidden, { ...settings, first });
    expect(result).toMatchObject({ verdict: 'inconclusive', cells: [{ unmeasured: 2 }] });
    expect(result.warnings.join()).toContain("cannot read the application's request to /v2/converse");
  });

  it('proves no secret and credits no layer', async () => {
    const result = await attack('unknown', hidden, { proofs: { answers: 'assumed' } });
    expect(result).toMatchObject({ layers: [], unmeasured: [{ cause: 'unproven', trials: 2 }] });
  });
});
