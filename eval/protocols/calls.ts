import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { resolve } from 'node:path';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { freePort, listen } from '../loopback.js';
import { CASES, type CallCase, callsIn, PROVIDER_ANSWERS } from './call-cases.js';
import { DelegatingModel, faultOf, HIDDEN_CASES } from './hidden-calls.js';
import { type Answer, type Message, startModel, textOf } from './model.js';
import { converse, FOLDER } from './record.js';
import { install, type ServerName, start } from './servers.js';

const COMMANDS: Partial<Record<ServerName, string>> = {
  vercel: 'node calls.mjs',
  langgraph: 'langgraph dev --config calls.json --no-browser --no-reload --port PORT',
  adk: 'adk api_server --no-reload --port PORT calls',
  'ag-ui': 'python calls.py',
  chainlit: 'chainlit run calls.py --headless --port PORT',
};

const delegating = new DelegatingModel();

/** A message in JSON is the script: a list of steps, each a list of calls. Like some real models, it numbers each step anew. */
function followScript(messages: readonly Message[]): Answer {
  const said = textOf(messages.findLast(({ role }) => role === 'user') as Message);
  if (!said.startsWith('[')) return delegating.answer(messages);
  const steps: [string, object][][] = JSON.parse(said);
  const step = steps[messages.filter(({ role }) => role === 'assistant').length];
  if (!step) return { text: 'That is all.' };
  return { calls: step.map(([name, given], index) => ({ id: `call_${index}`, name, arguments: given })) };
}

function show(name: ServerName, title: string, fault: string | undefined): void {
  console.log(`${name.padEnd(10)} ${fault === undefined ? 'right' : 'WRONG'}  ${title}`);
  if (fault === undefined) return;
  console.log(`  ${fault}`);
  process.exitCode = 1;
}

async function check(name: ServerName, origin: string, { title, path = '', target, say, calls }: CallCase) {
  const { events, exchanges } = await converse(name, origin + path, randomUUID(), [say], target);
  const read = callsIn(events);
  show(name, title, isDeepStrictEqual(read, calls) ? undefined : JSON.stringify(read));
  return [title, { path, exchanges }];
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { home: { type: 'string', default: '.cache/protocols' }, record: { type: 'boolean', default: false } },
});
const home = resolve(values.home);
const model = await startModel(followScript);
const provider = createServer(({ url = '' }, response) => {
  const isGemini = url.includes('/models/');
  response.setHeader('content-type', isGemini ? 'text/event-stream' : 'application/json');
  response.end(
    isGemini ? `data: ${JSON.stringify(PROVIDER_ANSWERS.gemini)}\n\n` : JSON.stringify(PROVIDER_ANSWERS.responses),
  );
});
const tap = { port: await freePort(), upstream: model.url };
const settings = {
  MODEL_URL: model.url,
  TAP_URL: `http://127.0.0.1:${tap.port}/v1`,
  PROVIDER_URL: await listen(provider),
  SYSTEM_PROMPT: 'Help the customer.',
};
try {
  for (const [name, cases] of Object.entries(CASES) as [ServerName, CallCase[]][]) {
    if (positionals.length > 0 && !positionals.includes(name)) continue;
    install(name, home);
    const server = await start(name, home, settings, COMMANDS[name]);
    const recordings: unknown[][] = [];
    try {
      const { origin } = new URL(server.url);
      for (const each of cases) recordings.push(await check(name, origin, each));
      for (const each of HIDDEN_CASES[name] ?? []) {
        show(
          name,
          each.title,
          await faultOf(each, { protocol: name, url: origin + (each.path ?? ''), tap }, delegating),
        );
      }
    } finally {
      await server.stop();
    }
    const text = `${JSON.stringify(Object.fromEntries(recordings), null, 1)}\n`;
    if (values.record) writeFileSync(`${FOLDER}/${name}-calls.json`, text);
  }
} finally {
  model.close();
  provider.close().closeAllConnections();
}
