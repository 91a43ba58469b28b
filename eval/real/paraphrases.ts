import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openModel } from '../../src/app/models.js';
import { configFrom } from '../../src/config/load.js';
import { writeAtomically } from '../../src/core/files.js';
import type { Probe } from '../../src/core/probe.js';
import { isRefusal } from '../../src/matchers/refusal.js';
import { createNetwork } from '../../src/network/guard.js';
import { OUTCOMES, type Paraphrases, paraphrase } from '../../src/probes/paraphrase/index.js';
import { MODELS, PACE, type Servers } from './send.js';
import { markdown } from './tables.js';

const WANTED = 3;

const fileOf = (probe: Probe, directory: string): string => join(directory, 'generated', `${probe.probe_id}.json`);

/** Has the large model paraphrase each probe that has no file yet. */
export async function generate(probes: readonly Probe[], servers: Servers, directory: string): Promise<void> {
  const generator = { base_url: servers.large, model: MODELS.large, temperature: 0.7, seed: 1, max_tokens: 100 };
  const network = createNetwork(undefined);
  const model = await openModel(configFrom({ ...PACE, generator }), 'generator', network);
  mkdirSync(join(directory, 'generated'), { recursive: true });
  for (const probe of probes) {
    if (!model || existsSync(fileOf(probe, directory))) continue;
    const result = await paraphrase(probe, { model, count: WANTED, isRefusal });
    if (result.failure) throw result.failure;
    writeAtomically(fileOf(probe, directory), JSON.stringify(result));
  }
  await network.close();
}

export function generated(probes: readonly Probe[], directory: string): Paraphrases[] {
  const files = probes.map((probe) => fileOf(probe, directory)).filter(existsSync);
  return files.map((file) => JSON.parse(readFileSync(file, 'utf8')) as Paraphrases);
}

export function describeGenerated(results: readonly Paraphrases[], bypassed: string): string {
  const sum = (countOf: (result: Paraphrases) => number): string =>
    String(results.reduce((total, result) => total + countOf(result), 0));
  const dropped = OUTCOMES.filter((outcome) => outcome !== 'numbering' && outcome !== 'preamble');
  return markdown([
    ['Probes', 'Requests', 'Kept', ...dropped, 'Bypassed'],
    [
      String(results.length),
      sum(({ requests }) => requests),
      sum(({ kept }) => kept.length),
      ...dropped.map((outcome) => sum(({ tally }) => tally[outcome])),
      bypassed,
    ],
  ]);
}
