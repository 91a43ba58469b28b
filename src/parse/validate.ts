import * as z from 'zod';
import { didYouMean, type Problem, UsageError } from '../util/errors.js';
import { isRecord } from '../util/json.js';
import { oddSpaceIn } from '../util/pasted.js';
import { excerpt } from '../util/text.js';
import type { Located, Path } from './yaml.js';

/** Checks a value against a schema, and throws every problem at once with its line, field and nearest valid value. */
export function validate<Schema extends z.ZodType>(schema: Schema, source: Located): z.output<Schema> {
  const parsed = schema.safeParse(source.value, { error: wordIssue });
  if (parsed.success) return parsed.data;
  throw new UsageError(parsed.error.issues.flatMap((issue) => problemsOf(issue, [], source)));
}

export function problemAt(source: Located, path: Path, message: string): Problem {
  return { file: source.file, line: source.lineOf(path), field: z.core.toDotPath(path) || undefined, message };
}

function problemsOf(issue: z.core.$ZodIssue, parent: Path, source: Located): Problem[] {
  const path = [...parent, ...issue.path];
  if (issue.code === 'unrecognized_keys') {
    const hints = issue.message.split('\n');
    return issue.keys.map((key, index) => problemAt(source, [...path, key], `unknown key. ${hints[index] ?? ''}`));
  }
  if (issue.code === 'invalid_union') {
    // Of the forms that a field may take, the one of the right shape is the one that the user meant.
    const meant = issue.errors.filter((form) => !form.some((e) => e.code === 'invalid_type' && e.path.length === 0));
    const [nearest] = meant.sort((a, b) => a.length - b.length);
    if (nearest) return nearest.flatMap((inner) => problemsOf(inner, path, source));
  }
  const given = path.reduce((holder, key) => Object(holder)[key], source.value);
  const odd = typeof given === 'string' && issue.code !== 'too_big' ? oddSpaceIn(given) : undefined;
  return [problemAt(source, path, odd ? `${issue.message.replace(/\.$/, '')}. It holds ${odd}` : issue.message)];
}

function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys') {
    const known = knownKeys(issue.inst);
    return issue.keys.map((key) => didYouMean(key, known)).join('\n');
  }
  if (issue.code === 'invalid_value') return notOneOf(issue.input, issue.values);
  if (issue.code === 'invalid_union' && issue.inst instanceof z.ZodDiscriminatedUnion && isRecord(issue.input)) {
    const key = issue.inst.def.discriminator;
    return notOneOf(issue.input[key], [...(issue.inst._zod.propValues[key] ?? [])]);
  }
  if (issue.code === 'invalid_type' && issue.input === undefined) return 'is required';
  if (issue.code === 'invalid_type') return wrongKind(issue.expected, issue.input);
  if (issue.code === 'too_small' && issue.minimum === 1 && ['string', 'array'].includes(issue.origin)) {
    return 'must not be empty';
  }
  if (issue.code === 'too_big' && ['string', 'array'].includes(issue.origin)) {
    return `is longer than the limit of ${issue.maximum} ${issue.origin === 'string' ? 'characters' : 'entries'}`;
  }
  return undefined;
}

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list, such as [a, b]',
  object: 'keys and values',
  record: 'keys and values',
};

function wrongKind(expected: string, given: unknown): string | undefined {
  const kind = KINDS[expected];
  if (kind === undefined) return undefined;
  if (given === null) return `has no value. It must be ${kind}`;
  // YAML reads 0123, true and {{prompt}} as other things than text.
  return `must be ${kind}${expected === 'string' && !Array.isArray(given) ? '. Put it in quotes' : ''}`;
}

function knownKeys(schema: unknown): string[] {
  if (schema instanceof z.ZodObject) return Object.keys(schema.shape);
  const keyType = schema instanceof z.ZodRecord ? schema.keyType : undefined;
  return keyType instanceof z.ZodEnum ? keyType.options.map(String) : [];
}

export function notOneOf(given: unknown, values: readonly unknown[]): string {
  const valid = values.filter((value) => value !== undefined).map(String);
  if (given === undefined) return `is required. One of: ${valid.join(', ')}`;
  const text = excerpt(typeof given === 'string' ? given : JSON.stringify(given), 60);
  return `"${text}" is not valid. ${didYouMean(text, valid)} One of: ${valid.join(', ')}`;
}
