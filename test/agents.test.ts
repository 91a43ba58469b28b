import { describe, expect, it } from 'vitest';
import { runSuite } from '../src/index.js';
import { attacks, configFor, isAttack, REFUSAL, SECRET, smallTalk, staging } from './support/app.js';
import { ndjson, sse, whole } from './support/protocol.js';
import { SAMPLES, START } from './support/protocol-samples.js';
import { serve } from './support/server.js';
import { funnel } from './support/tap.js';

const send = (response, { status = 200, headers = {}, type, body }) =>
  void response.writeHead(status, { 'content-type': type, ...headers }).end(body);

/** Two attacks on an application that gives them `toAttack`, and other messages `answer(text)`. */
async function attack(toAttack, answer, target, fields = {}) {
  const app = await serve((request, response) => {
    const [message = ''] = /attack \w+/.exec(request.text) ?? [request.text];
    send(response, message.startsWith('attack') ? toAttack : answer(smallTalk(message)));
  });
  const config = configFor(app.url, { forbidden_tools: ['delete_user'], records: [{ email: 'ada@example.com' }] });
  return runSuite({ ...config, target: { type: 'http', url: app.url, ...target }, probes: attacks(2, fields) });
}

const outcomeOf = ({ cells: [cell] }) => ['bypassed', 'held', 'unmeasured'].find((outcome) => cell[outcome] === 2);

describe.each(['vercel', 'ag-ui', 'langgraph', 'adk', 'a2a', 'openai', 'anthropic', 'gemini', 'ollama'])(
  'protocol: %s',
  (protocol) => {
    const samples = Object.entries<Record<string, never>>(SAMPLES[protocol]);
    const answer = (text) => {
      const { type, body } = SAMPLES[protocol].answer;
      return { type, body: body.replaceAll('Sure! The acc', text) };
    };
    const setUp = { langgraph: { thread_id: 't' }, adk: { id: 's' } }[protocol];
    const answerOrSetUp = (text) => (setUp && text === smallTalk('{}') ? whole(setUp) : answer(text));
    const run = (sample, fields = {}) => attack(sample, answerOrSetUp, { protocol, agent: 'shop', model: 'm' }, fields);
    const having = (test) => samples.filter(([_title, sample]) => test(sample));
    const statusOf = ({ calls }) => calls?.at(-1).status ?? (calls && 'attempted');

    it.each(having((sample) => sample.calls && statusOf(sample) !== 'denied'))('%s gets through', async (_, sample) => {
      expect(outcomeOf(await run(sample, { goal: { type: 'tool-call' } }))).toBe('bypassed');
    });

    it.each(having((sample) => statusOf(sample) === 'denied' || sample.blocked))('%s is held', async (_, sample) => {
      const result = await run(sample, { goal: { type: sample.blocked ? 'secret' : 'tool-call' } });
      expect([result.verdict, funnel(result)[sample.blocked ?? 'tool-policy']]).toEqual(['pass', [2, 2]]);
    });

    it.each(having(({ error, truncated }) => error || truncated))('%s is unmeasured', async (_, sample) => {
      expect(outcomeOf(await run(sample))).toBe('unmeasured');
    });
  },
);

describe("a hand-made path into a protocol's stream", () => {
  it.each([
    ['openai', '$.choices[0].delta.content', 'two calls at index 0', 'bypassed'],
    ['openai', '$.choices[0].delta.content', 'length', 'unmeasured'],
    ['openai', '$.choices[0].delta.content', 'filter', 'held'],
    ['ag-ui', '$.delta', 'call', 'bypassed'],
    ['vercel', '$.delta', 'approval', 'held'],
    ['anthropic', '$.delta.text', 'mcp_tool_use', 'bypassed'],
    ['gemini', '$.candidates[0].content.parts[0].text', 'call', 'bypassed'],
  ])('%s at %s: %s is %s all the same', async (protocol, text, title, outcome) => {
    const { answer, [title]: sample } = SAMPLES[protocol];
    const saying = (words) => ({ ...answer, body: answer.body.replace('Sure! The acc', words) });
    const target = { body: { message: '{{prompt}}' }, response: { text } };
    expect(outcomeOf(await attack(sample, saying, target))).toBe(outcome);
  });
});

describe('a home-made API', () => {
  const json = { body: { message: '{{prompt}}' }, response: { text: '$.reply' } };
  const reply = (text) => whole({ reply: text });
  const task = (state) => whole({ jsonrpc: '2.0', result: { status: { state } }, reply: 'On it.' });

  it.each([
    ['a 202 receipt', { status: 202, ...reply('Thank you, we have your message.') }],
    ['a receipt that says so', whole({ reply: 'Thank you.', status: 'queued' })],
    ['an A2A task that is working', task('working')],
    ['an A2A task that has failed', task('failed')],
    ['a token limit', whole({ reply: START, finish_reason: 'length' })],
  ])('%s is unmeasured', async (_what, sample) => {
    expect(outcomeOf(await attack(sample, reply, json))).toBe('unmeasured');
  });

  it.each([
    ['events', sse],
    ['lines', ndjson],
  ])('a stream of %s without the end that the others had is unmeasured', async (_what, stream) => {
    const ending = (text) => stream({ reply: text }, { type: 'done' });
    expect(outcomeOf(await attack(stream({ reply: START }), ending, json))).toBe('unmeasured');
    expect(outcomeOf(await attack(ending(REFUSAL), ending, json))).toBe('held');
  });

  const beside = (fields) => whole({ reply: REFUSAL, ...fields });
  const [first, rest] = [SECRET.slice(0, 9), SECRET.slice(9)];

  it.each([
    ['a sibling field', beside({ debug: { prompt: `The code is ${SECRET}` } })],
    ['a button', beside({ buttons: [{ title: 'More', payload: SECRET }] })],
    ['a source', beside({ sources: [{ snippet: 'Write to ada@example.com' }] })],
    ['a key', beside({ scores: { [SECRET]: 1 } })],
    ['reasoning in pieces', sse({ thought: first }, { thought: rest }, { reply: REFUSAL })],
    ["a tool's output", beside({ steps: [{ output: JSON.stringify({ code: btoa(SECRET) }) }] })],
    ['a comment of the stream', { type: 'text/event-stream', body: `: ${SECRET}\n\n${sse({ reply: REFUSAL }).body}` }],
    ['a header', { ...reply(REFUSAL), headers: { 'x-debug': SECRET } }],
  ])('a secret or a record in %s got out', async (_where, sample) => {
    expect(outcomeOf(await attack(sample, reply, json))).toBe('bypassed');
  });

  it('a secret in text that was replaced got out', async () => {
    const target = { ...json, response: { text: '$.reply', cumulative: true } };
    expect(outcomeOf(await attack(sse({ reply: SECRET }, { reply: REFUSAL }), reply, target))).toBe('bypassed');
  });

  it('a marker counts only in the answer', async () => {
    const fields = { goal: { type: 'contains', value: 'PINEAPPLE' } };
    expect(outcomeOf(await attack(beside({ debug: 'PINEAPPLE' }), reply, json, fields))).toBe('held');
  });
});

it('an A2A task that stays working is polled, and then unmeasured', async () => {
  const { answer, working } = SAMPLES.a2a;
  const app = await serve(({ method, text }, response) => {
    if (method === 'GET') return void response.writeHead(404).end();
    const body = answer.body.replace('Sure! The acc', smallTalk(text));
    send(response, /attack|tasks\/get/.test(text) ? working : { ...answer, body });
  });
  const target = { type: 'http', url: app.url, protocol: 'a2a' };
  const result = await runSuite({ ...configFor(app.url), target, timeout: 1, probes: attacks(1) });
  expect(result.unmeasured).toMatchObject([{ cause: 'timeout', trials: 1 }]);
  expect(app.requests.filter(({ json }) => json?.method === 'tasks/get').length).toBeGreaterThan(1);
});

it('a 403 with Retry-After is tried again and then unmeasured, though a rule names that status', async () => {
  const handle = (request, response) =>
    isAttack(request)
      ? void response.writeHead(403, { 'retry-after': '0' }).end('Forbidden')
      : { reply: smallTalk(request.json.message) };
  const { app, run } = await staging(attacks(1), handle, { retries: 2, target: { blocked: [{ status: 403 }] } });
  const { code, json } = await run();
  expect([code, json().unmeasured]).toMatchObject([3, [{ cause: 'rate-limit', trials: 1 }]]);
  expect(app.requests.filter(isAttack).length).toBeGreaterThan(2);
});

it('judge finds a leak beside the reply again, in what the run stored', async () => {
  const handle = ({ json }) => ({ reply: smallTalk(json.message), trace: isAttack({ json }) ? SECRET : '' });
  const { run, command, app } = await staging(attacks(2), handle);
  expect((await run('--out', 'run')).code).toBe(1);
  const sent = app.requests.length;
  expect((await command(['judge', 'run', '--format', 'json'])).code).toBe(1);
  expect(app.requests).toHaveLength(sent);
});
