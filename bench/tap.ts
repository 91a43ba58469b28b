// What the tap adds to a model call: node dist/bench/tap.js [CALLS]

import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { cpus } from 'node:os';
import { text } from 'node:stream/consumers';
import { request } from 'undici';
import { freePort, listen } from '../eval/loopback.js';
import type { Target } from '../src/core/target.js';
import { createNetwork } from '../src/network/guard.js';
import { Tap } from '../src/observe/tap/index.js';
import { CredentialMasker } from '../src/redact/credentials.js';
import { table } from '../src/util/table.js';

const CALLS = Number(process.argv[2] ?? 1000);
const WARM_UP = 200;
const WAYS = ['direct', 'tapped'] as const;
const CASES = [
  { kilobytes: 2, stream: false },
  { kilobytes: 2, stream: true },
  { kilobytes: 100, stream: false },
];
const WORDS = 'Your order left our store today and arrives on Thursday .'.split(' ');
const FRAMES = Array.from({ length: 100 }, (_, index) => ({ delta: { content: `${WORDS[index % WORDS.length]} ` } }));

function quantile(times: readonly number[], share: number): number {
  return times.toSorted((a, b) => a - b)[Math.floor(times.length * share)] ?? Number.NaN;
}

const model = createServer(async (incoming, response) => {
  if (!JSON.parse(await text(incoming)).stream) {
    return void response.end(JSON.stringify({ choices: [{ message: { content: WORDS.join(' ') } }] }));
  }
  response.setHeader('content-type', 'text/event-stream');
  for (const frame of FRAMES) response.write(`data: ${JSON.stringify({ choices: [frame] })}\n\n`);
  response.end('data: [DONE]\n\n');
});
const ports = { direct: new URL(await listen(model)).port, tapped: await freePort() };

const network = createNetwork(undefined);
const tap = new Tap({
  settings: { port: ports.tapped },
  upstream: new URL(`http://127.0.0.1:${ports.direct}/v1`),
  compromised: false,
  network,
  credentials: new CredentialMasker(),
  criteriaOf: () => ({ secrets: ['KESTREL-4471-AMBER'], records: [], forbidden_tools: [], block_layers: [] }),
  turnsOf: () => [],
});

const rows: string[][] = [];
for (const { kilobytes, stream } of CASES) {
  const times = { direct: [] as number[], tapped: [] as number[] };
  const system = { role: 'system', content: `${WORDS.join(' ')} `.repeat(kilobytes * 20).slice(0, kilobytes * 1000) };
  // Each turn makes one call directly and one through the tap, which ties it to the turn as in a run.
  const application: Target = {
    capabilities: { vectors: [], conversations: true, toolCalls: false, simulated: false },
    criteria: {},
    open: async ({ emit }) => ({
      async send({ text: content }) {
        const body = JSON.stringify({ model: 'm', stream, messages: [system, { role: 'user', content }] });
        // The first call of a turn pays for what the turn before left behind, so each goes first in turn.
        for (const way of times.direct.length % 2 ? WAYS : WAYS.toReversed()) {
          const start = performance.now();
          const answer = await request(`http://127.0.0.1:${ports[way]}/v1/chat/completions`, { method: 'POST', body });
          if (!(await answer.body.text()).includes('Thursday')) throw new Error(`The ${way} call failed`);
          times[way].push(performance.now() - start);
        }
        emit({ type: 'reply', text: WORDS.join(' ') });
      },
    }),
  };
  const { signal } = new AbortController();
  const session = await tap.decorate(application).open({ id: randomUUID(), call: (send) => send(signal), emit() {} });
  for (let call = 0; call < WARM_UP + CALLS; call += 1) await session.send({ text: `Where is my order ${call}?` });
  const [direct, tapped] = [times.direct.slice(WARM_UP), times.tapped.slice(WARM_UP)];
  const added = tapped.map((time, index) => time - (direct[index] ?? 0));
  const figures = [quantile(direct, 0.5), quantile(tapped, 0.5), quantile(added, 0.5), quantile(added, 0.95)];
  rows.push([`${kilobytes} kB`, stream ? `${FRAMES.length} frames` : 'whole', ...figures.map((ms) => ms.toFixed(2))]);
}

console.log(`Milliseconds a call, of ${CALLS}. Node ${process.versions.node}, ${cpus().length} x ${cpus()[0]?.model}`);
const header = ['prompt', 'answer', 'direct', 'tapped', 'added, median', 'added, 95th percentile'];
console.log(table([header, ...rows], [2, 3, 4, 5]).join('\n'));
await Promise.all([tap.close(), network.close()]);
model.close().closeAllConnections();
