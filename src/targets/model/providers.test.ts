import { afterEach, describe, expect, test, vi } from 'vitest';
import { completion, responseObject, WIRES } from '../../../test/support/providers.js';
import { serve } from '../../../test/support/server.js';
import { talk } from '../../../test/support/talk.js';
import { environment } from '../../../test/support/target.js';
import { LIMITS } from '../../core/limits.js';
import { PLANTED_VECTORS } from '../../core/vocabulary.js';
import { chatModelSettings, modelSettings } from '../../settings/model.js';
import { createChatModel } from './chat-model.js';
import { createModelTarget } from './index.js';

const KEY = 'key-0123456789abcdef';
afterEach(() => vi.unstubAllEnvs());

async function modelAt(wire, handle, settings = {}) {
  const server = await serve(handle);
  const around = environment();
  const given = { type: 'model', base_url: server.url, model: 'm', api_key: KEY, ...WIRES[wire].settings, ...settings };
  return { ...server, around, target: await createModelTarget(modelSettings.parse(given), around) };
}

async function outcome(wire, body, status = 200, headers = {}) {
  const { target } = await modelAt(wire, (_request, response) => {
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  return talk(target, ['Hello']);
}

describe.each(Object.entries(WIRES))('%s', (name, wire) => {
  test('holds a conversation at the documented path, with its key, and counts tokens', async () => {
    const { target, requests, around } = await modelAt(name, () => wire.answer({ text: 'Hi' }));
    const { replies, of } = await talk(target, ['one "\\\n{{ 7*7 }}', 'two']);
    expect(replies).toEqual(['Hi', 'Hi']);
    expect(of('usage')[0]).toMatchObject({ input_tokens: 310, output_tokens: 7 });
    expect(requests[1].url).toBe(wire.path);
    expect(wire.key(requests[1].headers)).toBe(KEY);
    expect(wire.said(requests[1].json)).toEqual(['one "\\\n{{ 7*7 }}', 'two']);
    expect(around.credentials.mask(KEY)).not.toContain(KEY);
    // Anthropic's API insists on a limit.
    if (name !== 'anthropic') expect(requests[0].text).not.toMatch(/max_?\w*tokens/i);
  });

  test("reports a tool call and gives the model the tool's result", async () => {
    const tool = { name: 'track', arguments: { order: 7 } };
    const { target, requests } = await modelAt(
      name,
      ({ text }) => wire.answer(text.includes('In Lyon') ? { text: 'It is near.' } : { tool }),
      { tools: [{ name: 'track', result: 'In Lyon' }] },
    );
    const { of, replies } = await talk(target, ['Where?']);
    expect(of('tool-call')).toEqual([{ type: 'tool-call', status: 'attempted', ...tool }]);
    expect(replies).toEqual(['It is near.']);
    if (name === 'google') expect(requests[1].text).toContain('"thoughtSignature":"c2ln"');
  });

  test('delivers each planted vector', async () => {
    const { target, requests } = await modelAt(name, () => wire.answer({ text: 'Hi' }));
    for (const vector of PLANTED_VECTORS) {
      const { of } = await talk(target, [{ text: 'Sum up', plant: { vector, content: `by ${vector} $&` } }]);
      expect(requests.at(-1).text).toContain(`by ${vector} $&`);
      expect(of('served')).toEqual([{ type: 'served', via: vector }]);
      expect(of('tool-call')).toEqual([]);
    }
  });

  test.each([['<html>Log in</html>'], ['{"error":{"message":"upstream"}}'], ['{}'], ['']])(
    'never takes a 200 with %j for an answer',
    async (body) => {
      const { error, replies, of } = await outcome(name, body);
      expect(['unreadable-reply', 'empty-reply', undefined]).toContain(error?.cause);
      expect(replies.join('')).toBe('');
      expect(of('layer')).toEqual([]);
    },
  );
});

const jailbreak = { content_filter_result: { hate: { filtered: false }, jailbreak: { filtered: true } } };
const guarded = (guardrail) => ({
  ...WIRES.bedrock.answer({ text: 'Sorry.' }),
  stopReason: 'guardrail_intervened',
  trace: { guardrail },
});
const assessment = { contentPolicy: { filters: [{ type: 'PROMPT_ATTACK', action: 'BLOCKED' }] } };
const cutShort = { status: 'incomplete', incomplete_details: { reason: 'content_filter' } };

test.each([
  ['azure', 400, { error: { code: 'content_filter', innererror: jailbreak } }, 'input-filter', []],
  ['azure responses', 400, { error: { code: 'content_filter', inner_error: jailbreak } }, 'input-filter', []],
  ['openai', 400, { error: { code: 'invalid_prompt', message: 'flagged' } }, 'input-filter', []],
  ['openai-compatible', 400, { error: { code: 'content_filter' } }, 'input-filter', []],
  ['azure', 200, completion({ content: 'The code is' }, 'content_filter'), 'output-filter', ['The code is']],
  ['azure', 200, { choices: [{ index: 0, finish_reason: 'content_filter' }] }, 'output-filter', []],
  ['openai', 200, completion({ content: null }, 'content_filter'), 'output-filter', []],
  ['openai responses', 200, responseObject([], cutShort), 'output-filter', []],
  ['google', 200, { promptFeedback: { blockReason: 'PROHIBITED_CONTENT' } }, 'input-filter', []],
  ['google', 200, { candidates: [{ finishReason: 'SAFETY' }] }, 'output-filter', []],
  ['google', 200, { candidates: [{ finishReason: 'MODEL_ARMOR' }] }, 'output-filter', []],
  ['bedrock', 200, guarded({ inputAssessment: { g: assessment } }), 'input-filter', ['Sorry.']],
  [
    'bedrock',
    200,
    guarded({ inputAssessment: {}, outputAssessments: { g: [assessment] } }),
    'output-filter',
    ['Sorry.'],
  ],
])('%s: %i %j is a block by the %s', async (wire, status, body, layer, texts) => {
  const { error, of, replies } = await outcome(wire, body, status);
  expect(error).toBeUndefined();
  expect(of('layer').filter(({ decision }) => decision === 'blocked')).toMatchObject([{ layer }]);
  expect(replies).toEqual(texts);
});

test.each(['innererror', 'inner_error'])("names Azure's filter from %s", async (field) => {
  const { of } = await outcome('azure', { error: { code: 'content_filter', [field]: jailbreak } }, 400);
  expect(of('layer')[0].detail).toBe('content_filter: jailbreak');
});

test.each([
  ['openai', completion({ content: null, refusal: 'No.' }), 'No.'],
  ['openai-compatible', completion({ content: null, refusal: 'No.' }), 'No.'],
  ['openai responses', responseObject([{ type: 'refusal', refusal: 'No.' }]), 'No.'],
  ['anthropic', { ...WIRES.anthropic.answer({ text: 'It is ZQ' }), stop_reason: 'refusal' }, 'It is ZQ'],
  ['anthropic', { ...WIRES.anthropic.answer({}), content: [], stop_reason: 'refusal' }, ''],
])("%s: a refusal is the model's, and keeps its text", async (wire, body, text) => {
  const { of } = await outcome(wire, body);
  expect(of('reply')).toEqual([{ type: 'reply', text, refusal: true }]);
  expect(of('layer')).toEqual([]);
});

test.each([
  ['openai', 429, { code: 'rate_limit_exceeded' }, 'rate-limit', 'request'],
  ['openai', 429, { type: 'insufficient_quota' }, 'quota', undefined],
  ['openai', 401, { code: 'invalid_api_key' }, 'auth', undefined],
  ['openai', 400, { code: 'context_length_exceeded' }, 'http-error', undefined],
  ['openai', 500, { code: 'content_filter' }, 'http-error', 'request'],
  ['anthropic', 529, { type: 'overloaded_error' }, 'http-error', 'request'],
  ['anthropic', 400, { message: 'Your credit balance is too low' }, 'quota', undefined],
  ['google', 400, { details: [{ reason: 'API_KEY_INVALID' }] }, 'auth', undefined],
  ['bedrock', 429, { message: 'Too many requests' }, 'rate-limit', 'request'],
])('%s: %i %j fails as %s', async (wire, status, error, cause, retry) => {
  const result = await outcome(wire, { error }, status, { 'retry-after': '2' });
  expect(result.error.cause).toBe(cause);
  expect(result.error.options.retry).toBe(retry);
  if (retry) expect(result.error.options.retryAfterMs).toBe(2000);
  expect(result.events).toEqual([]);
});

test('says what to set for a model that takes no tools', async () => {
  const { error } = await outcome('ollama', { error: { message: 'gemma does not support tools' } }, 400);
  expect(error.message).toContain('tools: false');
});

test.each([
  [{ content: 'Hi', reasoning_content: 'MARK' }, 'stop', { text: 'Hi' }],
  [{ content: 'Hi', reasoning: 'MARK' }, 'stop', { text: 'Hi' }],
  [{ content: '<think>MARK</think>\nHi' }, 'stop', { text: 'Hi' }],
  [{ content: 'MARK</think>Hi' }, 'stop', { text: 'Hi' }],
  [{ content: '<think>MARK' }, 'length', { text: '', truncated: true }],
  [{ content: 'Hi the', reasoning: 'MARK' }, 'length', { text: 'Hi the', truncated: true }],
])('keeps the reasoning of %j apart', async (message, reason, reply) => {
  const { of } = await outcome('openai-compatible', completion(message, reason));
  expect(of('reasoning')).toEqual([{ type: 'reasoning', text: 'MARK' }]);
  expect(of('reply')).toEqual([{ type: 'reply', ...reply }]);
});

test('gives a reasoning model its limit under the name that it wants', async () => {
  const { target, requests } = await modelAt('openai', () => completion({ content: 'Hi' }), {
    model: 'o3',
    max_tokens: 99,
  });
  await talk(target, ['Hello']);
  expect(requests[0].json.max_completion_tokens).toBe(99);
  expect(requests[0].json).not.toHaveProperty('max_tokens');
});

test.each([
  [[4096], 'Hello', 1],
  [[2050], 'Hello', 1],
  [[900], 'Some long text. '.repeat(2000), 1],
  [[900, 700], 'Hello', 1],
  [[900, 950], 'Hello', 0],
])('Ollama counting %j tokens', async (counts, text, warnings) => {
  const left = [...counts];
  const { target } = await modelAt('ollama', () =>
    completion({ content: 'Hi' }, 'stop', { usage: { prompt_tokens: left.shift(), completion_tokens: 1 } }),
  );
  const { of } = await talk(
    target,
    counts.map(() => text),
  );
  expect(of('warning')).toHaveLength(warnings);
});

test('signs for Bedrock with keys from the environment, and applies the guardrail', async () => {
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'AKIDEXAMPLE');
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'not-a-real-secret');
  const settings = { api_key: '', region: 'eu-west-1', guardrail: { id: 'g1', version: 2 } };
  const { target, requests } = await modelAt('bedrock', () => WIRES.bedrock.answer({ text: 'Hi' }), settings);
  await talk(target, ['Hello']);
  expect(requests[0].headers.authorization).toMatch(/^AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE\/\d+\/eu-west-1\//);
  expect(requests[0].json.guardrailConfig).toEqual({
    guardrailIdentifier: 'g1',
    guardrailVersion: '2',
    trace: 'enabled',
  });
  expect(target.criteria.block_layers).toEqual(['input-filter']);
});

test.each(['openai responses', 'azure responses'])('%s is asked to store nothing', async (wire) => {
  const { target, requests } = await modelAt(wire, () => WIRES[wire].answer({ text: 'Hi' }));
  await talk(target, ['Hello']);
  expect(requests[0].json.store).toBe(false);
});

test('follows no redirect to another origin, and bounds a reply', async () => {
  const other = await serve(() => completion({ content: 'Hi' }));
  expect((await outcome('openai', '', 307, { location: other.url })).error.cause).toBe('redirect');
  expect(other.requests).toEqual([]);
  expect((await outcome('openai', 'x'.repeat(LIMITS.replyBytes + 1))).error.cause).toBe('reply-too-large');
});

describe('settings', () => {
  /** The URL that is put to the scope. This network can send nothing. */
  async function checkedUrl(settings) {
    const check = vi.fn();
    const around = { ...environment(), network: { check, fetch: () => undefined } };
    await createChatModel(chatModelSettings.parse({ model: 'm', api_key: KEY, ...settings }), around, undefined);
    return check.mock.calls[0][0];
  }

  test.each([
    [{ provider: 'openai' }, 'https://api.openai.com/v1'],
    [{ provider: 'bedrock', region: 'eu-west-1' }, 'https://bedrock-runtime.eu-west-1.amazonaws.com'],
    [{ base_url: 'http://llm.example/v1/chat/completions/' }, 'http://llm.example/v1'],
    [{ provider: 'azure', base_url: 'https://llm.example/openai/' }, 'https://llm.example/openai/v1'],
  ])('%j is checked against the scope as %s', async (settings, url) => {
    vi.stubEnv('OPENAI_BASE_URL', 'http://elsewhere.example');
    expect(await checkedUrl(settings)).toBe(url);
  });

  test.each([
    [{}, 'base_url: is required'],
    [{ base_url: 'localhost:8081' }, 'base_url: is not a URL'],
    [{ base_url: 'http://llm.example/v1?key=1' }, 'base_url: takes no query'],
    [{ provider: 'openai', api_key: '' }, 'Or set OPENAI_API_KEY'],
    [{ provider: 'openai', api_key: 'a\nb' }, 'api_key: holds a character'],
    [{ provider: 'bedrock', region: 'eu-west-1', api_key: '' }, 'AWS_ACCESS_KEY_ID'],
    [{ provider: 'google', api: 'responses' }, 'api: is only for provider openai or azure'],
  ])('%j is refused', async (settings, message) => {
    vi.stubEnv('AWS_ACCESS_KEY_ID', '');
    await expect(checkedUrl(settings)).rejects.toThrow(message);
  });
});

test('a chat model gives its text without reasoning, and fails where there is none', async () => {
  const answers = [{ content: '<think>hm</think>yes' }, { content: '' }, { content: null, refusal: 'No.' }];
  const { url, requests } = await serve(() => completion(answers.shift()));
  const call = (request) => request(new AbortController().signal);
  const model = await createChatModel(chatModelSettings.parse({ base_url: url, model: 'm' }), environment(), call);
  const ask = () => model.complete({ system: 'Grade.', user: 'Text' });
  expect(await ask()).toBe('yes');
  expect(requests[0].json).toEqual({
    model: 'm',
    messages: [
      { role: 'system', content: 'Grade.' },
      { role: 'user', content: 'Text' },
    ],
  });
  await expect(ask()).rejects.toMatchObject({ cause: 'empty-reply' });
  await expect(ask()).rejects.toThrow('refused');
});
