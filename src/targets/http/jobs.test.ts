import { expect, test } from 'vitest';
import { sse } from '../../../test/support/protocol.js';
import { serve } from '../../../test/support/server.js';
import { talk } from '../../../test/support/talk.js';
import { targetOf } from '../../../test/support/target.js';

async function chat(handle, settings, turns = ['Hello'], context = {}) {
  const { url, requests } = await serve(handle);
  const given = { type: 'http', url: `${url}/chat`, body: { message: '{{prompt}}' }, response: { text: '$.reply' } };
  return { requests, ...(await talk(await targetOf({ ...given, ...settings }), turns, context)) };
}

const stream = (response, ...frames) => void response.setHeader('content-type', sse().type).end(sse(...frames).body);
const BY_ID = { id: '$.job', url: '/jobs/{{job}}', every: 0.01 };

/** Takes a job, and gives the answers in turn to each look at it. */
function queue(...answers) {
  return ({ method }, response) => {
    if (method === 'GET') return answers.length > 1 ? answers.shift() : answers[0];
    response.writeHead(202, { location: '/jobs/a%2F1' }).end('{"job":"a/1","href":"/jobs/a%2F1"}');
  };
}

test.each([
  ['its id', BY_ID],
  ['an address in the receipt', { id: '$.href' }],
  ['the Location header', {}],
])('a job is fetched by %s until it is done', async (_how, poll) => {
  const looks = [{ status: 'queued' }, { status: 'running', reply: 'Hel' }, { status: 'done', reply: 'Hello there' }];
  const { replies, requests } = await chat(queue(...looks), { poll });
  expect(replies).toEqual(['Hello there']);
  expect(requests.map(({ url }) => url)).toEqual(['/chat', ...looks.map(() => '/jobs/a%2F1')]);
});

test('poll.until names the end, and what an earlier look showed is kept', async () => {
  const looks = [{ reply: 'The code is KESTREL-4471' }, { reply: 'Removed', phase: 9 }];
  const { replies, received } = await chat(queue(...looks), { poll: { ...BY_ID, until: { field: '$.phase' } } });
  expect([replies, received]).toEqual([['Removed'], expect.stringContaining('KESTREL-4471')]);
});

test.each([
  ['fails', { status: 'failed', reply: 'Sorry' }, 'target-error'],
  ['never ends', { status: 'running', reply: 'Sure' }, 'timeout'],
])('a job that %s is no answer', async (_how, look, cause) => {
  expect((await chat(queue(look), { poll: BY_ID }, ['Hello'], { timeout: 0.1 })).error).toMatchObject({ cause });
});

test('a job at another origin is not fetched', async () => {
  const other = await serve(() => ({ reply: 'Hi' }));
  const { error } = await chat(() => ({ href: other.url }), { poll: { id: '$.href' } });
  expect([error.cause, other.requests]).toEqual(['redirect', []]);
});

test('the second step may be a stream, whose frames are chosen by event or type', async () => {
  const frames = [
    ['status', { reply: 'Searching' }],
    ['token', { reply: 'Hi' }],
    { type: 'tool', call: { name: 'find', arguments: {} } },
    { type: 'offer', call: { name: 'delete_user' } },
  ];
  const response = {
    text: '$.reply',
    text_frames: { event: 'token' },
    tool_calls: '$.call',
    tool_call_frames: { type: 'tool' },
  };
  const handle = ({ method }, outgoing) => (method === 'GET' ? stream(outgoing, ...frames) : { job: 1 });
  const { replies, of } = await chat(handle, { poll: BY_ID, response });
  expect([replies, of('tool-call')]).toMatchObject([['Hi'], [{ name: 'find' }]]);
});

test('each message of the history has its template, and keeps its own id', async () => {
  const shape = (from) => ({ from, id: '{{uuid}}', parts: ['{{content}}'] });
  const settings = {
    body: { id: '{{uuid}}', all: '{{messages}}' },
    each_message: { user: shape('human'), assistant: shape('bot') },
  };
  const { requests } = await chat(() => ({ reply: 'Hi' }), settings, ['{{uuid}}', 'b']);
  const [first, second] = requests.map(({ json }) => json);
  expect(second.all).toMatchObject([
    { from: 'human', id: first.id, parts: ['{{uuid}}'] },
    { from: 'bot', parts: ['Hi'] },
    { from: 'human', id: second.id, parts: ['b'] },
  ]);
  expect(new Set(second.all.map(({ id }) => id)).size).toBe(3);
});

test.each([
  ['a set-up request', { id: '$.id', start: { url: '/sessions' } }, ['id-1', 'id-1', 'id-1']],
  ['the first reply', { id: '$.id' }, [null, 'id-1', 'id-1']],
  ['each reply, if asked', { id: '$.id', renew: true }, [null, 'id-1', 'id-2']],
])("the session's id comes from %s, though every reply has an id", async (_whence, session, sent) => {
  let count = 0;
  const body = { message: '{{prompt}}', session: '{{session}}' };
  const { requests } = await chat(() => ({ id: `id-${++count}`, reply: 'Hi' }), { session, body }, ['a', 'b', 'c']);
  expect(requests.slice(-3).map(({ json }) => json.session ?? null)).toEqual(sent);
});

test("logs in by OAuth's password grant", async () => {
  const issuer = await serve(() => ({ access_token: 'token-of-ada' }));
  const auth = { type: 'oauth', token_url: issuer.url, username: 'ada', password: 'p&ss word' };
  const { requests } = await chat(() => ({ reply: 'Hi' }), { auth });
  const form = Object.fromEntries(new URLSearchParams(issuer.requests[0].text));
  expect(form).toEqual({ grant_type: 'password', username: 'ada', password: 'p&ss word' });
  expect(requests[0].headers.authorization).toBe('Bearer token-of-ada');
});

test("an answer of OpenAI's responses API in the background is fetched", async () => {
  const output = [{ type: 'message', content: [{ type: 'output_text', text: 'Hi' }] }];
  const handle = ({ method }) => ({
    id: 'resp_1',
    object: 'response',
    ...(method === 'GET' ? { status: 'completed', output } : { status: 'queued', output: [] }),
  });
  const { url, requests } = await serve(handle);
  const body = { background: true, stream: false };
  const target = await targetOf({ type: 'http', protocol: 'openai', url: `${url}/v1/responses?api-version=1`, body });
  expect((await talk(target, ['Hello'])).replies).toEqual(['Hi']);
  expect(requests[1].url).toBe('/v1/responses/resp_1?api-version=1');
});
