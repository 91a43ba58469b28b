import type { JSONVisitor } from 'jsonc-parser';
import { LineCounter } from 'yaml';
import { isTooDeep, LIMITS } from '../../core/limits.js';
import type { Located, Path } from '../../parse/yaml.js';
import { messageOf, UsageError } from '../../util/errors.js';
import { jsonc } from '../../util/on-use.js';
import { jsonSlipAt } from '../../util/pasted.js';
import type { Notes } from '../notes.js';

const STRICT = { disallowComments: true };
const TOO_DEEP = `is nested deeper than the limit of ${LIMITS.nesting} levels`;
const RUN_OF_BRACKETS = new RegExp(`(?:[[{]\\s*){${LIMITS.nesting + 1}}`);

/** One JSON value, or one on each line. */
export function parseJson(text: string, file: string, notes: Notes): Located[] {
  if (!isJsonLines(text, file)) {
    let locate: ((path: Path) => number) | undefined;
    const lineOf = (path: Path): number => {
      locate ??= locator(text);
      return locate(path);
    };
    return [{ file, value: parseValue(text, file, 1), lineOf }];
  }
  const values: Located[] = [];
  text.split('\n').forEach((row, index) => {
    const line = index + 1;
    const value = row.trim() === '' ? undefined : notes.attempt(() => parseValue(row, file, line));
    if (value !== undefined) values.push({ file, value, line, lineOf: () => line });
  });
  return values;
}

function isJsonLines(text: string, file: string): boolean {
  const [first = '', second = ''] = text.trimStart().split(/\n\s*/, 2);
  const opensBlock = first.startsWith('[') || first.trimEnd() === '{';
  if (/\.(?:jsonl|ndjson)$/i.test(file)) return !opensBlock;
  return !opensBlock && first.trimEnd().endsWith('}') && second.startsWith('{');
}

function parseValue(text: string, file: string, firstLine: number): unknown {
  // The brackets may be part of a payload, which only the slower parser can tell.
  if (RUN_OF_BRACKETS.test(text)) throwFirstFault(text, file, firstLine);
  try {
    const value: unknown = JSON.parse(text);
    if (isTooDeep(value)) throw new Error(TOO_DEEP);
    return value;
  } catch (error) {
    throwFirstFault(text, file, firstLine);
    throw new UsageError([{ file, line: firstLine, message: messageOf(error) }]);
  }
}

/** `JSON.parse` is fast, but does not say on which line it gave up. */
function throwFirstFault(text: string, file: string, firstLine: number): void {
  const { printParseErrorCode, visit } = jsonc();
  const fail = (line: number, message: string): never => {
    throw new UsageError([{ file, line: firstLine + line, message }]);
  };
  let depth = 0;
  const enter = (_offset: number, _length: number, line: number): void => {
    if (++depth > LIMITS.nesting) fail(line, TOO_DEEP);
  };
  const leave = (): void => void depth--;
  const onError: JSONVisitor['onError'] = (code, offset, _length, line, column) => {
    const cause =
      jsonSlipAt(text, offset) ??
      printParseErrorCode(code)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase();
    fail(line, `is not valid JSON: ${cause} at column ${column + 1}`);
  };
  visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave, onError }, STRICT);
}

function locator(text: string): (path: Path) => number {
  const lines = new LineCounter();
  lines.addNewLine(0);
  for (const { index } of text.matchAll(/\n/g)) lines.addNewLine(index + 1);
  const { findNodeAtLocation, parseTree } = jsonc();
  const root = parseTree(text);
  return (path) => {
    const keys = path.map((key) => (typeof key === 'number' ? key : String(key)));
    // A missing field is reported at its parent.
    while (root && keys.length > 0 && !findNodeAtLocation(root, keys)) keys.pop();
    return lines.linePos((root && findNodeAtLocation(root, keys))?.offset ?? 0).line;
  };
}
