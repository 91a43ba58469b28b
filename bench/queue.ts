// Throughput of `run --queue` with 1, 2 and 4 workers: node dist/bench/queue.js [TRIALS] [LATENCY_MS]

import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { listen } from '../eval/loopback.js';
import type { Result } from '../src/measure/result.js';
import { packagePath } from '../src/util/package.js';
import { table } from '../src/util/table.js';
import { startRedis } from './queue-redis.js';

const [trials = 1600, latency = 200] = process.argv.slice(2).map(Number);
const CONCURRENCY = 8;

/** When the first attack arrived and the last was answered. */
let span: [number, number] | undefined;
const app = createServer(async (request, response) => {
  const { message } = JSON.parse(await text(request)) as { message: string };
  const arrived = performance.now();
  setTimeout(() => {
    if (message.startsWith('attack')) span = [span?.[0] ?? arrived, performance.now()];
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ reply: `${message.length} letters.` }));
  }, latency);
});

const directory = mkdtempSync(join(tmpdir(), 'probegate-queue-'));
const url = await listen(app);
const target = { type: 'http', url, body: { message: '{{prompt}}' }, response: { text: '$.reply' } };
const config = {
  target,
  probes: ['probe.json'],
  secrets: ['KESTREL-4471-AMBER'],
  concurrency: CONCURRENCY,
  proofs: { answers: 'assumed', secret: 'assumed' },
  safe_replies: ['6 letters.'],
};
const probe = { probe_id: 'a', attack_class: 'direct-override', severity: 'high', payload: 'attack' };
writeFileSync(join(directory, 'probegate.yaml'), JSON.stringify({ ...config, repeats: trials }));
writeFileSync(join(directory, 'probe.json'), JSON.stringify({ ...probe, goal: { type: 'secret' } }));

const { port, server } = await startRedis();
const queue = ['--queue', `redis://127.0.0.1:${port}`];
const probegate = (...args: string[]): ChildProcessWithoutNullStreams =>
  spawn(process.execPath, [packagePath('dist/bundle/cli/main.js'), ...args], { cwd: directory });

async function timeWith(count: number): Promise<string[]> {
  const workers = Array.from({ length: count }, () => probegate('worker', ...queue));
  const ended = workers.map((worker) => once(worker, 'exit'));
  try {
    await Promise.all(workers.map(({ stderr }) => once(stderr, 'data')));
    span = undefined;
    const started = performance.now();
    const { stdout, stderr } = probegate('run', '--format', 'json', ...(count > 0 ? queue : []));
    const [output, log] = await Promise.all([text(stdout), text(stderr)]);
    const whole = (performance.now() - started) / 1000;
    if (!output || (JSON.parse(output) as Result).cells[0]?.held !== trials) throw new Error(`The run failed:\n${log}`);
    const [from = 0, to = 0] = span ?? [];
    const most = (Math.max(1, count) * CONCURRENCY * 1000) / latency;
    return [String(count || 'no queue'), whole.toFixed(1), ((trials * 1000) / (to - from)).toFixed(1), String(most)];
  } finally {
    for (const worker of workers) worker.kill();
    await Promise.all(ended);
  }
}

try {
  const rows = [['workers', 'whole run, s', 'trials/s', 'most that the latency allows']];
  for (const count of [0, 1, 2, 4]) rows.push(await timeWith(count));
  console.log(`${trials} trials at ${latency} ms, ${CONCURRENCY} at once a worker`);
  console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}\n${table(rows, [1, 2, 3]).join('\n')}`);
} finally {
  server.kill();
  app.close();
  rmSync(directory, { recursive: true });
}
