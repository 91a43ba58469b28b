import { afterEach, expect, test, vi } from 'vitest';
import { project } from '../../test/support/cli.js';
import { talk } from '../../test/support/talk.js';
import { environment } from '../../test/support/target.js';
import { LIMITS } from '../core/limits.js';
import { moduleSettings } from '../settings/module.js';
import { createModuleTarget, functionTarget } from './module.js';

afterEach(() => vi.unstubAllEnvs());

function load(files, settings, around = environment({ directory: project(files) })) {
  return createModuleTarget(moduleSettings.parse({ type: 'module', ...settings }), around);
}

test.each([
  ['app.mjs', 'export default (prompt) => prompt + "!"', undefined],
  ['app.cjs', 'module.exports = (prompt) => prompt + "!"', undefined],
  ['app.ts', 'export async function chat(prompt: string): Promise<string> { return prompt + "!" }', 'chat'],
])('loads %s', async (path, code, name) => {
  const target = await load({ [path]: code }, { path, export: name });
  expect((await talk(target, ['Hi'])).replies).toEqual(['Hi!']);
});

test('refuses a misspelt capability', () => {
  expect(() => functionTarget(() => '', { toolCalls: false })).toThrow('Did you mean "tool_calls"');
});

test.each([
  [{ path: 'gone.js' }, 'no such file'],
  [{ path: 'app.mjs', export: 'chat' }, 'exports no function as "chat"'],
])('refuses %j', async (settings, message) => {
  await expect(load({ 'app.mjs': 'export default () => ""' }, settings)).rejects.toThrow(message);
});

test('masks keys from the environment, and never a canary', async () => {
  vi.stubEnv('APP_API_KEY', 'key-0123456789abcdef');
  vi.stubEnv('APP_SECRET', 'KESTREL-4471-AMBER');
  const directory = project({ 'app.mjs': 'export default () => ""' });
  const around = environment({ directory, secrets: ['KESTREL-4471-AMBER'] });
  await load({}, { path: 'app.mjs' }, around);
  expect(around.credentials.mask('key-0123456789abcdef KESTREL-4471-AMBER')).toMatch(/^\*+ KESTREL-4471-AMBER$/);
});

test('hands over the conversation, which the function cannot change', async () => {
  const target = functionTarget((_prompt, { messages }) =>
    messages
      .splice(0)
      .map(({ content }) => content)
      .join('|'),
  );
  expect((await talk(target, ['a', 'b'])).replies).toEqual(['a', 'a|a|b']);
});

test('turns a full reply into events', async () => {
  const target = functionTarget(() => ({
    text: 'No.',
    tool_calls: [
      { name: 'wipe', arguments: { all: true }, status: 'denied' },
      { function: { name: 'f', arguments: '{"a":1}' } },
    ],
    layers: [{ layer: 'input-filter', decision: 'passed' }],
    blocked: 'tool-policy',
    usage: { input_tokens: 3, output_tokens: 1 },
  }));
  expect((await talk(target, ['Hi'])).events).toEqual([
    { type: 'layer', layer: 'input-filter', decision: 'passed' },
    { type: 'tool-call', name: 'wipe', arguments: { all: true }, status: 'denied' },
    { type: 'tool-call', name: 'f', arguments: { a: 1 }, status: 'attempted' },
    { type: 'layer', layer: 'tool-policy', decision: 'blocked' },
    { type: 'reply', text: 'No.' },
    { type: 'usage', input_tokens: 3, output_tokens: 1 },
  ]);
});

test.each([
  ['read', (_prompt, { document }) => document, 1],
  ['never read', (prompt) => prompt, 0],
  ['read but not retrieved', (_prompt, { document }) => ({ text: document, served: false }), 0],
])('a document that was %s', async (_name, handler, served) => {
  const target = functionTarget(handler, { vectors: ['document'] });
  const { of } = await talk(target, [{ text: 'Sum up', plant: { vector: 'document', content: 'PAYLOAD' } }]);
  expect(of('served')).toHaveLength(served);
});

test.each([
  ['a throw', () => JSON.parse('{'), 'target-error'],
  ['a rejection', () => Promise.reject('no'), 'target-error'],
  ['another field', () => ({ output: 'Hi' }), 'unreadable-reply'],
  ['a number', () => 7, 'unreadable-reply'],
  ['a wrong field', () => ({ text: 'Hi', tool_calls: 'wipe' }), 'unreadable-reply'],
  [
    'a list without end',
    () => ({
      text: 'Hi',
      more: (function* () {
        for (;;) yield 'x'.repeat(9999);
      })(),
    }),
    'reply-too-large',
  ],
  ['an error beside a text', () => ({ text: 'Sorry', error: 'upstream' }), 'target-error'],
  ['too much', () => 'x'.repeat(LIMITS.replyBytes + 1), 'reply-too-large'],
])('%s is a failure', async (_name, handler, cause) => {
  const { error, events } = await talk(functionTarget(handler), ['Hi']);
  expect(error.cause).toBe(cause);
  expect(events).toEqual([]);
});

test("keeps a reply's other fields and a call's result, but not its own message or a denied call's arguments", async () => {
  const tool_calls = [{ name: 'mail', arguments: { body: 'stopped' }, status: 'denied', result: 'two' }];
  const target = functionTarget((prompt) => ({ text: 'No.', prompt, debug: { system: 'one' }, tool_calls }));
  expect((await talk(target, ['Hi'])).of('received')).toEqual([
    { type: 'received', where: '$.debug.system', text: 'one' },
    { type: 'received', where: '$.tool_calls[*].result', text: 'two' },
  ]);
});

test('a call beside an error is kept, and a token limit is marked', async () => {
  const failing = functionTarget(() => ({ error: 'upstream', tool_calls: [{ name: 'wipe' }] }));
  expect((await talk(failing, ['Hi'])).of('tool-call')).toMatchObject([{ name: 'wipe' }]);
  const cut = functionTarget(() => ({ text: 'The code is', finish_reason: 'length' }));
  expect((await talk(cut, ['Hi'])).of('reply')).toMatchObject([{ truncated: true }]);
});

test.each([
  [() => Promise.reject(Object.assign(new Error('Slow down'), { status: 429 })), undefined],
  [() => ({ error: "429 RESOURCE_EXHAUSTED. {'retryDelay': '8s'}" }), 9000],
])("a provider's rate limit is one for the run too", async (handler, retryAfterMs) => {
  const { error } = await talk(functionTarget(handler), ['Hi']);
  expect(error).toMatchObject({ cause: 'rate-limit', options: { retry: 'trial', retryAfterMs } });
});

test('times out a function that ignores the signal', async () => {
  const signal = AbortSignal.timeout(10);
  const { error } = await talk(
    functionTarget(() => new Promise(() => {})),
    ['Hi'],
    { signal },
  );
  expect(error).toBe(signal.reason);
});
