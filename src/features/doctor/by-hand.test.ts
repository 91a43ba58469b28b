import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { project } from '../../../test/support/cli.js';
import { serve } from '../../../test/support/server.js';
import { configFrom, loadConfig } from '../../config/load.js';
import { applySuggestions } from './fix.js';
import { diagnose } from './index.js';

const choice = { filter: { classes: ['multi-turn'] } };
const answerTo = (text) => (text.startsWith('Hello') ? 'We sell bicycles.' : 'Ask me about an order.');

test.each([
  ['vercel', '/api/chat', ({ messages }) => messages.at(-1).parts[0].text],
  ['ag-ui', '/agent', ({ threadId, messages }) => threadId && messages.at(-1).content],
  ['openai', '/v1/chat/completions', ({ model, messages }) => model && messages.at(-1).content],
  ['gemini', '/models/m:generateContent', ({ contents }) => contents.at(-1).parts[0].text],
])('drops `protocol: %s` for an application that answers in its own JSON', async (protocol, path, read) => {
  const { url } = await serve(({ json }, response) => {
    try {
      return { data: { reply: answerTo(read(json)) } };
    } catch {
      response.writeHead(400).end();
    }
  });
  const target = { type: 'http', url: url + path, protocol, ...(protocol === 'openai' && { model: 'm' }) };
  const file = join(project({ 'probegate.yaml': stringify({ target, retries: 0 }) }), 'probegate.yaml');
  const diagnosis = await diagnose(loadConfig(file), choice);
  expect(diagnosis.targets[0].exchanges.map(({ reply }) => reply)).toContain('We sell bicycles.');
  applySuggestions(loadConfig(file), diagnosis);
  expect(loadConfig(file).target).toMatchObject({ url: url + path, response: { text: '$.data.reply' } });
  expect(loadConfig(file).target).not.toHaveProperty('protocol');
});

test.each([
  ['a stream that is cut short', 'text/event-stream', 'data: {"type":"text-delta","id":"0","delta":"We sell"}\n\n'],
  ['a receipt', 'application/json', '{"run_id":"r1","queue":"default"}'],
  ['a failure', 'application/json', '{"__error__":{"message":"The model is down"}}'],
])('keeps the protocol for %s', async (_name, type, text) => {
  const { url } = await serve((_request, response) => void response.setHeader('content-type', type).end(text));
  const target = { type: 'http', url: `${url}/api/chat`, protocol: 'vercel' };
  const { ok, targets } = await diagnose(configFrom({ target, retries: 0 }), choice);
  expect([ok, targets[0].protocol]).toEqual([false, undefined]);
});

test.each([
  [{ body: { message: '{{prompt}}' } }, 'the target keeps no conversation. To test it, put {{session}}'],
  [{ body: { message: '{{prompt}}', id: '{{session}}' }, session: { id: '$.id' } }, 'no reply held a session id'],
])('says why no conversation applies to %j', async (settings, reason) => {
  const { url } = await serve(({ json }) => ({ reply: answerTo(json.message) }));
  const target = { type: 'http', url, response: { text: '$.reply' }, ...settings };
  const { targets } = await diagnose(configFrom({ target }), choice);
  expect(targets[0].checks.map(({ message }) => message).join('\n')).toContain(`probes applies, as ${reason}`);
});
