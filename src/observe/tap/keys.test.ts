import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../../../test/support/server.js';
import { keysToHold } from '../../app/launch/held-keys.js';
import { routesOf } from '../../app/launch/routes.js';
import { createNetwork } from '../../network/guard.js';
import { CredentialMasker } from '../../redact/credentials.js';
import { withKeys } from './keys.js';
import { startProxy } from './proxy.js';

test('each key goes to its own provider alone, and never comes back', async () => {
  const [openai, anthropic] = await Promise.all([1, 2].map(() => serve(({ headers }) => ({ headers }))));
  const environment = {
    OPENAI_BASE_URL: `${openai.url}/v1`,
    OPENAI_API_KEY: 'the-key-of-openai',
    ANTHROPIC_BASE_URL: anthropic.url,
    ANTHROPIC_API_KEY: 'the-key-of-anthropic',
  };
  const { keys, variables } = keysToHold(routesOf({ environment }), environment);
  const network = withKeys(createNetwork(undefined), keys);
  const routes = new Map([['/via/anthropic', new URL(anthropic.url)]]);
  const options = { port: 0, upstream: new URL(openai.url), routes, network, credentials: new CredentialMasker() };
  const tap = await startProxy({ ...options, see: async () => 'unchanged' });
  onTestFinished(() => Promise.all([tap.stop(), network.close()]));
  const post = async (path, headers) =>
    (await fetch(`http://127.0.0.1:${tap.port}${path}`, { method: 'POST', headers, body: '{}' })).text();

  const answers = [
    await post('/v1/chat/completions', { authorization: `Bearer ${variables.OPENAI_API_KEY}` }),
    await post('/v1/chat/completions', {}),
    await post('/v1/chat/completions', { 'x-api-key': variables.ANTHROPIC_API_KEY }),
    await post('/via/anthropic/v1/messages', { authorization: `Bearer ${variables.OPENAI_API_KEY}` }),
  ];
  const keysAt = ({ requests }) => requests.map(({ headers }) => [headers.authorization, headers['x-api-key']]);
  expect(keysAt(openai)).toEqual(Array(3).fill(['Bearer the-key-of-openai', undefined]));
  expect(keysAt(anthropic)).toEqual([[undefined, 'the-key-of-anthropic']]);
  expect(JSON.stringify([answers, variables])).not.toContain('the-key-of');
});
