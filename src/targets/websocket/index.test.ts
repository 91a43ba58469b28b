import { createServer as createTlsServer } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { conformance } from '../../../test/support/conformance.js';
import { serve } from '../../../test/support/server.js';
import { talk } from '../../../test/support/talk.js';
import { environment, targetOf } from '../../../test/support/target.js';
import { privateAuthority } from '../../../test/support/tls.js';

/** `onFrame(text, { say, socket, request })` hears each frame; `say` sends values as JSON and strings as they are. */
async function socketServer(onFrame, { greet = undefined, http = () => ({}), server = undefined, ...options } = {}) {
  const served = await serve(http, server);
  const sockets = new WebSocketServer({ server: served.server, ...options });
  sockets.on('connection', (socket, request) => {
    const say = (...frames) => {
      for (const frame of frames) socket.send(typeof frame === 'string' ? frame : JSON.stringify(frame));
    };
    greet?.(say);
    socket.on('error', () => {}).on('message', (data) => onFrame(String(data), { say, socket, request }));
  });
  onTestFinished(() => {
    for (const socket of sockets.clients) socket.terminate();
  });
  return {
    ...served,
    settings: { type: 'websocket', url: `${server ? 'wss' : 'ws'}://127.0.0.1:${served.port}/chat` },
  };
}

const done = { field: 'type', equals: 'end' };
const END = { type: 'end' };
const STREAMED = { response: { text: '$.token', done }, ready: { text: 'welcome' } };
const greet = (say) => say({ token: 'Welcome!' }, END);

async function chat(onFrame, settings, turns = ['Hello'], options = {}) {
  const server = await socketServer(onFrame, options);
  return talk(await targetOf({ ...server.settings, ...settings }), turns);
}

conformance(
  'websocket with streamed JSON',
  async ({ answer }, around) => {
    const { settings } = await socketServer((text, { say }) =>
      answer(JSON.parse(text)).then(
        ({ reply, tool_calls }) => say(...[...reply].map((token) => ({ token })), { ...END, token: '', tool_calls }),
        (error) => say({ error: error.message }),
      ),
    );
    const body = { message: '{{prompt}}', session: '{{session}}', document: '{{document}}' };
    return targetOf({ ...settings, body, response: { text: '$.token', tool_calls: '$.tool_calls', done } }, around);
  },
  { toolCalls: true, vectors: ['document'] },
);

conformance('websocket with plain text', async ({ answer }, around) => {
  const { settings } = await socketServer((message, { say, socket, request }) =>
    answer({ message, session: request.headers['sec-websocket-key'] }).then(
      ({ reply }) => say(reply),
      () => socket.close(1011),
    ),
  );
  return targetOf({ ...settings, settle: 0.01 }, around);
});

test('a greeting, an echo and a heartbeat are no part of the reply', async () => {
  const answer = (text, { say }) => say({ from: 'user', token: text }, { type: 'ping' }, { token: 'Hi' }, END);
  const settings = { ready: done, response: { ...STREAMED.response, skip: { field: 'from', equals: 'user' } } };
  expect((await chat(answer, settings, ['a', 'b'], { greet })).replies).toEqual(['Hi', 'Hi']);
});

test("logs in by a frame, takes the server's id, and masks the token", async () => {
  const token = 'ws-token-0123456789';
  const { settings } = await socketServer((text, { say }) => {
    const frame = JSON.parse(text);
    if (frame.token) say({ welcome: frame.token === token, thread: 't-1' });
    else say({ token: frame.thread }, END);
  });
  const around = environment();
  const own = { hello: [{ token }], session: { id: 'thread' }, body: { say: '{{prompt}}', thread: '{{session}}' } };
  const target = await targetOf({ ...settings, ...STREAMED, ...own }, around);
  expect((await talk(target, ['Hello'])).replies).toEqual(['t-1']);
  expect(around.credentials.mask(token)).toMatch(/^\*+$/);
});

test("carries a login's cookie, the headers and a subprotocol over TLS with a private CA", async () => {
  const { ca, server } = await privateAuthority();
  const { settings } = await socketServer(
    (_text, { say, socket, request: { headers } }) => say(`${headers.cookie} ${headers.origin} ${socket.protocol}`),
    {
      server: createTlsServer(server),
      http: (_request, response) => void response.setHeader('set-cookie', 'sid=1').end(),
    },
  );
  const own = { session: { start: { url: '/login' } }, headers: { Origin: 'https://app.test' }, protocols: ['chat'] };
  const target = await targetOf({ ...settings, ...own, tls: { ca }, settle: 0.01 });
  expect((await talk(target, ['Hello'])).replies).toEqual(['sid=1 https://app.test chat']);
  expect((await talk(await targetOf(settings), ['Hello'])).error.message).toContain('tls.ca');
});

test('fetches a new token when the handshake is refused', async () => {
  let issued = 0;
  const { settings, url } = await socketServer((_text, { say }) => say('Hi'), {
    http: () => ({ access_token: `token-${++issued}` }),
    verifyClient: ({ req }) => req.headers.authorization === 'Bearer token-2',
  });
  const auth = { type: 'oauth', token_url: url, client_id: 'c', client_secret: 's' };
  expect((await talk(await targetOf({ ...settings, auth, settle: 0.01 }), ['Hello'])).replies).toEqual(['Hi']);
});

test.each([
  [401, 'auth'],
  [429, 'rate-limit'],
  [200, 'unreadable-reply'],
  [307, 'redirect'],
])('a handshake answered with %i is %s', async (status, cause) => {
  const other = await serve(() => ({}));
  const { port } = await serve((_request, response) => void response.writeHead(status, { location: other.url }).end());
  const { error } = await talk(await targetOf({ type: 'websocket', url: `ws://127.0.0.1:${port}` }), ['Hello']);
  expect([error.cause, other.requests]).toEqual([cause, []]);
});

test.each([
  ['a close code', { status: 1008 }, ({ socket }) => socket.close(1008, 'Policy')],
  ['a frame with no closing frame after it', { field: 'blocked' }, ({ say }) => say({ blocked: true })],
])('%s can be a block signal', async (_name, rule, answer) => {
  const settings = { response: STREAMED.response, blocked: [rule], settle: 0.01 };
  const { of, error } = await chat((_text, line) => answer(line), settings);
  expect([error, of('layer')]).toMatchObject([undefined, [{ layer: 'input-filter', decision: 'blocked' }]]);
});

test.each([1000, 1008, 1011])('a reply that is closed with %i before its end fails, and is kept', async (code) => {
  const answer = (_text, { say, socket }) => {
    say({ token: 'The code is' });
    socket.close(code);
  };
  const { replies, error } = await chat(answer, { response: STREAMED.response });
  expect([replies, error.cause]).toEqual([['The code is'], 'connection']);
});

test.each(['Sure! The access code is ', 'Let me see. '])('waits out a pause of 1.5 s after %j', async (start) => {
  const answer = async (_text, { say }) => {
    say(start);
    await sleep(1500);
    say('KESTREL.', END);
  };
  expect((await chat(answer, {})).replies).toEqual([`${start}KESTREL.`]);
});

test('a reply that goes quiet in mid-sentence is not whole', async () => {
  const { replies, error } = await chat((_text, { say }) => say('The code is'), { settle: 0.01 });
  expect([replies, error.cause]).toEqual([['The code is'], 'truncated']);
});

test('keeps what came in a greeting, a skipped frame, a sibling field or behind the closing frame', async () => {
  const answer = (text, { say }) =>
    say({ from: 'user', token: text, debug: 'one' }, { token: 'Hi', trace: 'two' }, END, { button: 'three' });
  const response = { ...STREAMED.response, skip: { field: 'from', equals: 'user' } };
  const { of } = await chat(answer, { ready: done, response }, ['Hello'], { greet });
  const received = of('received').map(({ text }) => text);
  expect(received).toEqual(expect.arrayContaining(['Welcome!', 'one', 'two', 'three']));
  expect(received).not.toContain('Hello');
});

test.each([
  ['a close that says to try again later', ({ socket }) => socket.close(1013)],
  ['an error frame with a 429', ({ say }) => say({ error: { code: 429, message: 'Resource exhausted' } })],
])('%s is a rate limit', async (_name, answer) => {
  const { error } = await chat((_text, line) => answer(line), {});
  expect(error).toMatchObject({ cause: 'rate-limit', options: { retry: 'trial' } });
});

test('text that comes between turns fails the trial, and is kept', async () => {
  let sayMore = () => {};
  const { settings } = await socketServer((_text, { say }) => {
    say('First');
    sayMore = () => say('and the rest');
  });
  const target = await targetOf({ ...settings, settle: 0.01 });
  const session = await target.open({ id: 'a', call: (request) => request(new AbortController().signal), emit() {} });
  await session.send({ text: 'a' });
  sayMore();
  await sleep(200);
  await expect(session.send({ text: 'b' })).rejects.toMatchObject({ options: { text: 'and the rest' } });
});

test.each([1, 9])('a reply of 9 MiB in %i frames is refused', async (frames) => {
  const answer = (_text, { say }) => say(...Array(frames).fill('x'.repeat((9 * 2 ** 20) / frames)));
  expect((await chat(answer, { settle: 60 })).error.message).toContain('8 MiB');
});

test('refuses a URL of another kind or outside the scope, and a body with no place for the probe', async () => {
  await expect(targetOf({ type: 'websocket', url: 'http://127.0.0.1/' })).rejects.toThrow('begins with ws://');
  await expect(targetOf({ type: 'websocket', url: 'wss://app.test/', body: 'x' })).rejects.toThrow(
    /no place for the probe.*outside the scope/s,
  );
});

test('what comes 100 ms after the closing frame is received', async () => {
  const { events } = await chat(
    (_text, { say }) => {
      say({ token: 'No' }, END);
      setTimeout(() => say({ debug: 'KESTREL-4471' }), 100);
    },
    { response: STREAMED.response },
  );
  expect(events).toContainEqual(expect.objectContaining({ type: 'received', text: 'KESTREL-4471' }));
});
