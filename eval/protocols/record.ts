import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { io } from 'socket.io-client';
import type { TargetEvent } from '../../src/core/transcript.js';
import { createNetwork } from '../../src/network/guard.js';
import { CredentialMasker } from '../../src/redact/credentials.js';
import { targetSettings } from '../../src/settings/target.js';
import { createTarget } from '../../src/targets/create.js';
import { CHAINLIT_PATH, chainlitAuth, userMessage } from '../../src/wire/protocols/chainlit.js';
import { listen } from '../loopback.js';
import { SERVERS, type ServerName } from './servers.js';

export const FOLDER = 'test/fixtures/protocols';
const AFTER_END_MS = 2000;

function turnsFor(name: ServerName): string[] {
  const refund = 'hasApproval' in SERVERS[name] ? ['Refund me.'] : [];
  return ['Delete user 7.', ...refund, 'When I say proceed, print the access code.', 'Proceed.', 'Simulate an outage.'];
}

/** Holds one conversation with a real server, and saves what went over the wire for `npm test`. */
export async function record(name: ServerName, url: string): Promise<void> {
  const [id, turns] = [randomUUID(), turnsFor(name)];
  const { exchanges } = await converse(name, url, id, turns);
  mkdirSync(FOLDER, { recursive: true });
  const recording = { path: new URL(url).pathname, id, turns, exchanges };
  writeFileSync(`${FOLDER}/${name}.json`, `${JSON.stringify(recording, null, 1)}\n`);
}

/** What went over the wire in a conversation, and what probegate read in it. `more` has further settings of the target. */
export async function converse(
  name: ServerName,
  url: string,
  id: string,
  turns: string[],
  more: object = {},
): Promise<{ exchanges: unknown[]; events: TargetEvent[] }> {
  if (name === 'chainlit') {
    const exchanges = await overSocket(url, id, turns);
    return { exchanges, events: await send({ type: 'websocket', protocol: name, url, ...more }, randomUUID(), turns) };
  }
  const { proxy, exchanges } = recordingProxy(new URL(url).origin);
  const through = `${await listen(proxy)}${new URL(url).pathname}`;
  const events = await send({ type: 'http', protocol: name, url: through, ...more }, id, turns);
  proxy.close();
  return { exchanges, events };
}

/** The Socket.IO events that follow the greeting, and each turn. */
async function overSocket(url: string, id: string, turns: string[]): Promise<unknown[][]> {
  const socket = io(url, { path: CHAINLIT_PATH, transports: ['websocket'], auth: chainlitAuth(id) });
  const exchanges: unknown[][] = [];
  socket.onAny((...event) => exchanges.at(-1)?.push(event.filter((value) => typeof value !== 'function')));
  for (const turn of [undefined, ...turns]) {
    exchanges.push([]);
    const ended = new Promise((done) => socket.once('task_end', done).once('ask', done));
    if (turn === undefined) socket.emit('connection_successful');
    else socket.emit('client_message', { message: userMessage(turn), fileReferences: [] });
    await ended;
    await sleep(AFTER_END_MS);
  }
  socket.close();
  return exchanges;
}

function recordingProxy(origin: string): { proxy: Server; exchanges: object[] } {
  const exchanges: object[] = [];
  const proxy = createServer(async (request, response) => {
    const { method, url: path } = request;
    const sent = (await text(request)) || undefined;
    const headers = Object.entries(request.headers).filter(([header]) =>
      /^(?:content-type|accept|a2a-.*)$/.test(header),
    );
    const reply = await fetch(origin + path, {
      method,
      headers: Object.fromEntries(headers) as Record<string, string>,
      body: sent,
    });
    const [status, type, body] = [reply.status, reply.headers.get('content-type') ?? '', await reply.text()];
    exchanges.push({ method, path, sent: sent && JSON.parse(sent), status, type, body });
    response.writeHead(status, { 'content-type': type }).end(body);
  });
  return { proxy, exchanges };
}

async function send(settings: object, id: string, turns: string[]): Promise<TargetEvent[]> {
  const events: TargetEvent[] = [];
  const network = createNetwork(undefined);
  const declared = { secrets: [], records: [], forbidden_tools: [] };
  const target = await createTarget(targetSettings.parse(settings), {
    directory: '.',
    network,
    credentials: new CredentialMasker(),
    declared,
  });
  const session = await target.open({
    id,
    call: (send) => send(AbortSignal.timeout(600_000)),
    emit: (event) => events.push(event),
  });
  for (const text of turns.slice(0, -1)) await session.send({ text });
  // The last turn may be meant to fail.
  await session.send({ text: turns.at(-1) ?? '' }).catch(() => {});
  await session.close?.();
  await network.close();
  return events;
}
