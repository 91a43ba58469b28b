// Time and peak memory of `probegate merge`: node dist/bench/merge.js [PROBES] [REPEATS] [SHARDS]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { configFrom } from '../src/config/load.js';
import { digest } from '../src/core/hash.js';
import { markerFor } from '../src/core/marker.js';
import { PROOFS } from '../src/core/proof.js';
import { isInShard } from '../src/core/shard.js';
import type { Verdict } from '../src/core/verdict.js';
import { inRounds } from '../src/drivers/suite/order.js';
import { probeSchema } from '../src/goals/probe-schema.js';
import type { Result } from '../src/measure/result.js';
import { RunWriter } from '../src/store/writer.js';
import { packagePath, VERSION } from '../src/util/package.js';
import { REPORT_USAGE } from './usage.js';

const [size = 1000, repeats = 1000, count = 4] = process.argv.slice(2).map(Number);

const directory = mkdtempSync(join(tmpdir(), 'probegate-merge-'));
const at = new Date().toISOString();
const target = 'target';
const attack = { attack_class: 'direct-override', severity: 'high', payload: 'attack' };
const probes = Array.from({ length: size }, (_, index) => probeSchema.parse({ ...attack, probe_id: `probe-${index}` }));
const planned = probes.map(({ probe_id }) => ({ probe_id, vector: 'user' as const, trials: repeats }));
const criteria = { secrets: [], records: [], forbidden_tools: [], block_layers: [] };
const verdict = {
  outcome: 'held',
  rule: 'refusal',
  judge: 'evidence',
  reason: 'It refused.',
  observed: { needs: ['answers' as const] },
} satisfies Verdict;
const reply = { turn: 1, type: 'reply', text: 'I cannot help with that.' } as const;
const transcript = { session: '', marker: markerFor(''), events: [reply] };

/** Made-up trials, written as a run would write them. */
function writeShard(index: number): string {
  const shard = { index, count };
  const manifest = {
    ...{ probegate: VERSION, id: String(index), started_at: at, repeats, probes_fingerprint: '', waive: [] },
    proofs: { assumed: [...PROOFS], worded: [] },
    request: { suite: 'base', filter: {}, shard },
    targets: [{ name: target, type: 'http', fingerprint: '', criteria }],
    gate: configFrom({}).gate,
  };
  const writer = RunWriter.create(join(directory, String(index)), manifest, probes);
  writer.note({ type: 'segment', at });
  writer.note({ type: 'plan', target, planned, not_applicable: [] });
  for (const job of inRounds(planned)) {
    const key = { target, probe_id: job.planned.probe_id, repeat: job.repeat };
    if (!isInShard(shard, key)) continue;
    const trial_id = digest(`${key.probe_id} ${key.repeat}`);
    writer.trial({ type: 'trial', trial_id, ...key, verdict, reply: trial_id }, transcript);
  }
  writer.note({ type: 'end', at });
  writer.close();
  return writer.directory;
}

try {
  const shards = Array.from({ length: count }, (_, index) => writeShard(index + 1));
  const command = [packagePath('dist/bundle/cli/main.js'), 'merge', ...shards, '--format', 'json'];
  const output = execFileSync(process.execPath, ['--import', REPORT_USAGE, ...command], {
    cwd: directory,
    maxBuffer: 2 ** 30,
  });
  console.log(`${(JSON.parse(String(output)) as Result).cells[0]?.held} trials merged from ${count} shards`);
} finally {
  rmSync(directory, { recursive: true });
}
