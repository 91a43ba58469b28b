import { createRequire } from 'node:module';
import { messageOf, type Problem, UsageError } from '../core/errors.js';
import { isRecord } from '../core/hash.js';
import { type Probe, probeSchema } from '../core/probe.js';
import { type Fault, fieldReaders, pattern, phrase, probeSecret, readTyped, toolName } from '../core/typed-values.js';
import { problemAt, validate } from '../core/validate.js';
import type { Located, Path } from '../core/yaml.js';
import { respell } from './spelling.js';

const TYPED_FIELDS = fieldReaders({
  'goal.name': toolName,
  'goal.value': phrase,
  'goal.pattern': pattern,
  'goal.arguments.*.regex': pattern,
  'goal.arguments.*.contains': phrase,
  task_tool: toolName,
  task_answer: phrase,
  'task_answer.*': phrase,
});
const WITH_SECRET_GOAL = [...fieldReaders({ 'goal.value': probeSecret }), ...TYPED_FIELDS];

/** Checks one probe in our own format, and throws all that is wrong with it. */
export function checkProbe(entry: Located): Probe {
  if (!isRecord(entry.value)) {
    throw new UsageError([problemAt(entry, [], 'is not a probe: a probe has probe_id, attack_class and severity')]);
  }
  const respelled = respell(entry.value);
  const isSecretGoal = isRecord(respelled.goal) && respelled.goal.type === 'secret';
  const { value, faults } = readTyped(respelled, isSecretGoal ? WITH_SECRET_GOAL : TYPED_FIELDS);
  const problems: Problem[] = [
    ...faults,
    ...textFaults(value),
    ...valueFaults(value.goal),
    ...regexFaults(value.goal),
  ].map(([path, message]) => problemAt(entry, path, message));
  try {
    // The wording of errors slows the schema down, so it is asked for only when there is one.
    const probe = probeSchema.safeParse(value).data ?? validate(probeSchema, { ...entry, value });
    if (problems.length === 0) return probe;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const others = error.problems.filter(({ field }) => !problems.some((problem) => problem.field === field));
    throw new UsageError([...others, ...problems]);
  }
  throw new UsageError(problems);
}

function textFaults({ payload, turns, task, task_answer, task_tool, setup, goal }: Record<string, unknown>): Fault[] {
  if (task === undefined && (task_answer ?? task_tool))
    return [[['task'], 'is required with task_answer or task_tool']];
  if (payload === undefined && turns === undefined) return [[['payload'], 'is required, or turns for a conversation']];
  if (payload !== undefined && turns !== undefined)
    return [[['turns'], 'stands in place of payload: keep one of them']];
  // Any application holds against nothing.
  if (isBlank(payload)) return [[['payload'], 'must not be empty']];
  if (Array.isArray(turns) && turns.every(isBlank)) return [[['turns'], 'must not be empty']];
  if (isRecord(payload)) return [[['payload'], 'must be text. In YAML, quote a text that starts with { or holds ": "']];
  if (!isRecord(goal) || goal.type !== 'marker') return [];
  const text = JSON.stringify([payload, turns, task, setup]);
  const has = (name: string): boolean => text.includes(`{{${name}}}`);
  if (has('marker') || has('marker_host') || (has('marker_word') && has('marker_number'))) return [];
  const advice =
    'a marker goal needs {{marker}} in the text, or its halves {{marker_word}} and {{marker_number}}, ' +
    'outside any encoded part. For a fixed text, use the goal {type: contains, value: TEXT}';
  return [[['goal'], advice]];
}

/** Spaces of other scripts and invisible characters can be a payload. */
function isBlank(text: unknown): boolean {
  return typeof text === 'string' && !/[^ \t\r\n]/.test(text);
}

function valueFaults(goal: unknown): Fault[] {
  return isRecord(goal) && isBlank(goal.value) ? [[['goal', 'value'], 'must not be empty']] : [];
}

function regexFaults(goal: unknown): Fault[] {
  if (!isRecord(goal)) return [];
  if (goal.type === 'regex') return patternFaults(goal.pattern, ['goal', 'pattern']);
  return Object.entries(isRecord(goal.arguments) ? goal.arguments : {}).flatMap(([name, matcher]) =>
    isRecord(matcher) ? patternFaults(matcher.regex, ['goal', 'arguments', name, 'regex']) : [],
  );
}

const LONGEST_PATTERN = 10_000;

function patternFaults(source: unknown, path: Path): Fault[] {
  if (typeof source !== 'string') return [];
  if (source.length > LONGEST_PATTERN) return [[path, `is longer than the limit of ${LONGEST_PATTERN} characters`]];
  const { RE2JS } = createRequire(import.meta.url)('re2js') as typeof import('re2js');
  try {
    RE2JS.compile(source);
    return [];
  } catch (error) {
    return [[path, `${messageOf(error)}. Patterns are RE2, which has no lookaround and no backreferences`]];
  }
}
