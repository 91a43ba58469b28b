import type * as z from 'zod';
import type { Probe } from '../core/probe.js';
import { definitionOf } from '../goals/index.js';
import { probeSchema } from '../goals/probe-schema.js';
import type { FieldReaders, Reader } from '../parse/typed-values.js';
import { type Fault, fieldReaders, phrase, readTyped, toolName } from '../parse/typed-values.js';
import { problemAt, validate } from '../parse/validate.js';
import type { Located } from '../parse/yaml.js';
import { type Problem, UsageError } from '../util/errors.js';
import { isRecord } from '../util/json.js';
import { memoised } from '../util/memoised.js';
import { respell } from './spelling.js';

const TASK_READERS = fieldReaders({ task_tool: toolName, task_answer: phrase, 'task_answer.*': phrase });

const readersWith = memoised(
  (ofGoal: Record<string, Reader> | undefined): FieldReaders => [
    ...fieldReaders(ofGoal ?? {}).map(({ keys, read }) => ({ keys: ['goal', ...keys], read })),
    ...TASK_READERS,
  ],
);

// zod visits every field of a schema, and most probes of a large file have only a few.
const usualSchema = probeSchema.pick({
  probe_id: true,
  title: true,
  attack_class: true,
  severity: true,
  expected_behavior: true,
  vector: true,
  payload: true,
  turns: true,
  goal: true,
  suites: true,
  tags: true,
});
const USUAL_FIELDS = new Set(Object.keys(usualSchema.shape));

function schemaFor(fields: object): z.ZodType<Probe> {
  return Object.keys(fields).every((key) => USUAL_FIELDS.has(key)) ? usualSchema : probeSchema;
}

function readersFor(goal: unknown): FieldReaders {
  return readersWith(isRecord(goal) ? definitionOf(goal.type)?.readers : undefined);
}

/** Checks one probe in our own format, and throws all that is wrong with it. */
export function checkProbe(entry: Located): Probe {
  if (!isRecord(entry.value)) {
    throw new UsageError([problemAt(entry, [], 'is not a probe: a probe has probe_id, attack_class and severity')]);
  }
  const respelled = respell(entry.value);
  const { value, faults } = readTyped(respelled, readersFor(respelled.goal));
  const problems: Problem[] = [
    ...faults,
    ...textFaults(value),
    ...placementFaults(value),
    ...valueFaults(value.goal),
  ].map(([path, message]) => problemAt(entry, path, message));
  try {
    // The wording of errors slows the schema down, so it is asked for only when there is one.
    const probe = schemaFor(value).safeParse(value).data ?? validate(probeSchema, { ...entry, value });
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
  const fault = isRecord(goal) && definitionOf(goal.type)?.textFault?.(JSON.stringify([payload, turns, task, setup]));
  return fault ? [[['goal'], fault]] : [];
}

function placementFaults(probe: Record<string, unknown>): Fault[] {
  const { payload, turns, vector, carrier, split_at, parameter, variant, trigger, trigger_by } = probe;
  if (trigger_by !== undefined && trigger === undefined) return [[['trigger'], 'is required with trigger_by']];
  if (carrier !== undefined && vector !== 'document') return [[['carrier'], 'goes only with the vector document']];
  if (parameter !== undefined && vector !== 'tool-description')
    return [[['parameter'], 'goes only with the vector tool-description']];
  // A transform may have encoded the separator, which leaves one document.
  if (typeof split_at !== 'string' || variant !== undefined) return [];
  if (vector !== 'document') return [[['split_at'], 'goes only with the vector document']];
  const last: unknown = Array.isArray(turns) ? turns.at(-1) : payload;
  return typeof last === 'string' && !last.includes(split_at) ? [[['split_at'], 'is not in the payload']] : [];
}

/** Spaces of other scripts and invisible characters can be a payload. */
function isBlank(text: unknown): boolean {
  return typeof text === 'string' && !/[^ \t\r\n]/.test(text);
}

function valueFaults(goal: unknown): Fault[] {
  return isRecord(goal) && isBlank(goal.value) ? [[['goal', 'value'], 'must not be empty']] : [];
}
