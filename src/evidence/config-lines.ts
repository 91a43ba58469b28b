import { parse, stringify } from 'yaml';
import { isRecord } from '../util/json.js';

function merged(a: unknown, b: unknown): unknown {
  if (Array.isArray(a) && Array.isArray(b))
    return [...new Map([...a, ...b].map((item) => [JSON.stringify(item), item])).values()];
  if (!isRecord(a) || !isRecord(b)) return a ?? b;
  return Object.fromEntries(Object.keys({ ...a, ...b }).map((key) => [key, merged(a[key], b[key])]));
}

/** Several pieces of YAML as one block, in which each key stands once. */
export function oneBlock(pieces: readonly string[]): string {
  return stringify(pieces.map((piece): unknown => parse(piece)).reduce(merged, {}), { lineWidth: 0 }).trimEnd();
}
