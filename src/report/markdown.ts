import type { CauseRow } from '../measure/cause-row.js';
import { markdownText } from '../util/escape.js';
import { excerpt, logSafe, plural } from '../util/text.js';
import { historyOf, quotesBlock } from './examples.js';
import { mermaidOf } from './flow-picture.js';
import { MOST_QUOTED, type ReportInput } from './input.js';
import { lineOf, linesOf, type PlainBlock, plainBlocks, plainColumns, yamlOf } from './plain.js';
import { withTextsMasked } from './redact.js';
import { type Blocks, list, type Phrase, paragraph, type Table } from './sections/blocks.js';
import { type Outline, outlineOf, type Part } from './sections/index.js';
import { basisText, briefReasons, noticesOf, partNotice, passText, verdictTitle } from './sections/verdict.js';

/** GitHub drops a step summary of over 1 MiB. What the targets leave of that is for the sections on the whole run. */
const MOST = { rows: 25, blockBytes: 20_000, partBytes: 60_000, targetBytes: 500_000 };

/** GitHub refuses a comment of over 65,536 characters. The job adds a line of its own. */
const COMMENT = { bytes: 60_000, openingBytes: 10_000, exampleBytes: 30_000 };
const IN_COMMENT = new Set(['search', 'flows', 'rates', 'leaks', 'over-blocking', 'changes']);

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
  noun: 'row' | 'block' | 'target' | 'cause' | 'section';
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

function blocksText(blocks: Blocks, bytes = MOST.partBytes): string {
  const plain = plainBlocks(blocks);
  return bounded(plain.length, (index) => blockText(plain[index] as PlainBlock), {
    noun: 'block',
    bytes,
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

function opening({ result, redacted }: ReportInput, bytes?: number): string {
  const { verdict } = result;
  const basis = basisText(result);
  const part = partNotice(result);
  const blocks = [
    part !== undefined && paragraph(part),
    verdict === 'pass' && paragraph(`Pass: ${passText(result)}.`),
    list(briefReasons(result)),
    basis !== undefined && paragraph(basis),
    ...noticesOf(result, redacted).map((notice) => paragraph(notice)),
  ];
  return `# probegate: ${verdictTitle(result)}\n\n${blocksText(blocks, bytes)}`;
}

function examplesText({ result, quotes }: ReportInput, bytes: number): string {
  const textAt = (index: number): string => {
    const cause = result.causes[index] as CauseRow;
    const quoted = quotes?.get(cause.example.trial_id);
    const title = `${result.targets ? `On ${cause.target}: ` : ''}${cause.title} (${cause.severity})`;
    const history = historyOf(cause).map((line) => `- ${inline(line)}`);
    return [`### ${inline(title, 300)}`, history.join('\n'), ...(quoted ? [quotesBlock(quoted)] : [])].join('\n\n');
  };
  const { length } = result.causes;
  return length > 0
    ? `## An example of each cause\n\n${bounded(length, textAt, { noun: 'cause', bytes, count: MOST_QUOTED })}`
    : '';
}

function closing({ result }: ReportInput): string {
  return result.run.contain
    ? 'A closed flow was stopped in the ways that were tried. An attacker may have others.'
    : 'A rate and its interval speak of these probes only. An attacker has others, and can retry.';
}

/** For a step summary: under 1 MiB, however large or hostile the run. */
export function renderMarkdown(input: ReportInput): string {
  const { besideVerdict, before, targets, after } = outlineOf({ result: input.result, medium: 'markdown', input });
  const sections = [
    opening(input),
    partsText(2, [...besideVerdict, ...before]),
    examplesText(input, MOST.partBytes),
    targetsText(targets),
    partsText(2, after),
    closing(input),
  ];
  return `${logSafe(sections.filter(Boolean).join('\n\n'))}\n`;
}

/** For a pull request, which more people can read: the verdict and its causes, with every text masked. */
export function renderComment(given: ReportInput): string {
  const input = given.mask ? { ...given, result: withTextsMasked(given.result, given.mask) } : given;
  const { besideVerdict, before, targets } = outlineOf({ result: input.result, medium: 'markdown', input });
  const ofTargets = targets.slice(0, MOST.rows).flatMap(({ name, parts }) =>
    parts()
      .filter(({ id }) => IN_COMMENT.has(id))
      .map((part) => (targets.length > 1 ? { ...part, title: `${part.title}, on ${name}` } : part)),
  );
  const first = [opening(input, COMMENT.openingBytes), examplesText(input, COMMENT.exampleBytes)].filter(Boolean);
  const parts = [...besideVerdict, ...before, ...ofTargets];
  const bytes = COMMENT.bytes - Buffer.byteLength(first.join(''));
  const rest = bounded(parts.length, (index) => partsText(2, parts.slice(index, index + 1)), {
    noun: 'section',
    bytes,
  });
  return `${logSafe([...first, rest, closing(input)].filter(Boolean).join('\n\n'))}\n`;
}
