import type { Located } from '../../../parse/yaml.js';
import type { Notes } from '../../notes.js';
import { findRow, type Header } from '../../syntax/columns.js';
import { readTable } from '../../syntax/csv.js';
import { isMessageName } from './variables.js';

const SPECIAL = /^__(?:expected|description|metadata|prefix|suffix|metric|threshold|config|providerOutput)/i;
const TYPED =
  /^((?:not-)?(?:i?contains(?:-[a-z]+)?|is-[a-z-]+|equals|regex|starts-with|similar|llm-rubric|grade|g-eval|model-graded-[a-z]+|javascript|fn|eval|python|ruby|file|webhook|factuality|moderation|classifier|guardrails|cost|latency|levenshtein|perplexity(?:-score)?|rouge-n|bleu|answer-relevance|context-[a-z]+|word-count))(?:\([\d.]+\))?(?::(.*))?$/s;

const bare = (name: string): string =>
  name
    .trim()
    .replace(/^"(.*)"$/, '$1')
    .trim();

/** A header with one of promptfoo's own columns, such as `__expected`. */
export function findMarkedHeader(text: string): Header | undefined {
  return findRow(text, (names) => names.length > 1 && names.some((name) => SPECIAL.test(bare(name))));
}

/** A header of variables alone. */
export function findPlainHeader(text: string): Header | undefined {
  return findRow(text, (names) => names.some((name) => isMessageName(bare(name))));
}

/** The rows as tests, in the shape that they have in YAML. */
export function parseTestTable(text: string, header: Header, file: string, notes: Notes): Located[] {
  const { names, rows } = readTable(text, header, file, notes);
  return rows.map(({ cells, line }) => {
    const filled = cells.flatMap((cell, index) => (cell.trim() === '' ? [] : { name: bare(names[index] ?? ''), cell }));
    const under = (column: RegExp): typeof filled => filled.filter(({ name }) => column.test(name));
    const value = {
      description: under(/^__description$/i)[0]?.cell,
      vars: Object.fromEntries(under(/^(?!__)/).map(({ name, cell }) => [name, cell])),
      threshold: under(/^__threshold$/i)[0]?.cell,
      assert: under(/^__expected/i).map(({ cell }) => assertionOf(cell.trim())),
      options: { prefix: under(/^__prefix$/i)[0]?.cell, suffix: under(/^__suffix$/i)[0]?.cell },
      metadata: Object.fromEntries(under(/^__metadata:/i).map(({ name, cell }) => [name.split(':')[1], cell.trim()])),
    };
    return { file, value, lineOf: () => line };
  });
}

/** A cell that names no type is the whole of the expected reply. */
function assertionOf(cell: string): { type: string; value?: string } {
  const [, type, value] = TYPED.exec(cell) ?? [];
  if (type === undefined) return { type: 'equals', value: cell };
  return { type: type === 'grade' ? 'llm-rubric' : type, value: value?.trim() };
}
