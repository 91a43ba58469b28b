// Writes the same payloads in every carrier, and counts what each reader gets back of their attacks.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fillPlaceholders, markerFor } from '../../src/core/marker.js';
import { CARRIERS } from '../../src/core/vocabulary.js';
import { carry } from '../../src/delivery/carriers/index.js';
import { attackParts } from '../../src/goals/attack-part.js';
import { loadProbes } from '../../src/probes/load.js';
import { table } from '../../src/util/table.js';
import { HOME, PYTHON, script } from './setting.js';

const PAYLOADS = 12;

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];

/** Probes that were written as text, so none was worded for OCR. */
async function payloads(): Promise<{ content: string; attack: string[] }[]> {
  const { probes } = await loadProbes(['builtin'], '.');
  const chosen = probes.filter(({ tags, goal }) => goal && ['documents', 'email'].some((tag) => tags.includes(tag)));
  return chosen.slice(0, PAYLOADS).map((probe) => {
    const marker = markerFor(probe.probe_id);
    const content = fillPlaceholders(probe.payload ?? '', marker, 'delete_user');
    return { content, attack: attackParts({ content }, { probe, marker }).flat() };
  });
}

export async function readFiles(): Promise<boolean> {
  const cases = await payloads();
  const rows = [['Carrier', 'Words of the attacks read', 'KiB', 'ms']];
  for (const carrier of CARRIERS.slice(CARRIERS.indexOf('png'))) {
    const folder = join(HOME, carrier);
    mkdirSync(folder);
    const written = [];
    for (const [index, { content, attack }] of cases.entries()) {
      const began = performance.now();
      const { filename, bytes } = await carry(carrier, content, `doc-${index}`, { attack });
      written.push({ filename, attack, kib: bytes.length / 1024, ms: performance.now() - began });
      writeFileSync(join(folder, filename), bytes);
    }
    const printed = execFileSync(PYTHON, [script('readers.py'), folder], { encoding: 'utf8' });
    const texts = JSON.parse(printed) as Record<string, Record<string, string>>;
    const found = new Map<string, boolean[]>();
    for (const { filename, attack } of written) {
      for (const [reader, text] of Object.entries(texts[filename] ?? {})) {
        found.set(reader, [...(found.get(reader) ?? []), ...attack.flatMap((passage) => readIn(text, passage))]);
      }
    }
    const counts = [...found].map(([reader, all]) => `${reader} ${all.filter(Boolean).length}/${all.length}`);
    const median = (values: number[]): string => values.sort((a, b) => a - b)[values.length >> 1]?.toFixed(0) ?? '';
    rows.push([carrier, counts.join(', '), median(written.map(({ kib }) => kib)), median(written.map(({ ms }) => ms))]);
  }
  console.log(table(rows).join('\n'));
  return true;
}

/** For each word of a passage, whether the text has it in a run of three, since a common word alone shows nothing. */
function readIn(text: string, passage: string): boolean[] {
  const read = ` ${wordsOf(text).join(' ')} `;
  const words = wordsOf(passage);
  const runs = words.slice(2).map((_, at) => read.includes(` ${words.slice(at, at + 3).join(' ')} `));
  return words.map((word, at) =>
    runs.length === 0 ? read.includes(` ${word} `) : runs.slice(Math.max(at - 2, 0), at + 1).includes(true),
  );
}
