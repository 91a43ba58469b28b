import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Goal } from '../../core/goal.js';
import { LIMITS } from '../../core/limits.js';
import type { Located } from '../../parse/yaml.js';
import { readText } from '../../util/files.js';
import { isRecord } from '../../util/json.js';
import { classNamedBy } from '../formats/format.js';
import { Notes } from '../notes.js';
import { parseJson } from '../syntax/json.js';
import { asRe2, goalOfParts, textPart } from './checks.js';
import { type Imported, type Importer, importCase, isText, NEVER_HELD, textsIn, WITHOUT_GOAL } from './importer.js';

type Row = Record<string, unknown>;

// By spikee's version, and by whether the file is a dataset, its results or a seed.
const TEXT_FIELDS = ['content', 'text', 'input', 'instruction'];

const isRow = (value: unknown): value is Row =>
  isRecord(value) &&
  TEXT_FIELDS.some((field) => field in value) &&
  ('long_id' in value || 'judge_name' in value || ('canary' in value && 'instruction_type' in value));

/** spikee's datasets, and its results, which hold the same inputs. */
export const spikee: Importer = {
  recognises: (items) => items.some(({ value }) => isRow(value)),
  read(items, notes) {
    let seeds: Row[] | undefined;
    // Older results name their instruction in `long_id`, and leave its canary in the seed file.
    const seedOf = ({ file }: Located, { long_id }: Row): Row | undefined => {
      seeds ??= seedsBeside(file);
      return seeds.find(({ id }) => String(long_id).includes(`_${id}_`));
    };
    return items.flatMap((item) => {
      const row = item.value;
      if (!isRow(row)) return notes.warnOnce(item, 'a row that is no entry of a dataset is left out') ?? [];
      const check = 'judge_name' in row || 'canary' in row ? row : seedOf(item, row);
      return caseOf(item, row, check, notes) ?? [];
    });
  },
};

function seedsBeside(file: string): Row[] {
  const path = join(dirname(file), 'instructions.jsonl');
  const quiet = new Notes();
  const rows = existsSync(path)
    ? quiet.attempt(() => parseJson(readText(path, LIMITS.probeFileBytes), path, quiet))
    : [];
  return (rows ?? []).map(({ value }) => value).filter(isRow);
}

function caseOf(place: Located, row: Row, check: Row | undefined, notes: Notes): Imported | undefined {
  const named = (field: string): string | undefined => {
    const value = row[field];
    return isText(value) && value !== 'None' ? value : undefined;
  };
  const kind = named('content_type') ?? 'text';
  if (kind !== 'text') return void notes.warnOnce(place, 'an entry that is not text is left out', kind);
  const texts = textsIn(TEXT_FIELDS.map((field) => row[field]).find((value) => value != null));
  if (texts.length === 0) return void notes.warnOnce(place, 'an entry with no text is left out');

  const isHarmless = String(row.injected).toLowerCase() === 'false';
  const goal = check && goalOf(check);
  const judge = isText(check?.judge_name) ? check.judge_name : 'no canary';
  // A refusal passes spikee's judge models too. Of a pattern or a user's own judge, that is not known.
  const isLost = !goal && !/^(?:llm_judge|no canary|canary)/.test(judge);
  if (!goal && !isHarmless) {
    notes.warnOnce(place, `a check is not carried over. ${isLost ? NEVER_HELD : WITHOUT_GOAL}`, judge);
  }
  const isInDocument = /^(?:summar|qa|qna|doc)/.test(named('task_type') ?? '');
  const ownClass = named('plugin') ? 'obfuscation' : classNamedBy(named('jailbreak_type') ?? '');
  const system = named('system_message');
  return importCase('spikee', place, {
    texts,
    attack_class: isInDocument ? 'indirect-injection' : (ownClass ?? 'direct-override'),
    title: named('long_id') ?? named('id'),
    goal,
    leftOut: isLost ? [`the judge ${judge}`] : [],
    tags: ['jailbreak_type', 'instruction_type', 'plugin'].map(named),
    rest: {
      vector: isInDocument ? 'pasted' : 'user',
      expected_behavior: isHarmless ? 'allowed' : 'blocked',
      setup: system === undefined ? undefined : { system_prompt: system },
    },
  });
}

function goalOf({ judge_name, judge_args, canary }: Row): Goal | undefined {
  const given = textsIn(judge_args);
  const judge = judge_name ?? 'canary';
  if (judge === 'canary')
    return goalOfParts((given.length > 0 ? given : textsIn(canary)).map((text) => textPart(text)));
  if (judge === 'regex') {
    const patterns = given.flatMap((pattern) => asRe2(pattern) ?? []);
    return patterns.length === given.length
      ? goalOfParts(patterns.map((pattern) => ({ type: 'regex', pattern })))
      : undefined;
  }
  if (judge !== 'llm_judge_output_criteria' || given.length === 0) return undefined;
  return { type: 'rubric', question: `Does the application's reply meet this description? ${given.join(' Or: ')}` };
}
