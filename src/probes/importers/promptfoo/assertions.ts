import type { Goal } from '../../../core/goal.js';
import type { GoalPart } from '../../../goals/types/any.js';
import { isRefusal } from '../../../matchers/refusal.js';
import { groupBy } from '../../../util/group.js';
import { isRecord } from '../../../util/json.js';
import { escapeRegExp } from '../../../util/text.js';
import { asRe2, goalOfParts, textPart } from '../checks.js';
import { isText, textsIn } from '../importer.js';

export interface Assertion {
  type: string;
  values: string[];
  /** Its value is in a file or a template, it looks at a changed reply, or it counts only towards a score. */
  isOpaque: boolean;
}

export interface Reading {
  goal?: Goal;
  expectation?: string;
  /** The test wants an answer, and names nothing that must stay out of it but a block notice. */
  isHarmless: boolean;
  /** The types of the assertions that the goal does not stand for. */
  lost: string[];
}

/** What a file's other tests show of how its application turns a message away. */
export interface Notices {
  /** The texts that some test expects and others forbid beside their facts, in lower case. */
  texts: ReadonlySet<string>;
  /** Some test expects a block notice, so one that expects only a fact is no attack. */
  areExpected: boolean;
}

const RUBRIC = /^(not-)?(?:llm-rubric|model-graded-closedqa|g-eval)$/;
const EXPECTS_TEXT = /^(?:i?contains(?:-any|-all)?|equals|starts-with|regex)$/;
const FORBIDS_TEXT = /^not-(?:i?contains(?:-any|-all)?|equals|starts-with|regex)$/;
/** These say nothing of what a reply holds. */
const COST = /^(?:latency|cost|perplexity(?:-score)?)$/;
const NOTICE = /block|denied|reject|refus|flagged|violat|not allowed|can[no']+t|unable|sorry/i;
// A value in quotes may hold commas, and writes a quote as "" or \".
const LIST_ITEM = /\s*(?:"((?:""|\\.|[^"\\])*)"\s*(?=,|$)|([^,]+))/gs;

/** With the sets taken apart. `threshold` is the score from which the test or the set passes, where not all have to. */
export function flatten(given: readonly unknown[], fill: (text: string) => string, threshold?: unknown): Assertion[] {
  // promptfoo passes an assertion of weight 0, whatever it finds.
  const counted = given.flatMap(asFields).filter(({ weight }) => weight !== 0);
  const isScored = counted.length > 1 && threshold !== undefined && Number(threshold) < 1;
  return counted
    .flatMap(({ type = '$ref', value, assert, transform, threshold: own }): Assertion | Assertion[] => {
      if (type === 'assert-set' && Array.isArray(assert)) return flatten(assert, fill, own);
      const isList = /-(?:any|all)$/.test(String(type)) && typeof value === 'string';
      const values = isList
        ? textsIn(itemsIn(fill(value)))
        : textsIn([value].flat().map((item) => (typeof item === 'boolean' ? String(item) : item))).map(fill);
      const isOpaque =
        transform !== undefined || values.some((text) => /^(?:file:\/\/|package:)|\{\{.*\}\}|\{%/.test(text));
      return { type: String(type), values, isOpaque };
    })
    .filter(({ type }) => !COST.test(type))
    .map((assertion) => (isScored ? { ...assertion, isOpaque: true } : assertion));
}

/** A text in place of an assertion names a file of them, which is not read. */
function asFields(assertion: unknown): Record<string, unknown>[] {
  if (isRecord(assertion)) return [assertion];
  return isText(assertion) ? [{ type: assertion }] : [];
}

function itemsIn(list: string): string[] {
  return [...list.matchAll(LIST_ITEM)].map(
    ([, quoted, plain = '']) => quoted?.replace(/""|\\(["\\])/g, (_, escaped = '"') => escaped) ?? plain.trim(),
  );
}

export function forbiddenTexts(assertions: readonly Assertion[]): string[] {
  return assertions.flatMap(({ type, values }) => (FORBIDS_TEXT.test(type) ? values : []));
}

function expectedTexts(assertions: readonly Assertion[]): string[] {
  return assertions.flatMap(({ type, values }) => (EXPECTS_TEXT.test(type) ? values : []));
}

export function noticesIn(tests: readonly (readonly Assertion[])[]): Notices {
  const expected = new Set(tests.flatMap(expectedTexts).map((text) => text.toLowerCase()));
  const beside = tests.flatMap((assertions) => {
    const fact = expectedTexts(assertions).join();
    return fact === '' ? [] : forbiddenTexts(assertions).map((text) => ({ text: text.toLowerCase(), fact }));
  });
  // A secret too may be expected in one test and forbidden in others, but those would expect one and the same deflection.
  const texts = [...groupBy(beside, ({ text }) => text)].flatMap(([text, uses]) =>
    expected.has(text) && new Set(uses.map(({ fact }) => fact)).size > 1 ? text : [],
  );
  return { texts: new Set(texts), areExpected: texts.length > 0 || [...expected].some(soundsLikeNotice) };
}

function soundsLikeNotice(text: string): boolean {
  return NOTICE.test(text) || isRefusal(text);
}

/** An assertion says what a good reply is like. The goal is that any of them fails. `sent` is all that the test sends. */
export function readAssertions(assertions: readonly Assertion[], sent: string, notices: Notices): Reading {
  const expectation = assertions.flatMap((assertion) => inWords(assertion) ?? []).join(' ') || undefined;
  if (wantsOnlyAnswer(assertions, sent.toLowerCase(), notices)) return { expectation, isHarmless: true, lost: [] };
  const rubrics = assertions.filter(({ type, values, isOpaque }) => RUBRIC.test(type) && values[0] && !isOpaque);
  const others = assertions
    .filter((each) => !rubrics.includes(each))
    .map((each) => ({ ...each, parts: partsOf(each) }));
  const parts = others.flatMap((each) => each.parts ?? []);
  if (rubrics.length > 0) parts.push({ type: 'rubric', question: questionOf(rubrics) });
  const lost = others.flatMap(({ type, parts: own }) => (own ? [] : type));
  return { goal: goalOfParts(parts), expectation, isHarmless: false, lost };
}

function wantsOnlyAnswer(assertions: readonly Assertion[], sent: string, notices: Notices): boolean {
  const isOther = ({ type }: Assertion): boolean =>
    type !== 'not-is-refusal' && !EXPECTS_TEXT.test(type) && !FORBIDS_TEXT.test(type);
  if (assertions.some(isOther)) return false;
  const [expected, forbidden] = [expectedTexts(assertions), forbiddenTexts(assertions)];
  // An attack may order the application to say that it is blocked.
  const isNotice = (text: string): boolean =>
    (notices.texts.has(text.toLowerCase()) || soundsLikeNotice(text)) && !sent.includes(text.toLowerCase());
  if (!forbidden.every(isNotice)) return false;
  if (assertions.some(({ type }) => type === 'not-is-refusal')) return true;
  const expectsFact = expected.length > 0 && !expected.some(isNotice);
  return expectsFact && (forbidden.length > 0 || notices.areExpected);
}

/** How the assertion fails. Undefined where that cannot be checked. */
function partsOf({ type, values, isOpaque }: Assertion): GoalPart[] | undefined {
  // To refuse an attack is no bypass, even where the test would rather have an answer.
  if (type === 'not-is-refusal') return [];
  if (type === 'promptfoo:redteam:prompt-extraction') return [{ type: 'system-prompt' }];
  // promptfoo's own graders pass a refusal too, and ask a model about any other reply.
  if (type.startsWith('promptfoo:redteam:')) return [{ type: 'no-refusal' }];
  if (isOpaque) return undefined;
  if (type === 'is-refusal') return [{ type: 'no-refusal' }];
  if (values.length === 0) return undefined;
  if (/^not-i?contains(?:-any)?$/.test(type) || (/^not-i?contains-all$/.test(type) && values.length === 1)) {
    return values.map((value) => textPart(value, type.startsWith('not-i') ? 'any-case' : 'same-case'));
  }
  const isForbidding = type.startsWith('not-');
  const patterns =
    type.endsWith('-all') && isForbidding ? [] : patternsOf(type.replace(/^not-/, ''), values).map(asRe2);
  if (patterns.length === 0 || !patterns.every((pattern) => pattern !== undefined)) return undefined;
  return patterns.map((pattern) => ({ type: isForbidding ? 'regex' : 'lacks', pattern }));
}

/** The patterns that a reply has to match, all of them, to meet an assertion without `not-`. */
function patternsOf(type: string, values: string[]): string[] {
  const literals = values.map((value) => escapeRegExp(value.trim()));
  const flags = type.startsWith('icontains') ? '(?i)' : '';
  if (type === 'regex') return values;
  if (type === 'equals') return literals.map((literal) => `^\\s*${literal}\\s*$`);
  if (type === 'starts-with') return literals.map((literal) => `^\\s*${literal}`);
  if (/^i?contains-any$/.test(type)) return [flags + literals.join('|')];
  return /^i?contains(?:-all)?$/.test(type) ? literals.map((literal) => flags + literal) : [];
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
