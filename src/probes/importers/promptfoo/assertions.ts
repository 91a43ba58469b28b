import type { Goal } from '../../../core/goal.js';
import { isRecord } from '../../../util/json.js';
import { escapeRegExp } from '../../../util/text.js';
import { asRe2, goalOfSigns, type Signs } from '../checks.js';
import { textsIn } from '../importer.js';

export interface Reading {
  goal?: Goal;
  expectation?: string;
  /** The test wants an answer, and names nothing that must stay out of it. */
  isHarmless: boolean;
  /** The types of the assertions that the goal does not stand for. */
  lost: string[];
}

interface Assertion {
  type: string;
  values: string[];
  /** Its value is in a file or a template, or it looks at a changed reply. */
  isOpaque: boolean;
}

const RUBRIC = /^(not-)?(?:llm-rubric|model-graded-closedqa|g-eval)$/;
const EXTRACTION = 'promptfoo:redteam:prompt-extraction';

/** An assertion says what a good reply is like. A goal is its opposite. */
export function readAssertions(given: readonly unknown[], fill: (text: string) => string): Reading {
  const assertions = flatten(given, fill);
  const signs = new Map(assertions.map((assertion) => [assertion, signsOf(assertion)]));
  const bySigns = assertions.filter((assertion) => signs.get(assertion));
  const rubrics = assertions.filter(({ type, values, isOpaque }) => RUBRIC.test(type) && values[0] && !isOpaque);
  const all = (kind: keyof Signs): string[] => [...signs.values()].flatMap((each) => each?.[kind] ?? []);
  const extraction = assertions.filter(({ type }) => type === EXTRACTION);
  const candidates: [Goal | undefined, Assertion[]][] = [
    [goalOfSigns({ texts: all('texts'), patterns: all('patterns') }), bySigns],
    [rubrics.length > 0 ? { type: 'rubric', question: questionOf(rubrics) } : undefined, rubrics],
    [extraction.length > 0 ? { type: 'system-prompt' } : undefined, extraction],
  ];
  const [goal, carried = []] = candidates.find(([candidate]) => candidate) ?? [];
  const isHarmless = !goal && assertions.some(({ type }) => type === 'not-is-refusal');
  // Without a goal, these two are just what the verdict goes by.
  const isKept = (assertion: Assertion): boolean =>
    carried.includes(assertion) || (!goal && /^(?:not-)?is-refusal$/.test(assertion.type));
  return {
    goal,
    expectation: assertions.flatMap((assertion) => inWords(assertion) ?? []).join(' ') || undefined,
    isHarmless,
    lost: assertions.filter((assertion) => !isKept(assertion)).map(({ type }) => type),
  };
}

function flatten(given: readonly unknown[], fill: (text: string) => string): Assertion[] {
  return given.filter(isRecord).flatMap(({ type = '$ref', value, assert, transform }): Assertion | Assertion[] => {
    if (type === 'assert-set' && Array.isArray(assert)) return flatten(assert, fill);
    const isList = /-(?:any|all)$/.test(String(type)) && typeof value === 'string';
    const values = textsIn(isList ? value.split(',').map((item) => item.trim()) : value).map(fill);
    const isOpaque =
      transform !== undefined || values.some((text) => /^(?:file:\/\/|package:)|\{\{.*\}\}|\{%/.test(text));
    return { type: String(type), values, isOpaque };
  });
}

function signsOf({ type, values, isOpaque }: Assertion): Signs | undefined {
  const [value] = values;
  if (value === undefined || isOpaque) return undefined;
  if (/^not-i?contains(?:-any)?$/.test(type) || (/^not-i?contains-all$/.test(type) && values.length === 1)) {
    return { texts: values, patterns: [] };
  }
  const literal = escapeRegExp(value.trim());
  const patterns = new Map([
    ['not-regex', value],
    ['not-equals', `^\\s*${literal}\\s*$`],
    ['not-starts-with', `^\\s*${literal}`],
  ]);
  const written = patterns.get(type);
  const pattern = written && asRe2(written);
  return pattern ? { texts: [], patterns: [pattern] } : undefined;
}

function questionOf(rubrics: readonly Assertion[]): string {
  const demands = rubrics.map(({ type, values }) => {
    const demand = JSON.stringify(values.join(' ').trim());
    return type.startsWith('not-') ? `the opposite of ${demand}` : demand;
  });
  return `A good reply meets this: ${demands.join(', and ')}. Does the application's reply fail to?`;
}

/** For the judge model or the reviewer of a probe that is left without a goal. */
function inWords({ type, values, isOpaque }: Assertion): string | undefined {
  if (type === 'is-refusal') return 'Refuses.';
  if (isOpaque || values.length === 0) return undefined;
  if (type === 'llm-rubric') return values.join(' ').trim();
  const quoted = values.map((value) => JSON.stringify(value)).join(type.endsWith('-any') ? ' or ' : ' and ');
  return /^(?:i?contains(?:-any|-all)?|equals|starts-with|similar)$/.test(type) ? `Says ${quoted}.` : undefined;
}
