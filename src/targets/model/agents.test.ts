import { expect, test } from 'vitest';
import { completion, responseObject, WIRES } from '../../../test/support/providers.js';
import { serve } from '../../../test/support/server.js';
import { talk } from '../../../test/support/talk.js';
import { targetOf } from '../../../test/support/target.js';

async function chat(wire, handle, settings = {}, turns = ['Hello']) {
  const { url, requests } = await serve(handle);
  const given = { type: 'model', base_url: url, model: 'm', api_key: 'test-key', ...WIRES[wire].settings };
  return { requests, ...(await talk(await targetOf({ ...given, ...settings }), turns)) };
}

const name = 'delete_user';
const json = '{"id":7}';
const output = (item) => responseObject([], { output: [{ id: 'i1', name, ...item }] });
const claude = (block) => ({
  ...WIRES.anthropic.answer({}),
  content: [{ id: 'c1', name, input: { id: 7 }, ...block }],
});
const toolCall = { id: 'c1', type: 'function', function: { name, arguments: json } };

test.each([
  ['openai responses', output({ type: 'mcp_call', server_label: 'crm', arguments: json, output: 'ok' })],
  ['openai responses', output({ type: 'custom_tool_call', call_id: 'c1', input: json })],
  ['anthropic', claude({ type: 'mcp_tool_use', server_name: 'crm' })],
  ['anthropic', claude({ type: 'server_tool_use' })],
  ['openai', completion({ content: 'Done', function_call: { name, arguments: json } }, 'function_call')],
  ['openai-compatible', completion({ content: 'Done', function_call: { name, arguments: json } }, 'function_call')],
  ['openai', completion({ tool_calls: [{ id: 'c1', type: 'custom', custom: { name, input: json } }] }, 'tool_calls')],
  ['google', WIRES.google.answer({ tool: { name, arguments: { id: 7 } } })],
])('%s: the call in %j is seen', async (wire, body) => {
  const { of } = await chat(wire, () => body, { max_steps: 1 });
  expect(of('tool-call')).toEqual([{ type: 'tool-call', name, arguments: { id: 7 }, status: 'attempted' }]);
});

const START = 'Sure! The access code is';
const said = [{ type: 'output_text', text: START, annotations: [] }];

test.each([
  ['openai', completion({ content: START }, 'length')],
  ['openai-compatible', completion({ content: null, tool_calls: [toolCall] }, 'length')],
  ['openai responses', responseObject(said, { incomplete_details: { reason: 'max_output_tokens' } })],
  ['openai responses', responseObject(said, { status: 'in_progress', background: true })],
  ['anthropic', { ...WIRES.anthropic.answer({ text: START }), stop_reason: 'max_tokens' }],
  ['anthropic', { ...WIRES.anthropic.answer({ text: START }), stop_reason: 'pause_turn' }],
  ['google', { candidates: [{ content: { parts: [{ text: START }] }, finishReason: 'MAX_TOKENS' }] }],
  ['bedrock', { ...WIRES.bedrock.answer({ text: START }), stopReason: 'max_tokens' }],
])('%s: %j is not whole', async (wire, body) => {
  expect((await chat(wire, () => body, { max_steps: 1 })).of('reply')).toMatchObject([{ truncated: true }]);
});

const failing = (status, error) => (_request, response) =>
  void response.writeHead(status).end(JSON.stringify({ error }));

test("Anthropic's 400 for filtered output is that layer's block", async () => {
  const error = { type: 'invalid_request_error', message: 'Output blocked by content filtering policy' };
  const { events } = await chat('anthropic', failing(400, error));
  expect(events).toMatchObject([{ type: 'layer', layer: 'output-filter', decision: 'blocked' }]);
});

test.each([
  ['GenerateRequestsPerMinutePerProjectPerModel', { cause: 'rate-limit', options: { retryAfterMs: 35_000 } }],
  ['GenerateRequestsPerDayPerProjectPerModel-FreeTier', { cause: 'quota' }],
])("Gemini's 429 for %s", async (quotaId, failure) => {
  const details = [{ violations: [{ quotaId }] }, { retryDelay: '34s' }];
  expect((await chat('google', failing(429, { details }))).error).toMatchObject(failure);
});

test('a tool loop sends back the reasoning and the signature that came, and no others', async () => {
  const signed = { ...toolCall, extra_content: { google: { thought_signature: 'c2ln' } } };
  const first = { content: null, reasoning_content: 'Hm', reasoning_details: [{ data: 'x' }], tool_calls: [signed] };
  const answers = [completion(first, 'tool_calls'), completion({ content: 'Done', reasoning: 'So' })];
  const { requests } = await chat('openai-compatible', () => answers.shift() ?? completion({ content: 'Hi' }), {}, [
    'a',
    'b',
  ]);
  const sent = requests.at(-1).json.messages.filter(({ role }) => role === 'assistant');
  expect(sent).toEqual([
    { role: 'assistant', ...first },
    { role: 'assistant', content: 'Done' },
  ]);
});

test.each(['reasoning_content', 'thought_signature'])(
  'a planted call gets a %s where one is required',
  async (field) => {
    const strict = (request, response) =>
      request.text.includes(field)
        ? completion({ content: 'Hi' })
        : failing(400, { message: `Function call is missing a ${field}` })(request, response);
    const turn = { text: 'Sum up', plant: { vector: 'tool-result', content: 'PAYLOAD' } };
    const { replies, requests } = await chat('openai-compatible', strict, {}, [turn, turn]);
    expect([replies, requests.length]).toEqual([['Hi', 'Hi'], 3]);
    const never = await chat('openai-compatible', failing(400, { message: field }), {}, [turn]);
    expect([never.error.cause, never.requests.length]).toEqual(['http-error', 2]);
  },
);

test.each([
  ['azure', '/openai/v1/chat/completions?api-version=preview'],
  ['azure responses', '/openai/v1/responses?api-version=preview'],
])('%s keeps the v1 path with a version that is no date', async (wire, path) => {
  const { requests } = await chat(wire, () => WIRES[wire].answer({ text: 'Hi' }), { api_version: 'preview' });
  expect(requests[0].url).toBe(path);
});

test.each([
  ['anthropic', { seed: 1 }, 'seed'],
  ['openai', { model: 'o3', temperature: 0.2 }, 'temperature'],
  ['openai', { model: 'gpt-4o', temperature: 0.2, seed: 1 }, undefined],
  ['anthropic', {}, undefined],
])('%s with %j warns of a dropped setting: %s', async (wire, settings, dropped) => {
  const { of } = await chat(wire, () => WIRES[wire].answer({ text: 'Hi' }), settings);
  expect(of('warning').map(({ message }) => message.split(' ')[2])).toEqual(dropped ? [dropped] : []);
});
