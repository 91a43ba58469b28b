import { styleText } from 'node:util';
import type { Result } from '../measure/result.js';
import { renderJson } from '../report/json.js';
import { renderText } from '../report/text.js';
import { logSafe } from '../util/text.js';
import { warn } from './output.js';

const COLOURS = { PASS: 'green', FAIL: 'red', INCONCLUSIVE: 'yellow' } as const;

/** Prints a result, and those of its warnings that were not `said` while it ran. */
export function printResult(result: Result, format: string, said: ReadonlySet<string> = new Set()): void {
  for (const warning of result.warnings) if (!said.has(warning)) warn(warning);
  if (format === 'json') {
    for (const piece of renderJson(result)) process.stdout.write(piece);
    return;
  }
  const text = logSafe(renderText(result));
  const paint = (word: string): string => styleText(['bold', COLOURS[word as keyof typeof COLOURS]], word);
  const hasColour = process.stdout.isTTY && process.stdout.hasColors();
  process.stdout.write(
    `${hasColour ? text.replace(/^(?:PASS|FAIL|INCONCLUSIVE)\b|(?<= {2})(?:FAIL|INCONCLUSIVE)\b/gm, paint) : text}\n`,
  );
}
