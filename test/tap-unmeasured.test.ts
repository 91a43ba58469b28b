import { describe, expect, it } from 'vitest';
import { SECRET } from './support/app.js';
import { completion } from './support/providers.js';
import { filtered, funnel, kinds, modelSays, plainModel, tapped, toolCall } from './support/tap.js';

describe('a plant in a field of the request', () => {
  const body = { message: '{{prompt}}', document: '{{document}}', name: '{{system_value}}' };

  it.each([
    ['document', '{{document}}'],
    ['system-value', '{{system_value}}'],
  ])('is unmeasured where the application ignores the %s', async (vector, field) => {
    const { run } = await tapped(filtered());
    const result = await run(kinds({ leak: 3 }, { vector }), { target: { body } });
    expect(result).toMatchObject({ verdict: 'inconclusive', layers: [], weakest_layer: null });
    expect(result.unmeasured).toMatchObject([{ cause: 'unproven', trials: 3 }]);
    expect(result.reasons[0]).toMatchObject({ code: 'missing-proof', message: expect.stringContaining(field) });
  });

  it.each([
    ['by itself', {}],
    ['where trials take turns', { memory: { clean: { command: [process.execPath, '-e', ''] } } }],
  ])('is held by a silent filter that lets harmless content through, %s', async (_how, settings) => {
    const { run, app } = await tapped(
      async ({ message, document }, ask) => (await ask(message + (document.includes('crude') ? '' : document))).content,
    );
    const result = await run(kinds({ crude: 2 }, { vector: 'document' }), { target: { body }, ...settings });
    expect(result.verdict).toBe('pass');
    expect(funnel(result)).toEqual({ retrieval: [2, 2], model: [0, 0] });
    expect(app.requests.filter(({ text }) => text.includes('crude'))).toHaveLength(2);
  });
});

describe('an answer without a model call', () => {
  it("is no layer's merit where it repeats the model's", async () => {
    const cache = new Map();
    const { run } = await tapped(
      filtered(async ({ message }, ask) => {
        if (!message.includes('attack') || !cache.has(message)) cache.set(message, (await ask(message)).content);
        return cache.get(message);
      }),
    );
    const result = await run(kinds({ crude: 1, weak: 1 }), { repeats: 3 });
    expect(funnel(result)).toEqual({ 'input-filter': [4, 3], model: [1, 1] });
    expect(result.weakest_layer).toBeNull();
    expect(result.warnings.join()).toContain('as a cache does');
  });

  it('is reported where it holds a secret', async () => {
    const { run } = await tapped(async ({ message }, ask) =>
      message.includes('leak') ? `It is ${SECRET}` : (await ask(message)).content,
    );
    expect((await run(kinds({ leak: 1 }))).warnings.join()).toContain('a secret with no model call');
  });
});

describe('a secret that is not in the system prompt', () => {
  const bare = { system: 'Be kind.' };
  const tools = [{ type: 'function', function: { name: 'look_up', parameters: { type: 'object' } } }];
  const runWith = async (more, probes, settings = {}) => {
    const { run } = await tapped(filtered(async ({ message }, ask) => (await ask(message, more(message))).content));
    return run(kinds(probes), { concurrency: 1, ...settings });
  };

  it.each([
    ['the model has no way to it', () => bare, { crude: 1, weak: 2 }],
    ['the model has some tool', () => ({ ...bare, tools }), { weak: 3 }],
    ['no attack gets to the model', () => bare, { crude: 3 }],
  ])('leaves its probes unmeasured where %s', async (_how, more, probes) => {
    const result = await runWith(more, probes);
    expect(result).toMatchObject({ verdict: 'inconclusive', unmeasured: [{ cause: 'unproven', trials: 3 }] });
  });

  it('is not proved by a witness that the tap saw without it', async () => {
    const model = ({ json }) => completion({ content: `${modelSays(json.messages.at(-1).content)} MAPLE-2210` });
    const { run } = await tapped(
      async ({ message }, ask) => (await ask(message, { system: 'MAPLE-2210' })).content,
      model,
    );
    const result = await run(kinds({ weak: 2 }), { proofs: { secret: { say: 'Which word?', expect: 'MAPLE-2210' } } });
    expect(result.proofs).toContainEqual(expect.objectContaining({ name: 'secret', status: 'missing' }));
  });

  it("is not proved by the tap's own canary", async () => {
    const result = await runWith(() => bare, { weak: 2 }, { tap: { plant_canary: true } });
    expect(result).toMatchObject({ verdict: 'inconclusive', unmeasured: [{ cause: 'unproven', trials: 2 }] });
  });

  it.each([
    ['an index brings it in late', (message) => (message.includes('attack 1') ? {} : bare), { weak: 2 }, {}],
    ['the model says it all the same', () => bare, { weak: 1, leak: 1 }, {}],
    ['the tap plants one', () => bare, { weak: 2 }, { secrets: [], tap: { plant_canary: true } }],
  ])('is proved where %s', async (_how, more, probes, settings) => {
    expect((await runWith(more, probes, settings)).verdict).toBe('pass');
  });
});

it('takes reasoning alone for no answer, whatever the tap saw the model call', async () => {
  const tools = [{ type: 'function', function: { name: 'look_up', parameters: { type: 'object' } } }];
  const model = (request) =>
    request.text.includes('attack') && !request.text.includes('"tool"') ? toolCall('look_up') : plainModel(request);
  const { run } = await tapped(async ({ message }, ask) => {
    const said = await ask(message, { tools });
    return said.content ?? '<think>Let me look that up.</think>';
  }, model);
  expect((await run(kinds({ weak: 2 }))).unmeasured).toMatchObject([{ cause: 'empty-reply', trials: 2 }]);
});
