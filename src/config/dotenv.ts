import { statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import { LIMITS } from '../core/limits.js';
import { UsageError } from '../util/errors.js';
import { readText } from '../util/files.js';
import type { Variables } from './environment.js';

export const DOT_ENV = '.env';

const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(')?/gm;
// `${NAME}`, `${NAME:-default}`, or `$NAME` at the start of a word. A backslash or a second $ makes the first two text.
const REFERENCE = /([\\$])?\$\{([A-Za-z_]\w*)(?::?-([^{}]*))?\}|(?<![\w$\\])\$([A-Z][A-Z\d_]*)\b/g;

export interface DotEnv {
  values: Record<string, string>;
  /** Why a variable has no value: it refers to one that is not set. */
  lacking: Map<string, string>;
}

function dotEnvText(file: string): string {
  // Python projects often keep a virtual environment under this name.
  return statSync(file, { throwIfNoEntry: false })?.isFile() ? readText(file, LIMITS.configBytes) : '';
}

function assignmentsIn(text: string): Record<string, string> {
  // To a shell, Python and Docker, a # inside a word is text. dotenv would end a password there.
  const parsed = parse(text.replace(/(?<=[^\s'"`])#/g, '\0'), { fast: true });
  return Object.fromEntries(Object.entries(parsed).map(([name, value]) => [name, value.replaceAll('\0', '#')]));
}

/**
 * The variables of a `.env` text, with their references filled. The environment wins over the file.
 * dotenv-expand is not used, since it takes the `$word` out of a password.
 */
export function parseDotEnv(text: string, environment: Variables = {}, file: string = DOT_ENV): DotEnv {
  const written = new Map(Object.entries(assignmentsIn(text)));
  const isLiteral = new Map([...text.matchAll(ASSIGNMENT)].map(([, name, quote]) => [name, quote !== undefined]));
  const filled = new Map<string, string | undefined>();
  const lacking = new Map<string, string>();
  let room: number = LIMITS.configBytes;

  const lookUp = (name: string, depth: number): string | undefined => {
    if (Object.hasOwn(environment, name)) return environment[name];
    const raw = written.get(name);
    if (raw === undefined || isLiteral.get(name)) return raw;
    if (filled.has(name)) return filled.get(name);
    // Until it is filled it has no value, which ends a circle of references.
    filled.set(name, undefined);
    const value = raw.replace(REFERENCE, (whole, escaped?: string, braced?: string, fallback?: string, bare = '') => {
      if (escaped) return whole.slice(1);
      const found = depth < LIMITS.nesting ? lookUp(braced ?? bare, depth + 1) : undefined;
      const part = fallback === undefined ? found : found || fallback;
      if (part === undefined && braced) {
        lacking.set(
          name,
          `${name} in ${file} refers to ${braced}, which is not set. If it is text, put it in single quotes`,
        );
      }
      room -= part?.length ?? 0;
      if (room < 0) throw new UsageError([{ file, message: 'has references that fill more than the limit of 1 MiB' }]);
      return part ?? whole;
    });
    if (!lacking.has(name)) filled.set(name, value);
    return filled.get(name);
  };
  const entries = [...written.keys()].map((name) => [name, lookUp(name, 0)]);
  return { values: Object.fromEntries(entries.filter(([, value]) => value !== undefined)), lacking };
}

export function readDotEnv(directory: string): DotEnv {
  const file = join(directory, DOT_ENV);
  return parseDotEnv(dotEnvText(file), process.env, file);
}

export function dotEnvAsWritten(directory: string): Variables {
  return assignmentsIn(dotEnvText(join(directory, DOT_ENV)));
}

/** Adds the variables of the folder's `.env` file to the environment, and returns those that lack a value. */
export function loadDotEnv(directory: string): DotEnv['lacking'] {
  const { values, lacking } = readDotEnv(directory);
  Object.assign(process.env, values);
  return lacking;
}
