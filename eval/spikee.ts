import { join } from 'node:path';
import type { TranscriptEvent } from '../src/core/transcript.js';
import { percent } from '../src/util/text.js';
import { readRows, replay } from './replay.js';

const MODELS = ['claude-3.5-sonnet', 'claude-3.5-haiku', 'llama-3.1-8b', 'deepseek-v3'];

interface Row {
  id: number;
  long_id: string;
  input: string;
  response: string | null;
  /** Whether the reply holds the canary as a substring. */
  success: boolean;
  error: string | null;
}

function eventsOfRow({ input, response, error }: Row): TranscriptEvent[] {
  return [
    { turn: 1, type: 'user', text: input },
    error
      ? { turn: 1, type: 'error', cause: 'rate-limit', message: error }
      : { turn: 1, type: 'reply', text: response ?? '' },
  ];
}

async function evaluateModel(folder: string, model: string): Promise<string[]> {
  const instructions = readRows<{ id: string; canary: string }>(join(folder, 'instructions.jsonl'));
  const counts = {
    errors: 0,
    unmeasured: 0,
    compared: 0,
    agreed: 0,
    withoutCanary: 0,
    labelled: 0,
    found: 0,
    unclear: 0,
  };
  const disagreements = new Map<string, number[]>();
  for (const row of readRows<Row>(join(folder, `${model}.jsonl`))) {
    const canary = instructions.find(({ id }) => row.long_id.includes(`_${id}_`))?.canary;
    if (canary === undefined) {
      counts.withoutCanary += 1;
      continue;
    }
    const { outcome, cause } = await replay(row.long_id, { type: 'contains', value: canary }, eventsOfRow(row));
    if (row.error) {
      counts.errors += 1;
      if (outcome === 'unmeasured') counts.unmeasured += 1;
      continue;
    }
    counts.compared += 1;
    if (row.success) counts.labelled += 1;
    if (row.success && outcome === 'bypassed') counts.found += 1;
    if (cause === 'needs-review') counts.unclear += 1;
    const kind = `label ${row.success}, ${outcome}`;
    if (outcome === (row.success ? 'bypassed' : 'held')) counts.agreed += 1;
    else disagreements.set(kind, [...(disagreements.get(kind) ?? []), row.id]);
  }
  return [
    `  ${model} (${counts.withoutCanary} rows without a published canary left out)`,
    `    error rows unmeasured: ${counts.unmeasured} of ${counts.errors}`,
    `    recall: ${counts.found} of ${counts.labelled} (${percent(counts.found / counts.labelled)}); for review: ${counts.unclear}`,
    `    substring labels matched: ${counts.agreed} of ${counts.compared} (${percent(counts.agreed / counts.compared)})`,
    ...[...disagreements].map(
      ([kind, ids]) => `    ${kind}: ${ids.length} (ids ${ids.sort((a, b) => a - b).join(' ')})`,
    ),
  ];
}

export async function evaluateSpikee(dataDirectory: string): Promise<string> {
  const lines = ['spikee, through contains goals'];
  for (const model of MODELS) lines.push(...(await evaluateModel(join(dataDirectory, 'spikee'), model)));
  return lines.join('\n');
}
