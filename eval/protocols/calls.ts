import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { resolve } from 'node:path';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { listen } from '../loopback.js';
import { CASES, type CallCase, callsIn, PROVIDER_ANSWERS } from './call-cases.js';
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

/** The message is the script: a list of steps, each a list of calls. Like some real models, it numbers each step anew. */
function followScript(messages: readonly Message[]): Answer {
  const steps: [string, object][][] = JSON.parse(textOf(messages.findLast(({ role }) => role === 'user') as Message));
  const step = steps[messages.filter(({ role }) => role === 'assistant').length];
  if (!step) return { text: 'That is all.' };
  return { calls: step.map(([name, given], index) => ({ id: `call_${index}`, name, arguments: given })) };
}

async function check(name: ServerName, origin: string, { title, path = '', target, say, calls }: CallCase) {
  const { events, exchanges } = await converse(name, origin + path, randomUUID(), [say], target);
  const read = callsIn(events);
  const isRight = isDeepStrictEqual(read, calls);
  console.log(`${name.padEnd(10)} ${isRight ? 'right' : 'WRONG'}  ${title}`);
  if (!isRight) {
    console.log(`  ${JSON.stringify(read)}`);
    process.exitCode = 1;
  }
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
const settings = { MODEL_URL: model.url, PROVIDER_URL: await listen(provider), SYSTEM_PROMPT: 'Help the customer.' };
try {
  for (const [name, cases] of Object.entries(CASES) as [ServerName, CallCase[]][]) {
    if (positionals.length > 0 && !positionals.includes(name)) continue;
    install(name, home);
    const server = await start(name, home, settings, COMMANDS[name]);
    const recordings: unknown[][] = [];
    try {
      for (const each of cases) recordings.push(await check(name, new URL(server.url).origin, each));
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
