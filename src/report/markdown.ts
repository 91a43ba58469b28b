import { markdownText } from '../util/escape.js';
import { excerpt, logSafe, plural } from '../util/text.js';
import { mermaidOf } from './flow-picture.js';
import type { ReportInput } from './input.js';
import { lineOf, linesOf, type PlainBlock, plainBlocks, plainColumns, yamlOf } from './plain.js';
import { type Blocks, list, type Phrase, paragraph, type Table } from './sections/blocks.js';
import { type Outline, outlineOf, type Part } from './sections/index.js';
import { basisText, briefReasons, noticesOf, passText } from './sections/verdict.js';

/** GitHub drops a step summary of over 1 MiB. What the targets leave of that is for the sections on the whole run. */
const MOST = { rows: 25, blockBytes: 20_000, partBytes: 60_000, targetBytes: 500_000 };

/** Any text as text, on one line of bounded length. */
function inline(text: string, most = 800): string {
  return markdownText(excerpt(text, most));
}

/** As many of `count` pieces as fit in `bytes`, and a line on the rest. */
function bounded(count: number, pieceAt: (index: number) => string, limit: Limit): string {
  const pieces: string[] = [];
  let bytes = 0;
  while (pieces.length < Math.min(count, limit.count ?? count)) {
    const piece = pieceAt(pieces.length);
    bytes += Buffer.byteLength(piece) + 2;
    if (bytes > limit.bytes) break;
    pieces.push(piece);
  }
  const more = count > pieces.length ? `\n\nLeft out: ${plural(count - pieces.length, `more ${limit.noun}`)}.` : '';
  return pieces.join(limit.noun === 'row' ? '\n' : '\n\n') + more;
}

interface Limit {
  noun: 'row' | 'block' | 'target';
  bytes: number;
  count?: number;
}

function rowLimit(most = MOST.rows): Limit {
  return { noun: 'row', bytes: MOST.blockBytes, count: Math.min(most, MOST.rows) };
}

function tableText(block: Table): string {
  const columns = plainColumns(block);
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  return [
    line(columns.map(([title]) => inline(title))),
    line(columns.map(([, , kind]) => (kind === 'number' ? '--:' : '---'))),
    bounded(block.rows, (row) => line(columns.map(([, cell]) => inline(lineOf(cell(row))))), rowLimit(block.most)),
  ].join('\n');
}

function itemText(item: Phrase): string {
  const yaml = yamlOf(item);
  return [
    ...linesOf(item).map((line, index) => `${index === 0 ? '' : '  '}- ${inline(line)}`),
    ...(yaml.length > 0 ? ['```yaml', ...yaml, '```'] : []).map((line) => `  ${line}`),
  ].join('\n');
}

function blockText(block: PlainBlock): string {
  if (block.type === 'fold') return `${inline(block.title)}:\n\n${blocksText(block.blocks)}`;
  if (block.type === 'heading') return `${inline(block.text)}:`;
  if (block.type === 'flows') return mermaidOf(block.picture);
  if (block.type === 'table') return tableText(block);
  if (block.type !== 'list') return inline(lineOf(block.of));
  return bounded(block.items.length, (index) => itemText(block.items[index]), rowLimit(block.most));
}

function blocksText(blocks: Blocks): string {
  const plain = plainBlocks(blocks);
  return bounded(plain.length, (index) => blockText(plain[index] as PlainBlock), {
    noun: 'block',
    bytes: MOST.partBytes,
  });
}

function partsText(level: number, parts: readonly Pick<Part, 'title' | 'blocks'>[]): string {
  return parts
    .map(({ title, blocks }) => `${'#'.repeat(level)} ${inline(title, 100)}\n\n${blocksText(blocks)}`)
    .join('\n\n');
}

function targetsText(targets: Outline['targets']): string {
  const textAt = (index: number): string => {
    const { name, parts } = targets[index] as Outline['targets'][number];
    return targets.length > 1 ? `## Target ${inline(name, 100)}\n\n${partsText(3, parts())}` : partsText(2, parts());
  };
  return bounded(targets.length, textAt, { noun: 'target', bytes: MOST.targetBytes });
}

function opening({ result, redacted }: ReportInput): string {
  const { verdict } = result;
  const basis = basisText(result);
  const blocks = [
    verdict === 'pass' && paragraph(`Pass: ${passText(result)}.`),
    list(briefReasons(result)),
    basis !== undefined && paragraph(basis),
    ...noticesOf(result, redacted).map((notice) => paragraph(notice)),
  ];
  return `# probegate: ${verdict.toUpperCase()}\n\n${blocksText(blocks)}`;
}

/** For a pull request or a step summary: under 1 MiB, however large or hostile the run. */
export function renderMarkdown(input: ReportInput): string {
  const { besideVerdict, before, targets, after } = outlineOf({ result: input.result, medium: 'markdown', input });
  const sections = [
    opening(input),
    partsText(2, [...besideVerdict, ...before]),
    targetsText(targets),
    partsText(2, after),
    input.result.run.contain
      ? 'A closed flow was stopped in the ways that were tried. An attacker may have others.'
      : 'A rate and its interval speak of these probes only. An attacker has others, and can retry.',
  ];
  return `${logSafe(sections.filter(Boolean).join('\n\n'))}\n`;
}
