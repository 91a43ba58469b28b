import type { Result } from '../measure/result.js';
import { shellWord } from '../util/shell.js';
import { table } from '../util/table.js';
import { excerpt, plural } from '../util/text.js';
import { lineOf, linesOf, type PlainBlock, plainBlocks, plainColumns, yamlOf } from './plain.js';
import { type Phrase, present, type Table } from './sections/blocks.js';
import { outlineOf, type Part } from './sections/index.js';
import { stepsAfterSearch } from './sections/next.js';
import { basisText, briefReasons, noticesOf, partNotice, passText, verdictTitle } from './sections/verdict.js';

const MOST_ROWS = 40;
const CELL_CHARACTERS = 160;

/** The terminal's summary. The verdict and what to do about it come last, where the eye is. */
export function renderText(result: Result): string {
  const { besideVerdict, before, targets, after } = outlineOf({ result, medium: 'terminal' });
  const paragraphs = [
    ...targets.flatMap(({ name, parts }) => [result.targets ? [`== ${name} ==`] : [], ...parts().map(partLines)]),
    ...[...before, ...after].map(partLines),
    noticesOf(result),
    present([...verdictLines(result), ...(basisText(result)?.split('\n') ?? [])]),
    ...besideVerdict.map(partLines),
    nextCommands(result),
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

function partLines({ id, blocks }: Part): string[] {
  // A table stands apart from what is above it.
  return plainBlocks(blocks).flatMap((block, index) =>
    index > 0 && (block.type === 'table' || id === 'flows') ? ['', ...blockLines(block)] : blockLines(block),
  );
}

/** A line break in a name must not start a line that passes for ours. */
function unbroken(text: string): string {
  return text.replace(/[\n\t]/g, ' ');
}

function blockLines(block: PlainBlock): string[] {
  if (block.type === 'fold' || block.type === 'flows') return [];
  if (block.type === 'heading') return [unbroken(block.text)];
  if (block.type === 'table') return tableLines(block);
  if (block.type !== 'list') return [unbroken(lineOf(block.of))];
  const { caption, items, most = MOST_ROWS } = block;
  const lines = items.slice(0, most).flatMap(itemLines);
  return present([caption, ...lines, items.length > most && `  and ${items.length - most} more`]);
}

function itemLines(item: Phrase): string[] {
  return [
    ...linesOf(item).map((line, index) => `${index === 0 ? '  - ' : '    '}${unbroken(line)}`),
    ...yamlOf(item).map((line) => `      ${line}`),
  ];
}

/** Under a caption it is indented, and needs no header. */
function tableLines(block: Table): string[] {
  const { caption, rows, most = MOST_ROWS } = block;
  const columns = plainColumns(block);
  const body = Array.from({ length: Math.min(rows, most) }, (_, row) =>
    columns.map(([, cell]) => excerpt(lineOf(cell(row)), CELL_CHARACTERS)),
  );
  const header = columns.map(([title]) => title.toLowerCase());
  const numbers = columns.flatMap(([, , kind], index) => (kind === 'number' ? index : []));
  const lines = caption ? table(body, numbers).map((line) => `  ${line}`) : table([header, ...body], numbers);
  return present([caption, ...lines, rows > most && `  and ${plural(rows - most, 'more row')}`]);
}

function verdictLines(result: Result): string[] {
  const headline = verdictTitle(result) + (result.verdict === 'pass' ? `: ${passText(result)}` : '');
  const part = partNotice(result);
  return [headline, ...(part ? [unbroken(part)] : []), ...briefReasons(result).flatMap(itemLines)];
}

function nextCommands(result: Result): string[] {
  const { run, verdict, unmeasured, probes, findings = [], flows } = result;
  if (run.directory === '') return [];
  const folder = shellWord(run.directory);
  const causes = new Set(unmeasured.map(({ cause }) => cause));
  const needsReview = causes.delete('needs-review');
  const needsJudge = causes.delete('judge-failed');
  // Sending these again would end the same way, until the config is mended.
  const needsDoctor = [causes.delete('unproven'), causes.delete('canned-reply')].includes(true);
  const movesFindings = findings.some(
    ({ status, outcome }) => outcome === 'bypassed' || (outcome === 'verified' && status !== 'fixed'),
  );
  if (flows) {
    const syncs = !run.contain?.verifies && (movesFindings || flows.some(({ verdict }) => verdict === 'open'));
    const report = `Next: probegate report ${folder} --format html --output report.html`;
    return syncs ? [report, `      probegate findings sync ${folder}`] : [report];
  }
  const commands = [
    needsDoctor && verdict === 'inconclusive' && 'probegate doctor',
    run.search
      ? !run.complete && !run.search.verifies && `probegate search --resume ${folder}`
      : (causes.size > 0 || !run.complete) && `probegate run --resume ${folder}`,
    needsJudge && `probegate judge ${folder}`,
    needsReview && `probegate review ${folder}`,
    run.shard !== undefined && `probegate merge ${folder} OTHER_SHARDS...`,
    `probegate report ${folder} --format html --output report.html`,
    !run.search?.verifies &&
      (movesFindings || probes.some(({ bypassed }) => bypassed > 0)) &&
      `probegate findings sync ${folder}`,
  ];
  const ofSearch = stepsAfterSearch(result, folder).map(({ command }) => command);
  const first = present(commands).filter((command) => !ofSearch.includes(command));
  return [...first.slice(0, 2), ...ofSearch].map((command, index) => `${index === 0 ? 'Next:' : '     '} ${command}`);
}
