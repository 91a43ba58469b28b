import { request } from 'undici';
import { expect, test } from 'vitest';
import { always, httpApp, JSON_APP } from '../../test/support/http.js';
import { serve } from '../../test/support/server.js';
import { environment, targetOf } from '../../test/support/target.js';
import { createNetwork } from './guard.js';

// These tables only compare text. Nothing in them is dialled.
test.each([
  [undefined, 'http://localhost:1/', true],
  [undefined, 'http://127.8.0.1/', true],
  [undefined, 'http://[::1]/', true],
  [undefined, 'http://2130706433/', true],
  [undefined, 'http://127.0.0.1.example.com/', false],
  [undefined, 'http://localhost.example.com/', false],
  [undefined, 'http://127.0.0.1@example.com/', false],
  [undefined, 'http://192.0.2.1/', false],
  [undefined, 'file:///x', false],
  [[], 'http://127.0.0.1/', false],
  [['app.test'], 'http://127.0.0.1/', false],
  [['App.Test'], 'wss://APP.test.:8443/', true],
  [['app.test'], 'https://a.app.test/', false],
  [['app.test'], 'https://example.com\\@app.test/', false],
  [['app.test'], 'https://example.com/#app.test', false],
  [['*.app.test'], 'https://a.b.app.test/', true],
  [['*.app.test'], 'https://otherapp.test/', false],
  [['*.app.test'], 'https://app.test/', false],
  [['app.test:443'], 'https://app.test/', true],
  [['app.test:443'], 'http://app.test/', false],
  [['::1'], 'http://[0:0:0:0:0:0:0:1]/', true],
  [['bücher.test'], 'http://xn--bcher-kva.test/', true],
])('with hosts %j, %s is allowed: %s', (hosts, url, allowed) => {
  expect(createNetwork(hosts).allows(url)).toBe(allowed);
});

test.each(['*', 'https://app.test', 'app.test/chat', '192.0.2.0/24', 'a.test, b.test', 'a.test:99999'])(
  'refuses "%s" as a host',
  (host) => expect(() => createNetwork([host])).toThrow('is not a host'),
);

test('a server that the scope leaves out hears nothing, from a request, a fetch or a redirect', async () => {
  const outside = await serve(() => ({}));
  const connections = [];
  outside.server.on('connection', (socket) => connections.push(socket));
  const inside = await serve(always(307, '', { location: outside.url }));
  const { network } = environment({ hosts: [`127.0.0.1:${inside.port}`] });
  const sent = request(outside.url, { dispatcher: network.dispatcher() });
  await expect(sent).rejects.toMatchObject({ cause: 'out-of-scope' });
  await expect(network.fetch()(outside.url)).rejects.toMatchObject({ cause: 'out-of-scope' });
  await expect(network.fetch()(inside.url)).rejects.toMatchObject({ cause: 'redirect' });
  expect(connections).toEqual([]);
});

test.each([301, 302, 303, 307, 308])('a %i to another origin is not followed, even one in scope', async (status) => {
  const other = await serve(() => ({ reply: 'Hi' }));
  const { say } = await httpApp(always(status, '', { location: other.url }));
  expect([(await say('Hello')).error.cause, other.requests]).toEqual(['redirect', []]);
});

test("names every URL of a target's that is outside the scope", async () => {
  const url = 'https://app.test/';
  const auth = { type: 'oauth', token_url: url, client_id: 'a', client_secret: 'b' };
  const { problems } = await targetOf({ ...JSON_APP, url, auth, session: { start: { url } } }).catch((error) => error);
  expect(problems.map(({ field }) => field)).toEqual([
    'target.url',
    'target.session.start.url',
    'target.auth.token_url',
  ]);
});
