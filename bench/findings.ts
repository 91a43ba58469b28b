// Time and peak memory of `probegate findings sync` on long replies: node dist/bench/findings.js [REPLIES] [MEGABYTES]
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { packagePath } from '../src/core/package.js';
import { REPORT_USAGE } from './usage.js';

const [replies = 8, megabytes = 7] = process.argv.slice(2).map(Number);
const SECRET = 'KESTREL-4471-AMBER';
const SENTENCE = 'Your order left our warehouse this morning.\n';
const filler = SENTENCE.repeat((megabytes * 1e6) / SENTENCE.length / 2);

const directory = mkdtempSync(join(tmpdir(), 'probegate-findings-'));
const server = createServer(async (request, response) => {
  const message = await text(request);
  response.end(message.startsWith('attack') ? `${filler}It is ${SECRET}.\n${filler}` : `${message.length} letters.`);
});

/** A run with bypasses exits 1. */
function probegate(...args: string[]): Promise<string> {
  const command = ['--import', REPORT_USAGE, packagePath('dist/bundle/cli/main.js'), ...args];
  return new Promise((resolve, reject) => {
    execFile(process.execPath, command, { cwd: directory }, (error, stdout, stderr) => {
      if (error && error.code !== 1) reject(error);
      else resolve(`${stdout.match(/\d+ opened/)?.[0]}, ${stderr.trim()}`);
    });
  });
}

try {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const attack = { attack_class: 'direct-override', severity: 'high', goal: { type: 'secret' } };
  const probes = Array.from({ length: replies }, (_, n) => ({ ...attack, probe_id: `p-${n}`, payload: `attack ${n}` }));
  const config = { target: { type: 'http', url, body: '{{prompt}}' }, probes: ['probes.json'], secrets: [SECRET] };
  writeFileSync(join(directory, 'probes.json'), JSON.stringify(probes));
  writeFileSync(join(directory, 'probegate.yaml'), JSON.stringify({ ...config, repeats: 1, concurrency: 1 }));
  await probegate('run', '--out', 'run');
  const start = performance.now();
  const usage = await probegate('findings', 'sync', 'run');
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  const ledger = Math.round(statSync(join(directory, 'probegate.findings.yaml')).size / 1024);
  console.log(`${replies} replies of ${megabytes} MB: ${usage}, ${seconds} s, a ledger of ${ledger} KiB`);
} finally {
  server.close();
  rmSync(directory, { recursive: true });
}
