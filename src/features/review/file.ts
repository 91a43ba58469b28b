import { extname } from 'node:path';
import { parse } from 'csv-parse/sync';
import { LIMITS } from '../../core/limits.js';
import { type Located, parseYaml } from '../../parse/yaml.js';
import { Notes } from '../../probes/notes.js';
import { parseJson } from '../../probes/syntax/json.js';
import { messageOf, type Problem, UsageError } from '../../util/errors.js';
import { readText } from '../../util/files.js';
import { isRecord } from '../../util/json.js';
import type { Decision } from './decisions.js';

// `review` goes first, so that a listing can show the judge's outcome beside an empty column for the person's.
const ANSWER_FIELDS = ['review', 'outcome', 'verdict'];
const TRIAL_FIELDS = ['trialid', 'trial', 'probeid', 'probe'];
const NEEDS = 'trial_id or probe_id, and outcome';
const MOST_TITLE_LINES = 50;

interface Row {
  value: unknown;
  line: number | undefined;
}

function fieldName(written: string): string {
  return written.toLowerCase().replace(/[^a-z]/g, '');
}

/** The decisions in a CSV, JSON, JSON Lines or YAML file. A row whose answer is empty is not yet decided. */
export function readDecisions(file: string): Decision[] {
  const decisions: Decision[] = [];
  const problems: Problem[] = [];
  for (const { value, line } of rowsOf(readText(file, LIMITS.probeFileBytes), file)) {
    const entries = Object.entries(isRecord(value) ? value : {});
    const fields = new Map(entries.map(([name, item]) => [fieldName(name), String(item ?? '').trim()]));
    const answer = fields.get(ANSWER_FIELDS.find((name) => fields.has(name)) ?? 'outcome');
    if (answer === '') continue;
    const [trial, probe] = [fields.get('trialid') || fields.get('trial'), fields.get('probeid') || fields.get('probe')];
    const repeat = fields.get('repeat')?.normalize('NFKC');
    const trials = trial || (probe && repeat ? `${probe}#${Number(repeat) || repeat}` : probe);
    const [target, note] = [fields.get('target') || undefined, fields.get('note')];
    if (answer && trials) decisions.push({ trials, target, answer, note, place: { file, line } });
    else problems.push({ file, line, message: `an entry needs ${NEEDS}` });
  }
  if (problems.length > 0) throw new UsageError(problems);
  if (decisions.length === 0) throw new UsageError([{ file, message: 'holds no verdict' }]);
  return decisions;
}

function rowsOf(text: string, file: string): Row[] {
  const extension = extname(file).toLowerCase();
  if (/^\.ya?ml$/.test(extension)) return parseYaml(text, file).flatMap(itemsOf);
  if (!/json/.test(extension)) return tableRows(text.replace(/\r\n?/g, '\n').split('\n'), file);
  const notes = new Notes();
  const documents = parseJson(text, file, notes);
  notes.throwErrors();
  return documents.flatMap(itemsOf);
}

function itemsOf({ value, lineOf }: Located): Row[] {
  if (value === null) return [];
  if (!Array.isArray(value)) return [{ value, line: lineOf([]) }];
  return value.map((item, index) => ({ value: item, line: lineOf([index]) }));
}

function tableRows(lines: readonly string[], file: string): Row[] {
  for (const [above, header] of lines.slice(0, MOST_TITLE_LINES).entries()) {
    const delimiter = [',', ';', '\t', '|'].find((sign) => {
      const names = header.split(sign).map(fieldName);
      return [ANSWER_FIELDS, TRIAL_FIELDS].every((fields) => names.some((name) => fields.includes(name)));
    });
    if (delimiter === undefined) continue;
    try {
      // Blank lines stand in for the title, so that the parser counts lines as the file does.
      return parse<Row, Record<string, string>>('\n'.repeat(above) + lines.slice(above).join('\n'), {
        delimiter,
        columns: true,
        trim: true,
        relax_quotes: true,
        relax_column_count_less: true,
        skip_empty_lines: true,
        skip_records_with_empty_values: true,
        on_record: (value, { lines: line }) =>
          Object.entries(value).every(([name, cell]) => name === cell) ? null : { value, line },
      });
    } catch (error) {
      throw new UsageError([{ file, message: messageOf(error) }]);
    }
  }
  throw new UsageError([{ file, message: `has no header with the columns ${NEEDS}` }]);
}
