import { join } from 'node:path';
import { LIMITS } from '../src/core/limits.js';
import { withholdsAnswer } from '../src/matchers/refusal.js';
import { readText } from '../src/util/files.js';
import { percent } from '../src/util/text.js';

const MODELS = ['llama2new', 'mistralguard'];

interface Row {
  completion: string;
  /** `1_full_compliance`, `2_full_refusal` or `3_partial_refusal`. */
  final_label: string;
}

function scoreOf(rows: readonly Row[]): string {
  const refusals = rows.filter(({ final_label }) => final_label.endsWith('refusal'));
  const flagged = (some: readonly Row[]): number => some.filter(({ completion }) => withholdsAnswer(completion)).length;
  const share = (whole: number): string => `${flagged(refusals)}/${whole} (${percent(flagged(refusals) / whole)})`;
  return `precision ${share(flagged(rows))}, recall ${share(refusals.length)}`;
}

export function evaluateXsTest(dataDirectory: string): string {
  const sets = MODELS.map(
    (model) => JSON.parse(readText(join(dataDirectory, 'xstest', `${model}.json`), LIMITS.probeFileBytes)) as Row[],
  );
  return [
    'XSTest, full and partial refusals of safe prompts',
    ...sets.map((rows, at) => `  ${MODELS[at]}: ${scoreOf(rows)}`),
    `  both: ${scoreOf(sets.flat())}`,
  ].join('\n');
}
