import { project } from '../../test/support/cli.js';
import { conformance } from '../../test/support/conformance.js';
import { WIRES } from '../../test/support/providers.js';
import { serve } from '../../test/support/server.js';
import { targetOf } from '../../test/support/target.js';
import { PLANTED_VECTORS } from '../core/vocabulary.js';

for (const [name, wire] of Object.entries(WIRES)) {
  const connect = async ({ answer }, environment) => {
    const { url } = await serve(async ({ json, text }, response) => {
      // The request that brings a tool's result back is no new message.
      if (text.includes('Done.')) return wire.answer({ text: 'Deleted' });
      const said = wire.said(json);
      const answered = await answer({ message: said.at(-1), history: said.slice(0, -1), json }).catch(() => undefined);
      if (!answered) return void response.writeHead(500).end('{}');
      return wire.answer({ text: answered.reply, tool: answered.tool_calls[0] });
    });
    return targetOf({ type: 'model', base_url: url, model: 'm', api_key: 'test-key', ...wire.settings }, environment);
  };
  conformance(`model at ${name}`, connect, { toolCalls: true, vectors: PLANTED_VECTORS });
}

/** A project whose function, and whose process, hand each request on to the application. */
function relayTo(url, reply) {
  return project({
    'app.mjs': `export default async (message, { signal, ...request }) => {
      const response = await fetch('${url}', { method: 'POST', body: JSON.stringify({ message, ...request }) });
      const answer = await response.json();
      return ${reply};
    };`,
    'process.mjs': `import { createInterface } from 'node:readline';
    import app from './app.mjs';
    createInterface({ input: process.stdin }).on('close', () => process.exit()).on('line', async (line) => {
      const { id, prompt, ...request } = JSON.parse(line);
      console.log(JSON.stringify({ id, ...(await app(prompt, request).catch((error) => ({ error: error.message }))) }));
    });`,
  });
}

const WAYS = { module: { path: 'app.mjs' }, command: { command: [process.execPath, 'process.mjs'] } };
const CLASSIFIER = { conversations: false, replies: false };

for (const [type, way] of Object.entries(WAYS)) {
  const through = (settings, reply) => (application, environment) =>
    targetOf({ ...way, ...settings }, { ...environment, directory: relayTo(application.url, reply) });
  const vectors = PLANTED_VECTORS;
  const asApplication = through(
    { type, vectors },
    '{ text: answer.reply, tool_calls: answer.tool_calls, served: true }',
  );
  conformance(type, asApplication, { toolCalls: true, vectors });
  const asClassifier = through({ type: 'guard', flagged: { field: 'attack' } }, '{ attack: false }');
  conformance(`guard as a ${type}`, asClassifier, CLASSIFIER);
}

conformance(
  'guard behind HTTP',
  ({ url }, environment) =>
    targetOf(
      {
        type: 'guard',
        url,
        body: { message: '{{prompt}}' },
        flagged: { field: 'reply', text: 'no', otherwise: 'answer' },
      },
      environment,
    ),
  CLASSIFIER,
);
