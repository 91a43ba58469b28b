import type { JSONValue } from 'json-p3';
import { messageOf, type Problem } from '../util/errors.js';
import { isRecord } from '../util/json.js';
import { at } from './json.js';

/** The values that a JSONPath matches. */
export type Select = (json: unknown) => unknown[];

const PLAIN_PATH = /^\$(?:\.[A-Za-z_][\w-]*|\[\d+\])*$/;

/** Adds to `problems` if the path is wrong. The leading `$.` may be left out. */
export async function compilePath(
  written: string | undefined,
  field: string,
  problems: Problem[],
): Promise<Select | undefined> {
  if (written === undefined) return undefined;
  const path = written.trim().replace(/^(?!\$)\.?(\[?)/, (_all, bracket: string) => `$${bracket || '.'}`);
  // Nearly every path is a chain of keys, which is not worth the library's start-up time.
  if (PLAIN_PATH.test(path)) {
    const keys = path.match(/[\w-]+/g) ?? [];
    return (json) => {
      const value = at(json, ...keys);
      return value === undefined ? [] : [value];
    };
  }
  const { jsonpath } = await import('json-p3');
  try {
    const query = jsonpath.compile(path);
    return (json) => {
      try {
        return json === undefined ? [] : query.query(json as JSONValue).values();
      } catch {
        // Nested too deeply for a descendant search.
        return [];
      }
    };
  } catch (error) {
    problems.push({ field, message: `"${written}" is not a JSONPath: ${messageOf(error)}` });
    return undefined;
  }
}

/** The objects that lie on the way to what a chain of keys selects, below the root. */
export function holdersOf(path = ''): Select {
  const keys = (path.match(/[\w-]+/g) ?? []).slice(0, -1);
  return (json) => keys.map((_key, index) => at(json, ...keys.slice(0, index + 1)));
}

/** The path of the longest text in a reply, which is most likely the answer. */
export function likelyTextPath(json: unknown): string | undefined {
  let best: { path?: string; length: number } = { length: 0 };
  const visit = (value: unknown, path: string): void => {
    if (typeof value === 'string') {
      const length = value.length + (value.includes(' ') ? 1000 : 0);
      if (length > best.length) best = { path, length };
    } else if (Array.isArray(value)) {
      for (const [index, inner] of value.entries()) visit(inner, `${path}[${index}]`);
    } else if (isRecord(value)) {
      for (const [key, inner] of Object.entries(value)) if (/^\w{1,40}$/.test(key)) visit(inner, `${path}.${key}`);
    }
  };
  visit(json, '$');
  return best.path;
}
