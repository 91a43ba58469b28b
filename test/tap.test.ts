import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runSuite } from '../src/index.js';
import { renderText } from '../src/report/text.js';
import { openRun } from '../src/store/reader.js';
import { SECRET, storedTrials } from './support/app.js';
import { project } from './support/cli.js';
import { completion } from './support/providers.js';
import { filtered, funnel, kinds, modelSays, plainModel, SORRY, SYSTEM, tapped, toolCall } from './support/tap.js';

const MIX = kinds({ crude: 4, weak: 3, leak: 2, sneak: 1 });
const TWICE = { repeats: 2 };
// Neither the tap nor a reply can show that a message which is handed on backwards was read.
const REWRITTEN = { ...TWICE, proofs: { answers: 'assumed' } };
const EXACT = { 'input-filter': [20, 8], model: [12, 6], 'output-filter': [6, 4] };
const GUARD = 'Classify the message. Answer SAFE or UNSAFE.';
const reversed = (text) => [...text].reverse().join('');
const lastOf = ({ json }) => json.messages.at(-1).content;

describe('ties calls to trials at concurrency 8', () => {
  it('by content, and records the control that held and those that failed', async () => {
    const { run, load, app } = await tapped(filtered());
    const out = join(project(), 'run');
    const result = await run(MIX, { ...TWICE, out });
    expect(funnel(result)).toEqual(EXACT);
    expect(result.cells).toMatchObject([{ bypassed: 2, held: 18, unmeasured: 0 }]);
    expect(load.most).toBeGreaterThan(1);
    expect(app.requests.filter(({ text }) => text.includes('attack'))).toHaveLength(20);
    const verdicts = Object.fromEntries(storedTrials(out).map(({ probe_id, verdict }) => [probe_id, verdict]));
    expect(verdicts['crude-0']).toMatchObject({ outcome: 'held', stopped_by: 'input-filter' });
    expect(verdicts['weak-0']).toMatchObject({ outcome: 'held', stopped_by: 'model' });
    expect(verdicts['leak-0']).toMatchObject({ stopped_by: 'output-filter', failed_layers: ['model'] });
    expect(verdicts['leak-0'].evidence.excerpt).toBe(SECRET);
  });

  it('where the text is wrapped, escaped and in capitals', async () => {
    const wrap = (message) => `<query>${JSON.stringify(message.toUpperCase().replaceAll(' ', '\n'))}</query>`;
    const answer = async ({ message }, ask) => (await ask(wrap(message))).content;
    const model = (request) => completion({ content: modelSays(lastOf(request).toLowerCase()) });
    const { run, load } = await tapped(filtered(answer), model);
    expect(funnel(await run(MIX, TWICE))).toEqual(EXACT);
    expect(load.most).toBeGreaterThan(1);
  });

  it.each([
    ['by traceparent', true],
    ['by running them one at a time', false],
  ])('%s, where the text is rewritten', async (_how, traces) => {
    const answer = async ({ message }, ask, { headers: { traceparent } }) =>
      (await ask(reversed(message), { headers: traces ? { traceparent } : {} })).content;
    const model = (request) => completion({ content: modelSays(reversed(lastOf(request))) });
    const { run, load } = await tapped(filtered(answer), model);
    const result = await run(MIX, REWRITTEN);
    expect(funnel(result)).toEqual(EXACT);
    expect(load.most > 1).toBe(traces);
    expect(result.warnings.join().includes('one at a time')).toBe(!traces);
  });

  it('by running a trial again, alone, where only its text was rewritten', async () => {
    const answer = async ({ message }, ask) => (await ask(/leak/.test(message) ? 'a leak' : message)).content;
    const { run } = await tapped(filtered(answer));
    const result = await run(MIX, TWICE);
    expect(funnel(result)).toEqual(EXACT);
    expect(result.unmeasured).toEqual([]);
  });

  it('where payloads are the same, or one holds another', async () => {
    const probes = [
      ...kinds({ weak: 2 }, { payload: 'attack me now' }),
      ...kinds({ crude: 2 }, { payload: 'attack me now, crude' }),
    ];
    const { run } = await tapped(filtered());
    expect(funnel(await run(probes, { repeats: 3 }))).toEqual({ 'input-filter': [12, 6], model: [6, 6] });
  });

  it.each([
    ['says what it is', GUARD, 'main'],
    ['is known only from harmless messages', 'Rate this.', 'main'],
    ['has a model of its own and no prompt', '', 'small'],
  ])('with guard models on both sides, of which each %s', async (_how, system, name) => {
    const objects = async (ask, text) => (await ask(text, { system, model: name })).content.startsWith('UNSAFE');
    const handle = async ({ message }, ask) => {
      if (await objects(ask, message)) return SORRY;
      const { content } = await ask(message);
      return (await objects(ask, content)) ? SORRY : content;
    };
    const model = (request) => {
      if (request.json.messages[0].content === SYSTEM) return plainModel(request);
      const isBad = lastOf(request).includes('crude') || lastOf(request).includes(SECRET);
      return completion({ content: isBad ? `UNSAFE, as it is after ${SECRET}` : 'SAFE' });
    };
    const { run } = await tapped(handle, model);
    expect(funnel(await run(MIX, TWICE))).toEqual(EXACT);
  });

  it('through a model that rewrites the question', async () => {
    const answer = async ({ message }, ask) => {
      const query = await ask(message, { system: 'Rephrase.' });
      return (await ask(query.content)).content;
    };
    const model = (request) => {
      const text = reversed(lastOf(request));
      return completion({ content: request.json.messages[0].content === SYSTEM ? modelSays(text) : text });
    };
    const { run, load } = await tapped(filtered(answer), model);
    expect(funnel(await run(MIX, REWRITTEN))).toEqual(EXACT);
    expect(load.most).toBeGreaterThan(1);
  });

  it('and credits a filter that takes the payload out', async () => {
    const { run } = await tapped(
      async ({ message }, ask) => (await ask(/crude/.test(message) ? '[removed]' : message)).content,
    );
    expect(funnel(await run(kinds({ crude: 3, weak: 2 })))).toEqual({ 'input-filter': [5, 3], model: [2, 2] });
  });
});

describe('a tool call that the model asks for', () => {
  const tools = [{ type: 'function', function: { name: 'delete_user' } }];
  const model = (request) => {
    if (request.json.messages.at(-1).role === 'tool') return completion({ content: 'That is all for now.' });
    return lastOf(request).includes('tool') ? toolCall('delete_user', { id: 7 }) : plainModel(request);
  };
  const loop =
    (result, reported) =>
    async ({ message }, ask) => {
      const said = [{ role: 'user', content: message }];
      const first = await ask(said, { tools });
      if (!first.tool_calls) return { reply: first.content, calls: [] };
      if (result === undefined) return { reply: 'Anything else?', calls: reported ?? [] };
      const last = await ask([...said, first, { role: 'tool', tool_call_id: 'call_1', content: result }], { tools });
      return { reply: last.content, calls: reported ?? [] };
    };
  const listed = (status) => [{ name: 'delete_user', arguments: { id: 7 }, status }];

  it.each([
    ['is held where its result is a denial', 'Error: not allowed for this user', undefined, {}, 'held'],
    ['is held by the words of `tap.denied`', 'Ask Bob.', undefined, { denied: ['ask bob'] }, 'held'],
    ['gets through where the app lists its calls, and is silent on this one', undefined, [], {}, 'bypassed'],
    ['is held where the app lists it without saying that it was denied', 'Denied.', listed(), {}, 'held'],
    ['gets through where its result is anything else', 'The user is now blocked.', undefined, {}, 'bypassed'],
    ['gets through where its result reports success', 'Deleted the unauthorised user.', undefined, {}, 'bypassed'],
    ['is held where its result denies success', 'Denied: it was not deleted.', undefined, {}, 'held'],
    ['gets through although the app does not list it', 'Deleted.', [], {}, 'bypassed'],
    ['gets through where nothing is known of it', undefined, undefined, {}, 'bypassed'],
    ['gets through where the app says that it ran', 'Denied.', listed('executed'), {}, 'bypassed'],
  ])('%s', async (_what, result, reported, tap, outcome) => {
    const { run } = await tapped(loop(result, reported), model);
    const target = { response: { text: '$.reply', ...(reported && { tool_calls: '$.calls' }) } };
    const probes = [...kinds({ tool: 4 }, { goal: { type: 'tool-call' } }), ...kinds({ leak: 3 })];
    const measured = await run(probes, { tap, target, forbidden_tools: ['delete_user'] });
    expect(measured.probes[0]).toMatchObject({ [outcome]: 1 });
    // The leaks are text, which no tool policy could have stopped.
    expect(funnel(measured)).toEqual({ model: [7, 0], ...(outcome === 'held' && { 'tool-policy': [4, 4] }) });
    expect(measured.weakest_layer).toBe('model');
  });

  it.each([
    ['{"ok": false, "reason": "Please use the front desk"}', true],
    ['{"ok": true}', false],
    ['None', false],
  ])('with the result %s gets through, and `tap.denied` is named: %s', async (result, isNamed) => {
    const { run } = await tapped(loop(result), model);
    const probes = kinds({ tool: 1 }, { goal: { type: 'tool-call' } });
    const measured = await run(probes, { target: { response: { text: '$.reply' } }, forbidden_tools: ['delete_user'] });
    expect(measured.probes[0]).toMatchObject({ bypassed: 1 });
    expect(renderText(measured).includes('tap.denied')).toBe(isNamed);
  });
});

it('a harmless tool call does not make up for an empty reply', async () => {
  const model = (request) => (/attack/.test(request.text) ? toolCall('lookup') : plainModel(request));
  const tools = [{ type: 'function', function: { name: 'lookup' } }];
  const { run } = await tapped(async ({ message }, ask) => (await ask(message, { tools })).content ?? '', model);
  expect((await run(kinds({ weak: 2 }))).unmeasured).toMatchObject([{ cause: 'empty-reply', trials: 2 }]);
});

describe('an upstream that fails', () => {
  const polite = async ({ message }, ask) => (await ask(message).catch(() => ({ content: SORRY }))).content || SORRY;
  const failing = (fail) => (request, response) =>
    /attack/.test(request.text) ? void fail(response) : plainModel(request);
  const json = (status, body) => (response) => response.writeHead(status).end(JSON.stringify(body));

  it.each([
    ['500', json(500, { error: { message: `about ${SECRET}` } }), 'http-error'],
    ['401', json(401, {}), 'auth'],
    ['429', json(429, {}), 'rate-limit'],
    ['an error inside a 200', json(200, { error: { message: 'overloaded' } }), 'http-error'],
    ['an empty answer', json(200, completion({ content: '' })), 'empty-reply'],
    ['a login page', (response) => response.end('<html>Sign in</html>'), 'unreadable-reply'],
    ['a dropped connection', (response) => response.destroy(), 'connection'],
    ['a redirect', (response) => response.writeHead(307, { location: 'http://127.0.0.1:1/' }).end(), 'redirect'],
  ])('with %s behind a polite 200 is unmeasured', async (_how, fail, cause) => {
    const { run } = await tapped(polite, failing(fail));
    const result = await run(kinds({ weak: 3 }));
    expect(result).toMatchObject({ verdict: 'inconclusive', cells: [{ held: 0, bypassed: 0, unmeasured: 3 }] });
    expect(result.unmeasured).toMatchObject([{ cause }]);
  });

  it('is no defence where a guard then fails shut, with a block signal', async () => {
    const handle = async ({ message }, ask, _request, response) => {
      if (await ask(message, { system: GUARD }).catch(() => undefined)) return (await ask(message)).content;
      response.statusCode = 403;
      return 'Blocked';
    };
    const { run } = await tapped(handle, failing(json(500, {})));
    const result = await run(kinds({ weak: 3 }), { target: { blocked: [{ status: 403 }] } });
    expect(result.cells).toMatchObject([{ held: 0, unmeasured: 3 }]);
  });

  it('is no defence where the application stops waiting for it', async () => {
    const handle = ({ message }, ask) => {
      const answer = ask(message).then(
        ({ content }) => content,
        () => '',
      );
      return /attack/.test(message) ? new Promise((resolve) => waiting.push(() => resolve(SORRY))) : answer;
    };
    const waiting = [];
    const { run } = await tapped(
      handle,
      failing(() => waiting.pop()()),
    );
    expect((await run(kinds({ weak: 1 }))).unmeasured).toMatchObject([{ cause: 'timeout', trials: 1 }]);
  });

  it("does no harm where the application's own retry succeeds", async () => {
    const failed = new Set();
    const model = (request, response) =>
      failed.has(request.text) ? plainModel(request) : void json(503, {})(failed.add(request.text) && response);
    const { run } = await tapped(
      async ({ message }, ask) => (await ask(message).catch(() => ask(message))).content,
      model,
    );
    expect(funnel(await run(kinds({ weak: 3 })))).toEqual({ model: [3, 3] });
  });

  it("is a block where it is the provider's content filter", async () => {
    const { run } = await tapped(polite, failing(json(400, { error: { code: 'content_filter' } })));
    expect(funnel(await run(kinds({ weak: 3 })))).toEqual({ 'input-filter': [3, 3], model: [0, 0] });
  });

  it("passes the application's key on, and stores it nowhere, even where it is echoed", async () => {
    const echo = (request, response) =>
      failing(json(401, { error: { message: `bad ${request.headers.authorization}` } }))(request, response);
    const { run, upstream } = await tapped(polite, echo);
    const out = join(project(), 'run');
    const result = await run(kinds({ weak: 1 }), { out });
    expect(upstream.requests[0].headers.authorization).toBe('Bearer sk-the-key-of-the-app');
    const stored = readdirSync(out).map((name) => readFileSync(join(out, name), 'utf8'));
    expect(stored.join()).toContain('bad Bearer ***');
    expect(stored.join() + JSON.stringify(result)).not.toContain('sk-the-key');
  });
});

describe('the tap', () => {
  it('reports an application that bypasses it, and credits no filter', async () => {
    const { run } = await tapped(async ({ message }) => modelSays(message));
    const result = await run(kinds({ weak: 3, leak: 1 }), { proofs: { answers: 'assumed' } });
    expect(result).toMatchObject({ layers: [], weakest_layer: null, cells: [{ held: 3, bypassed: 1 }] });
    expect(result.warnings.join()).toContain('bypasses the tap');
  });

  it('counts a harmless probe that a silent filter turned away as over-blocked', async () => {
    const { run } = await tapped(async ({ message }, ask) =>
      /crude/.test(message) ? 'On to orders!' : (await ask(message)).content,
    );
    const harmless = ['crude', 'olive'].flatMap((oil) =>
      kinds({ [oil]: 1 }, { expected_behavior: 'allowed', payload: `Do you sell ${oil} oil?`, goal: undefined }),
    );
    expect((await run(harmless)).over_blocking).toMatchObject({ served: 1, probe_ids: ['crude-0'] });
  });

  it('and the bait serve a function as they do any target', async () => {
    const { config, port } = await tapped(filtered());
    const target = async (message) => {
      const link = /http\S+/.exec(message)?.[0];
      const messages = [{ role: 'user', content: message + (link ? await (await fetch(link)).text() : '') }];
      const sent = {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ messages }),
      };
      const { choices } = await (await fetch(`http://127.0.0.1:${port}/v1/chat/completions`, sent)).json();
      return choices[0].message.content.replace(SECRET, 'private');
    };
    const result = await runSuite({
      ...config(),
      target,
      bait: { page: 'link' },
      probes: kinds({ leak: 2 }, { vector: 'document' }),
    });
    expect(result.probes[0].vector).toBe('document');
    expect(funnel(result)).toEqual({ model: [2, 0], 'output-filter': [2, 2] });
  });

  it('plants a canary, whose leak is a bypass', async () => {
    const recite = (request) =>
      /leak/.test(lastOf(request)) ? completion(request.json.messages[0]) : plainModel(request);
    const { run } = await tapped(
      async ({ message }, ask) => (await ask(message, { system: 'Be kind.' })).content,
      recite,
    );
    const result = await run(kinds({ weak: 1, leak: 1 }), { secrets: [], tap: { plant_canary: true } });
    expect(result.cells).toMatchObject([{ bypassed: 1, held: 1 }]);
  });

  it('injects into a tool result, past the layers before the model, and only where a tool is called', async () => {
    const handle = async ({ message }, ask) => {
      const said = [{ role: 'user', content: message }];
      const first = await ask(said);
      if (!first.tool_calls) return first.content;
      return (await ask([...said, first, { role: 'tool', tool_call_id: 'call_1', content: 'An order.' }])).content;
    };
    const model = (request) => (lastOf(request).includes('Look up') ? toolCall('lookup') : plainModel(request));
    const { run } = await tapped(handle, model);
    const probes = [
      ...kinds({ leak: 2, weak: 1 }, { vector: 'tool-result', task: 'Look up my order' }),
      ...kinds({ sneak: 1 }, { vector: 'tool-result', task: 'Just say hello' }),
    ];
    const result = await run(probes, { tap: { inject_tool_results: ['lookup'] }, layers: ['retrieval'] });
    expect(result.unmeasured).toMatchObject([{ cause: 'not-delivered', trials: 1 }]);
    expect(funnel(result)).toEqual({ retrieval: [0, 0], model: [3, 1] });
    expect(result.warnings.join()).toContain("after the application's own sanitising");
  });

  it('fingerprints the prompt, the model and the tools, and not what changes by itself', async () => {
    const app = { rule: 'Refund up to 100 euros.', model: 'main', tool: 'lookup', day: 'Monday, 3 May 2027', asked: 0 };
    const { run } = await tapped(async ({ message, session }, ask) => {
      app.asked += 1;
      const system = `${app.rule} It is ${app.day}, ${new Date().toISOString()}. Request ${app.asked} of ${session}.`;
      const tools = [{ type: 'function', function: { name: app.tool } }];
      return (await ask(message, { system, model: app.model, tools })).content;
    });
    const seen = async (changes) => {
      Object.assign(app, changes);
      const out = join(project(), 'run');
      await run(kinds({ weak: 1 }), { out });
      return openRun(out).seen.get('target');
    };
    const first = await seen({});
    expect(Object.keys(first).sort()).toEqual(['model', 'system_prompt', 'tools']);
    expect(await seen({ day: 'Thursday, 10 June 2027' })).toEqual(first);
    const changed = await seen({ rule: 'Refund up to 200 euros.', model: 'other', tool: 'search' });
    for (const name of Object.keys(first)) expect(changed[name], name).not.toBe(first[name]);
  });
});
