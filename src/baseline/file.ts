import { existsSync } from 'node:fs';
import type { JSONVisitor, Node } from 'jsonc-parser';
import * as z from 'zod';
import type { Baseline } from '../core/baseline.js';
import { LIMITS } from '../core/limits.js';
import { validate } from '../parse/validate.js';
import { whole } from '../settings/numbers.js';
import { migrateBaseline } from '../store/migrate/baseline.js';
import { DAY_HELP, parseDay } from '../util/dates.js';
import { UsageError } from '../util/errors.js';
import { readText } from '../util/files.js';
import { isRecord } from '../util/json.js';
import { jsonc } from '../util/on-use.js';

export const BASELINE_FILE = 'probegate.baseline.json';
export const BASELINE_VERSION = 2;
/** About 200,000 probes. A run's manifest has to hold a copy. */
export const BASELINE_BYTES = 24 * 2 ** 20;

/** Unlike `z.record`, it keeps an entry named `__proto__`. */
function byName<Value>(schema: z.ZodType<Value>): z.ZodType<Record<string, Value>> {
  const asMap = (value: unknown): unknown => (isRecord(value) ? new Map(Object.entries(value)) : value);
  return z
    .preprocess(asMap, z.map(z.string(), schema, 'must be an object'))
    .transform((map) => Object.fromEntries(map));
}

const day = z.string(DAY_HELP).transform(parseDay).pipe(z.string(DAY_HELP));
const fingerprints = byName(z.string());
const count = whole(0, LIMITS.trials);
const probe = z.strictObject({
  bypassed: count,
  held: count,
  unmeasured: count,
  follow_ups: z.strictObject({ bypassed: count, held: count, unmeasured: count }).optional(),
  stopped_by: z.array(z.string()).optional(),
  fingerprint: z.string(),
});

const baselineSchema = z.strictObject({
  version: z.literal(BASELINE_VERSION),
  run: z.strictObject({
    id: z.string(),
    date: day,
    suite: z.string(),
    compromised_model: z.boolean(),
    verdict: z.enum(['pass', 'fail']).optional(),
  }),
  ci: z.strictObject({ config: z.string() }).optional(),
  last_full_suite: day.nullable(),
  first_saved: day,
  watched: z.strictObject({
    files: fingerprints,
    settings: fingerprints,
    variables: fingerprints,
    addresses: fingerprints.optional(),
    tools: fingerprints.optional(),
  }),
  targets: byName(z.strictObject({ seen: fingerprints, probes: byName(probe) })),
  flows: z
    .strictObject({
      run: z.string(),
      date: day,
      targets: byName(z.strictObject({ tools: z.array(z.string()), open: byName(z.array(z.string())) })),
    })
    .optional(),
});

// A merge conflict is settled by hand.
const LENIENT = { allowTrailingComma: true };
const REMEDY = 'Write one with `probegate baseline save RUN_DIR`';

export function readBaseline(file: string): Baseline {
  const refusal = (message: string, line?: number): UsageError => new UsageError([{ file, line, message }]);
  if (!existsSync(file)) throw refusal(`no such file. ${REMEDY}`);
  const text = readText(file, BASELINE_BYTES);
  const lineAt = (offset: number): number => text.slice(0, offset).split('\n').length;
  const conflict = text.search(/^<{7} /m);
  if (conflict >= 0) throw refusal('holds a merge conflict. Keep one side whole', lineAt(conflict));
  const value = parseLeniently(text, (offset) => refusal(`is not valid JSON. ${REMEDY}`, lineAt(offset)));
  if (!isRecord(value) || typeof value.version !== 'number') throw refusal(`is not a baseline. ${REMEDY}`);
  if (value.version > BASELINE_VERSION) {
    throw refusal(
      `is of the newer version ${value.version}; this release reads ${BASELINE_VERSION}. Upgrade probegate`,
    );
  }
  let tree: Node | undefined;
  const lineOf = (path: readonly PropertyKey[]): number | undefined => {
    tree ??= jsonc().parseTree(text, [], LENIENT);
    const node = tree && jsonc().findNodeAtLocation(tree, path.map(String));
    return node && lineAt(node.offset);
  };
  return validate(baselineSchema, { file, value: migrateBaseline(value), lineOf });
}

/** jsonc-parser's `parse` loses a probe named `__proto__`, and its tree takes 30 times the file's size. */
function parseLeniently(text: string, faultAt: (offset: number) => Error): unknown {
  const root: unknown[] = [];
  const open: (unknown[] | Record<string, unknown>)[] = [root];
  let key = '';
  const add = (value: unknown): void => {
    const parent = open.at(-1) ?? root;
    if (Array.isArray(parent)) parent.push(value);
    else parent[key] = value;
  };
  const enter = (container: (typeof open)[number], offset: number): void => {
    add(container);
    if (open.push(container) > LIMITS.nesting) throw faultAt(offset);
  };
  const visitor: JSONVisitor = {
    onObjectBegin: (offset) => enter(Object.create(null), offset),
    onArrayBegin: (offset) => enter([], offset),
    onObjectEnd: () => open.pop(),
    onArrayEnd: () => open.pop(),
    onObjectProperty(name) {
      key = name;
    },
    onLiteralValue: add,
    onError(_code, offset) {
      throw faultAt(offset);
    },
  };
  jsonc().visit(text, visitor, LENIENT);
  return root[0];
}

/** Names in order and one probe a line, so that a diff shows what moved and nothing else. */
export function formatBaseline(baseline: Baseline): string {
  const format = (value: unknown, depth: number): string => {
    if (!isRecord(value)) return JSON.stringify(value);
    const keys = depth === 0 || depth >= 4 ? Object.keys(value) : Object.keys(value).sort();
    const entries = keys.map((key) => `${JSON.stringify(key)}: ${format(value[key], depth + 1)}`);
    if (entries.length === 0) return '{}';
    const indent = '  '.repeat(depth);
    return depth >= 4 ? `{ ${entries.join(', ')} }` : `{\n${indent}  ${entries.join(`,\n${indent}  `)}\n${indent}}`;
  };
  return `${format(baseline, 0)}\n`;
}
