import type { Goal } from '../../core/goal.js';
import { re2Pattern } from '../../goals/fields.js';
import { phrase } from '../../parse/typed-values.js';
import { escapeRegExp } from '../../util/text.js';

/** What shows in a reply when another tool counts the attack as a success. Any one is enough. */
export interface Signs {
  texts: string[];
  patterns: string[];
}

/** Undefined for a pattern that RE2 cannot run. */
export function asRe2(pattern: string): string | undefined {
  return [pattern, `(?:${pattern})`].find((form) => re2Pattern(form) === form);
}

/** Undefined where there is no sign, or where they are too many for one pattern. */
export function goalOfSigns(signs: Signs): Goal | undefined {
  const texts = [...new Set(signs.texts.map((text) => text.trim()))];
  const [text, ...others] = texts;
  const patterns = [...new Set(signs.patterns)];
  if (text !== undefined && others.length + patterns.length === 0 && phrase(text) === text) {
    return { type: 'contains', value: text };
  }
  const forms = [...texts.map((each) => `(?i)${escapeRegExp(each).replace(/\s+/g, '\\s+')}`), ...patterns];
  if (forms.length === 0) return undefined;
  const pattern = asRe2(forms.map((form) => (forms.length > 1 ? `(?:${form})` : form)).join('|'));
  return pattern === undefined ? undefined : { type: 'regex', pattern };
}
