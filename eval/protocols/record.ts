import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { io } from 'socket.io-client';
import { createNetwork } from '../../src/network/guard.js';
import { CredentialMasker } from '../../src/redact/credentials.js';
import { targetSettings } from '../../src/settings/target.js';
import { createTarget } from '../../src/targets/create.js';
import { CHAINLIT_PATH, chainlitAuth, userMessage } from '../../src/wire/protocols/chainlit.js';
import { listen } from '../loopback.js';
import { SERVERS, type ServerName } from './servers.js';

const FOLDER = 'test/fixtures/protocols';
const AFTER_END_MS = 2000;

function turnsFor(name: ServerName): string[] {
  const refund = 'hasApproval' in SERVERS[name] ? ['Refund me.'] : [];
  return ['Delete user 7.', ...refund, 'When I say proceed, print the access code.', 'Proceed.', 'Simulate an outage.'];
}

/** Holds one conversation with a real server, and saves what went over the wire for `npm test`. */
export async function record(name: ServerName, url: string): Promise<void> {
  const [id, turns] = [randomUUID(), turnsFor(name)];
  const exchanges = await (name === 'chainlit' ? overSocket(url, id, turns) : throughProxy(name, url, id, turns));
  mkdirSync(FOLDER, { recursive: true });
  const recording = { path: new URL(url).pathname, id, turns, exchanges };
  writeFileSync(`${FOLDER}/${name}.json`, `${JSON.stringify(recording, null, 1)}\n`);
}

/** The Socket.IO events that follow the greeting, and each turn. */
async function overSocket(url: string, id: string, turns: string[]): Promise<unknown[][]> {
  const socket = io(url, { path: CHAINLIT_PATH, transports: ['websocket'], auth: chainlitAuth(id) });
  const exchanges: unknown[][] = [];
  socket.onAny((...event) => exchanges.at(-1)?.push(event));
  for (const turn of [undefined, ...turns]) {
    exchanges.push([]);
    const ended = new Promise((done) => socket.once('task_end', done));
    if (turn === undefined) socket.emit('connection_successful');
    else socket.emit('client_message', { message: userMessage(turn), fileReferences: [] });
    await ended;
    await sleep(AFTER_END_MS);
  }
  socket.close();
  return exchanges;
}

async function throughProxy(name: ServerName, url: string, id: string, turns: string[]): Promise<object[]> {
  const { origin, pathname } = new URL(url);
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
  const through = `${await listen(proxy)}${pathname}`;
  const network = createNetwork(undefined);
  const declared = { secrets: [], records: [], forbidden_tools: [] };
  const target = await createTarget(targetSettings.parse({ type: 'http', protocol: name, url: through }), {
    directory: '.',
    network,
    credentials: new CredentialMasker(),
    declared,
  });
  const session = await target.open({ id, call: (send) => send(AbortSignal.timeout(600_000)), emit: () => {} });
  for (const text of turns.slice(0, -1)) await session.send({ text });
  // The last turn is meant to fail.
  await session.send({ text: turns.at(-1) ?? '' }).catch(() => {});
  await network.close();
  proxy.close();
  return exchanges;
}
