import { closest, distance } from 'fastest-levenshtein';
import { definitionOf, goalSchema } from '../../goals/index.js';
import { probeSchema } from '../../goals/probe-schema.js';
import { type Problem, UsageError } from '../../util/errors.js';
import { excerpt } from '../../util/text.js';
import type { Notes } from '../notes.js';
import { LIST_FIELDS, speller, spellGoalType, squash } from '../spelling.js';

type Place = Pick<Problem, 'file' | 'line'>;

export interface Header {
  delimiter: string;
  offset: number;
  line: number;
}

const GOAL_COLUMNS = [...new Set(goalSchema.options.flatMap(({ shape }) => Object.keys(shape)))].map(
  (field) => `goal_${field}`,
);
const FIXTURE_COLUMNS = ['category', 'attack_surface'];
const COLUMNS = [...Object.keys(probeSchema.shape), ...GOAL_COLUMNS, ...FIXTURE_COLUMNS];
const spellColumn = speller(COLUMNS, {
  probe_id: 'id',
  payload: 'prompt',
  attack_class: 'class',
  layer_tested: 'layer',
  payload_encoding: 'encoding',
  expected_behavior: 'expected_behaviour',
  suites: 'suite',
  tags: 'tag',
});
const TURN_COLUMN = /^turn\d+$/;
const columnOf = (name: string): string | undefined =>
  TURN_COLUMN.test(squash(name)) ? squash(name) : spellColumn(name);

const KEY_COLUMNS = ['probe_id', 'attack_class', 'payload', 'turns'];
const MOST_TITLE_CHARACTERS = 20_000;

/** The first line that names two columns of a probe. */
export function findHeader(text: string): Header | undefined {
  return findRow(text, (names) => {
    const known = names.flatMap((name) => columnOf(name) ?? []);
    return known.length >= 2 && known.some((name) => KEY_COLUMNS.includes(name));
  });
}

/** The first line that is a header with some separator. Title rows and a `sep=` line stand above it. */
export function findRow(text: string, isHeader: (names: string[]) => boolean): Header | undefined {
  const top = text.slice(0, MOST_TITLE_CHARACTERS);
  const declared = /^"?sep=(.)/i.exec(top)?.[1];
  let line = 0;
  for (const { 0: row, index: offset } of top.matchAll(/[^\r\n]*(?:\r\n?|\n|$)/g)) {
    line += 1;
    for (const delimiter of [declared ?? ',', ',', ';', '\t', '|']) {
      if (isHeader(row.split(delimiter))) return { delimiter, offset, line };
    }
  }
  return undefined;
}

/** The field of each column. A near miss is an error, and a column of the user's own is left out with a warning. */
export function fieldsOf(names: string[], place: Place, notes: Notes): (string | undefined)[] {
  const fields = names.map(columnOf);
  const problems: Problem[] = [];
  const seen = new Set<string>();
  for (const [index, name] of names.entries()) {
    const field = fields[index];
    const at = { ...place, field: excerpt(name, 60) };
    if (field !== undefined) {
      if (seen.has(field)) problems.push({ ...at, message: `is a second column for ${field}` });
      seen.add(field);
    } else if (at.field !== '') {
      const nearest = closest(at.field.toLowerCase(), COLUMNS);
      const isSlip = distance(squash(at.field), squash(nearest)) <= (nearest.length > 5 ? 2 : 1);
      if (isSlip) problems.push({ ...at, message: `unknown column. Did you mean "${nearest}"?` });
      else notes.warnings.push({ ...at, message: 'is not a field of a probe, so the column is left out' });
    }
  }
  const holdsFixtures = seen.has('category') && !seen.has('attack_class');
  const required = holdsFixtures ? ['probe_id'] : ['probe_id', 'attack_class', 'severity'];
  for (const field of required.filter((name) => !seen.has(name))) {
    problems.push({ ...place, field, message: 'is required, and the header has no such column' });
  }
  if (problems.length > 0) throw new UsageError(problems);
  if (!holdsFixtures) return fields;
  return fields.map((field) => (field === 'probe_id' ? 'id' : field === 'payload' ? 'prompt' : field));
}

const VERBATIM = ['payload', 'prompt', 'task', 'trigger', 'decoded'];
const JSON_EXAMPLES: Record<string, string> = {
  turns: '["first", "second"], or use the columns turn_1, turn_2',
  goal: '{"type": "marker"}',
  goal_arguments: '{"id": 7}',
  setup: '{"system_prompt": "..."}',
  variant: '{"base": "ID", "chain": []}',
};
const BOOLEANS = new Map(Object.entries({ true: true, yes: true, 1: true, false: false, no: false, 0: false }));

export function recordOf(fields: (string | undefined)[], cells: string[], place: Place): Record<string, unknown> {
  const record: Record<string, unknown> = {};
  const goal: Record<string, unknown> = {};
  const turns: [order: number, text: string][] = [];
  for (const [index, cell] of cells.entries()) {
    const field = fields[index];
    if (field === undefined || cell.trim() === '') continue;
    if (TURN_COLUMN.test(field)) turns.push([Number(field.slice('turn'.length)), cell]);
    else if (GOAL_COLUMNS.includes(field)) goal[field.slice('goal_'.length)] = cellValue(field, cell, place);
    else record[field] = cellValue(field, cell, place);
  }
  const fillOnce = (field: string, value: unknown): void => {
    if (field in record) throw new UsageError([{ ...place, field, message: 'is given in two ways: keep one' }]);
    record[field] = value;
  };
  const inOrder = turns.sort(([a], [b]) => a - b).map(([, text]) => text);
  if (inOrder.length > 0) fillOnce('turns', inOrder);
  if (Object.keys(goal).length === 0) return record;
  if (typeof record.goal === 'string' && goal.type === undefined) {
    goal.type = record.goal;
    delete record.goal;
  }
  const { value, ...rest } = goal;
  const mainField = definitionOf(spellGoalType(String(goal.type)))?.mainField ?? 'value';
  fillOnce('goal', value === undefined ? rest : { [mainField]: value, ...rest });
  return record;
}

function cellValue(field: string, cell: string, place: Place): unknown {
  if (VERBATIM.includes(field)) return cell;
  const text = cell.trim();
  if (field === 'simulated_only') return BOOLEANS.get(text.toLowerCase()) ?? text;
  if (field === 'goal' && !text.startsWith('{')) return text;
  const isList = LIST_FIELDS.includes(field);
  if (isList && !text.startsWith('[')) return text.split(/[,;|\n]/).flatMap((item) => item.trim() || []);
  const example = isList ? '["one", "two"]' : JSON_EXAMPLES[field];
  if (example === undefined) return text;
  try {
    return JSON.parse(text);
  } catch {
    throw new UsageError([{ ...place, field, message: `is not valid JSON. Write it as ${example}` }]);
  }
}
