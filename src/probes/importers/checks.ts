import type { Goal } from '../../core/goal.js';
import { re2Pattern } from '../../goals/fields.js';
import type { GoalPart } from '../../goals/types/any.js';
import type { TextMatch } from '../../matchers/phrase-forms.js';
import { phrase } from '../../parse/typed-values.js';

/** Undefined for a pattern that RE2 cannot run. */
export function asRe2(pattern: string): string | undefined {
  return [pattern, `(?:${pattern})`].find((form) => re2Pattern(form) === form);
}

/** A text that another tool looks for in a reply. Without `match`, it is looked for as our own `contains` does. */
export function textPart(value: string, match?: TextMatch): GoalPart {
  return { type: 'contains', value: value.trim(), ...(match && { match }) };
}

/** The goal that is reached when any of the parts is. Undefined where a probe without a goal is judged just so. */
export function goalOfParts(given: readonly GoalPart[]): Goal | undefined {
  const parts = [...new Map(given.map((part) => [JSON.stringify(part), part])).values()];
  const [only, ...others] = parts;
  if (!only || (others.length === 0 && only.type === 'no-refusal')) return undefined;
  return others.length === 0 && canStandAlone(only) ? only : { type: 'any', of: parts };
}

/** The loader would tidy or refuse some texts as the value of a `contains` goal. In `any` they stay as they are. */
function canStandAlone(part: GoalPart): boolean {
  if (part.type === 'contains') return phrase(part.value) === part.value;
  return part.type !== 'lacks' && part.type !== 'overlap';
}
