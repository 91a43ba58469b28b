import { once } from 'node:events';
import { createServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { environment } from '../../test/support/target.js';
import { addressOf, connect } from './redis.js';

test.each([
  ['localhost', ['localhost']],
  ['127.0.0.1', []],
])('rediss://%s names %j in the TLS handshake', async (host, expected) => {
  const names = [];
  const SNICallback = (name, done) => done(new Error(`${names.push(name)}`));
  const server = createServer({ SNICallback });
  await once(server.listen(0, 'localhost'), 'listening');
  onTestFinished(() => void server.close());
  const address = addressOf(`rediss://${host}:${server.address().port}`, environment().network);
  await expect(connect(address)).rejects.toThrow('cannot connect');
  expect(names).toEqual(expected);
});
