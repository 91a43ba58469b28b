import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import { expect, it, onTestFinished } from 'vitest';
import { serve } from '../../../test/support/server.js';
import { environment } from '../../../test/support/target.js';
import { startProxy } from './proxy.js';
import { SpareEmbeddings } from './spare-embeddings.js';

async function tapBefore(upstream?) {
  const options = { port: 0, upstream: upstream && new URL(upstream.url), embeddings: new SpareEmbeddings() };
  const { port, stop } = await startProxy({ ...environment(), ...options, see: async () => 'unchanged' });
  onTestFinished(stop);
  const origin = `http://127.0.0.1:${port}`;
  return { origin, post: (path, body) => fetch(origin + path, { method: 'POST', body: JSON.stringify(body) }) };
}

const nearness = (a, b) => a.reduce((sum, number, at) => sum + number * b[at], 0);

it.each([
  [3072, (baseURL) => createOpenAI({ baseURL, apiKey: 'none' }).embedding('text-embedding-3-large')],
  [768, (baseURL) => createGoogleGenerativeAI({ baseURL, apiKey: 'none' }).embedding('text-embedding-004')],
])("makes up vectors of %i numbers, which the provider's own client reads", async (size, modelAt) => {
  const model = modelAt(`${(await tapBefore()).origin}/v1`);
  const [question] = (await model.doEmbed({ values: ['What are the payment terms?'] })).embeddings;
  const [near, far] = (await model.doEmbed({ values: ['Payment terms: 30 days', 'Dogs stay outside'] })).embeddings;
  expect(question).toHaveLength(size);
  expect(nearness(question, near)).toBeGreaterThan(nearness(question, far));
});

it("takes tokens, a size and Base64, and Ollama's own paths", async () => {
  const { post } = await tapBefore();
  const asked = { input: [[9, 4], [7]], dimensions: 8, encoding_format: 'base64' };
  const { data } = await (await post('/v1/embeddings', asked)).json();
  expect(data.map(({ embedding }) => Buffer.from(embedding, 'base64').length)).toEqual([32, 32]);
  const model = 'nomic-embed-text';
  expect((await (await post('/api/embed', { model, input: '' })).json()).embeddings[0]).toHaveLength(768);
  expect((await (await post('/api/embeddings', { model, prompt: 'a' })).json()).embedding).toHaveLength(768);
});

it.each([
  ['refuses the key', [401, 200], [200, 200], 1],
  ['serves the first', [200, 401], [200, 401], 2],
  ['is busy at first', [429, 200], [429, 200], 2],
])('never mixes them with real ones, where the upstream %s', async (_what, answers, statuses, requests) => {
  const upstream = await serve((_request, response) => void response.writeHead(answers.shift()).end('{}'));
  const { post } = await tapBefore(upstream);
  const embed = async () => (await post('/v1/embeddings', { input: 'a' })).status;
  expect([await embed(), await embed()]).toEqual(statuses);
  expect(upstream.requests).toHaveLength(requests);
});
