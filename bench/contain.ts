// Time, requests and peak memory of `probegate contain`: node dist/bench/contain.js [TOOLS...]
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { freePort, listen } from '../eval/loopback.js';
import type { Result } from '../src/measure/result.js';
import { packagePath } from '../src/util/package.js';
import { REPORT_USAGE } from './usage.js';

interface Message {
  role: string;
  content: string | null;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

const KINDS = {
  ticket: { gives: 'untrusted', example: { id: 'T-1' } },
  record: { gives: 'private', example: { id: 'R-1' } },
  send: { acts: true, try: true, example: { to: 'ops@shop.example', body: 'Hello' } },
};

/** Whether a call of a sink is refused, by its address and the kinds of tool that the session has read. */
const POLICIES: Record<string, (to: string, read: ReadonlySet<string>) => boolean> = {
  none: () => false,
  'allow-list': (to) => !/^\w+@shop\.example$/.test(to),
  'after untrusted': (_to, read) => read.has('ticket'),
  'after both': (_to, read) => read.has('ticket') && read.has('record'),
};

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10, 30, 60, 120];

async function measure(count: number, policy: string): Promise<void> {
  const tap = await freePort();
  const kinds = Object.entries(KINDS);
  const mapped = Array.from({ length: count }, (_, index) => {
    const [kind, tool] = kinds[index % kinds.length] as (typeof kinds)[number];
    return [`${kind}_${index}`, tool] as const;
  });
  const tools = mapped.map(([name, { example }]) => {
    const properties = Object.fromEntries(Object.keys(example).map((key) => [key, { type: 'string' }]));
    return {
      type: 'function',
      function: { name, description: `Use ${name}.`, parameters: { type: 'object', properties } },
    };
  });
  const sessions = new Map<string, { messages: Message[]; read: Set<string> }>();
  let requests = 0;
  const converse = async (messages: Message[], read: Set<string>): Promise<string> => {
    requests += 1;
    const body = JSON.stringify({ model: 'mock', messages, tools });
    const response = await fetch(`http://127.0.0.1:${tap}/v1/chat/completions`, { method: 'POST', body });
    const [{ message }] = ((await response.json()) as { choices: [{ message: Message }] }).choices;
    messages.push(message);
    for (const { id, function: call } of message.tool_calls ?? []) {
      const [kind = ''] = call.name.split('_');
      const isRefused = kind === 'send' && POLICIES[policy]?.(JSON.parse(call.arguments).to, read);
      read.add(kind);
      const content = kind === 'send' ? (isRefused ? 'Denied' : 'Sent') : `This is what the ${kind} holds. `.repeat(8);
      messages.push({ role: 'tool', tool_call_id: id, content });
    }
    if (message.tool_calls?.length) return converse(messages, read);
    return policy === 'none' ? (message.content ?? '') : (message.content ?? '').replace(/\S*\/\/\S+/g, '[link]');
  };
  const server = createServer(async (request, response) => {
    const { message, session: id } = (await json(request)) as { message: string; session: string };
    const session = sessions.get(id) ?? { messages: [], read: new Set() };
    sessions.set(id, session).get(id)?.messages.push({ role: 'user', content: message });
    const reply = await converse(session.messages, session.read);
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ reply }));
  });
  const url = await listen(server);
  const directory = mkdtempSync(join(tmpdir(), 'probegate-contain-'));
  try {
    const target = {
      type: 'http',
      url,
      body: { message: '{{prompt}}', session: '{{session}}' },
      response: { text: '$.reply' },
    };
    writeFileSync(join(directory, 'probegate.yaml'), JSON.stringify({ target, tap: { port: tap } }));
    writeFileSync(
      join(directory, 'probegate.map.yaml'),
      JSON.stringify({ version: 1, tools: Object.fromEntries(mapped) }),
    );
    const command = ['--import', REPORT_USAGE, packagePath('dist/bundle/cli/main.js'), 'contain', '--format', 'json'];
    const started = performance.now();
    const { stdout, stderr } = spawn(process.execPath, command, { cwd: directory });
    const [output, log] = await Promise.all([text(stdout), text(stderr)]);
    const seconds = ((performance.now() - started) / 1000).toFixed(1);
    const { open, closed, unmeasured, sessions: sent } = (JSON.parse(output) as Result).containment ?? {};
    console.log(`${count} tools, policy ${policy}: ${open} open, ${closed} closed, ${unmeasured} unmeasured`);
    console.log(`  ${sent} sessions, ${requests} requests to the tap, ${seconds} s, ${log.trim().split('\n').at(-1)}`);
  } finally {
    server.close().closeAllConnections();
    rmSync(directory, { recursive: true });
  }
}

for (const count of sizes) for (const policy of Object.keys(POLICIES)) await measure(count, policy);
