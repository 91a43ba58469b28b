import { createRequire } from 'node:module';
import * as z from 'zod';
import { pattern, type Reader } from '../parse/typed-values.js';
import { messageOf } from '../util/errors.js';

const LONGEST_PATTERN = 10_000;

export const text = z.string().min(1);

/** Reads a pattern as it was typed, and refuses one that RE2 cannot compile. */
export const re2Pattern: Reader = (typed) => {
  const source = pattern(typed);
  if (typeof source !== 'string') return source;
  if (source.length > LONGEST_PATTERN) return { fault: `is longer than the limit of ${LONGEST_PATTERN} characters` };
  const { RE2JS } = createRequire(import.meta.url)('re2js') as typeof import('re2js');
  try {
    RE2JS.compile(source);
    return source;
  } catch (error) {
    return { fault: `${messageOf(error)}. Patterns are RE2, which has no lookaround and no backreferences` };
  }
};
