import { expect, test } from 'vitest';
import { Answer } from '../answer.js';
import { framesIn, framingOf } from '../frames.js';
import { modelApiAt } from './index.js';

const script = { id: 'x', model: 'm', text: 'Hello ✓', calls: [{ id: 'c1', name: 'find', arguments: { q: 'a' } }] };
const PATHS = [
  '/v1/chat/completions',
  '/v1/responses',
  '/v1/messages',
  '/v1beta/models/m:generateContent',
  '/v1beta/models/m:streamGenerateContent',
  '/v1beta/models/m:streamGenerateContent?alt=sse',
  '/api/chat',
];

test.each(PATHS.flatMap((path) => [true, false].map((stream) => [path, stream] as const)))(
  'what is written for %s (stream: %s) reads as its script',
  (path, stream) => {
    const url = new URL(path, 'http://127.0.0.1');
    const api = modelApiAt(url.pathname);
    const { type, body } = api.write(script, { url, body: { stream } });
    const read = api.reader();
    const answer = new Answer().add(framesIn(body, framingOf(type)).flatMap((frame) => read(frame)));
    expect([answer.text, answer.calls, answer.ended]).toMatchObject([script.text, script.calls, true]);
  },
);

test("Ollama's results, which name no call, are matched by their order and take plants", () => {
  const tool_calls = ['find', 'read'].map((name) => ({ function: { name, arguments: {} } }));
  const results = ['One', 'Two'].map((content) => ({ role: 'tool', content }));
  const body = { messages: [{ role: 'user', content: 'Go' }, { role: 'assistant', tool_calls }, ...results] };
  const api = modelApiAt('/api/chat');
  const prompt = api.readPrompt(body);
  prompt.results[1].append('Plant');
  prompt.appendToSystem('Canary');
  expect(api.readPrompt(body)).toMatchObject({
    system: 'Canary',
    lastUser: 'Go',
    results: [
      { name: 'find', text: 'One' },
      { name: 'read', text: 'Two\n\nPlant' },
    ],
  });
});

test.each(['/v1/embeddings', '/v1/threads/t1/messages', '/api/embed', '/v1beta/models/m:countTokens'])(
  '%s is no call of a model',
  (path) => expect(modelApiAt(path)).toBeUndefined(),
);
