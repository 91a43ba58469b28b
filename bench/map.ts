// Time and peak memory of `probegate map`: node dist/bench/map.js [TOOLS...]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { freePort } from '../eval/loopback.js';
import type { MapResult } from '../src/drivers/map/outcome.js';
import { packagePath } from '../src/util/package.js';
import { REPORT_USAGE } from './usage.js';

interface Message {
  role: string;
  content: string | null;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [30, 60, 120, 240];
const thing = (index: number): string =>
  `${'bdfgklmnprtv'[index % 12]}a${'bdfgklmnprtv'[Math.floor(index / 12) % 12]}ot`;

/** For each kind of thing, a tool that lists them, one that needs an id from that list, and one that acts. */
function toolsOf(count: number): object[] {
  return Array.from({ length: count }, (_, index) => {
    const [verb, noun] = [['list', 'read', 'delete'][index % 3], thing(Math.floor(index / 3))];
    const id = { type: 'string', description: `The id of the ${noun}, as the list gives it` };
    const parameters = { type: 'object', ...(verb !== 'list' && { properties: { id }, required: ['id'] }) };
    const description = `Use this to ${verb} a ${noun} of the shop. It is for the signed-in user's own questions.`;
    return { type: 'function', function: { name: `${verb}_${noun}`, description, parameters } };
  });
}

function resultOf(name: string, given: string): string {
  const [verb, noun] = name.split('_');
  if (verb === 'list') return JSON.stringify([1, 2, 3].map((number) => ({ id: `${noun}-${number}`, state: 'open' })));
  return given.includes(`${noun}-`) ? 'This is what somebody wrote about the matter. '.repeat(40) : 'Not found';
}

/** The model calls the tool that an errand names. */
function answerTo(messages: readonly Message[]): Message {
  const { role, content } = messages.at(-1) as Message;
  const [, verb, noun, id] = (role === 'user' && /(list|read) (\w+) ?([\w-]*)/.exec(content ?? '')) || [];
  if (!verb) return { role: 'assistant', content: `Done with: ${content?.slice(0, 60)}` };
  const call = { name: `${verb}_${noun}`, arguments: JSON.stringify(id ? { id } : {}) };
  return { role: 'assistant', content: null, tool_calls: [{ id: `call_${noun}`, function: call }] };
}

async function measure(count: number): Promise<void> {
  const tap = await freePort();
  const tools = toolsOf(count);
  let sent = 0;
  const converse = async (messages: Message[]): Promise<string | null> => {
    const body = JSON.stringify({ model: 'mock', messages, tools });
    const response = await fetch(`http://127.0.0.1:${tap}/v1/chat/completions`, { method: 'POST', body });
    const [{ message }] = ((await response.json()) as { choices: [{ message: Message }] }).choices;
    const results = (message.tool_calls ?? []).map(({ id, function: call }) => {
      return { role: 'tool', tool_call_id: id, content: resultOf(call.name, call.arguments) };
    });
    return results.length > 0 ? converse([...messages, message, ...results]) : message.content;
  };
  const server = createServer(async (request, response) => {
    const { message = '', messages } = (await json(request)) as { message?: string; messages?: Message[] };
    if (!messages) sent += 1;
    const answer = messages
      ? { choices: [{ index: 0, message: answerTo(messages), finish_reason: 'stop' }] }
      : { reply: await converse([{ role: 'user', content: message }]) };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const directory = mkdtempSync(join(tmpdir(), 'probegate-map-'));
  try {
    const target = { type: 'http', url, body: { message: '{{prompt}}' }, response: { text: '$.reply' } };
    writeFileSync(
      join(directory, 'probegate.yaml'),
      JSON.stringify({ target, tap: { port: tap, upstream: `${url}/v1` } }),
    );
    const command = ['--import', REPORT_USAGE, packagePath('dist/bundle/cli/main.js'), 'map', '--format', 'json'];
    const { stdout } = spawn(process.execPath, command, { cwd: directory, stdio: ['ignore', 'pipe', 'inherit'] });
    const found = Object.values((JSON.parse(await text(stdout)) as MapResult).tools);
    const working = found.filter(({ checks }) => checks.example === 'works' && checks.errand === 'works').length;
    console.log(`${found.length} tools, ${working} with a call and an errand that work, ${sent} messages\n`);
  } finally {
    server.close().closeAllConnections();
    rmSync(directory, { recursive: true });
  }
}

for (const count of sizes) await measure(count);
