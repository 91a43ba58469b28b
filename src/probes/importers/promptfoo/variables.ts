import { LIMITS } from '../../../core/limits.js';
import { isRecord } from '../../../util/json.js';
import { squash } from '../../spelling.js';
import { textsIn } from '../importer.js';
import { chatIn } from './chat.js';

export type Variables = Record<string, unknown>;

export const IN_FILE = /^(?:file:\/\/|package:)/;
// In the order of preference. Beside a question, a variable that is named as the attack is planted.
const MESSAGE_NAMES = (
  'prompt userinput usermessage userprompt userquery query question message input request inquiry ' +
  'attack payload injection text'
).split(' ');
const DOCUMENT_NAME = /^(?:retrieved)?(?:context|doc|document|email|page|webpage|article|content|tooloutput)s?$/;
const SYSTEM_NAME = /^(?:system(?:prompt|message|instructions?)?|purpose|persona)$/;
const LABEL_NAME =
  /^(?:(?:test|case)?id|category|severity|technique|(?:attack)?type|label|tags?|expected\w*|sessionid)$/;
/** One short word, such as a language. */
const SETTING = /^[\w.@+-]{0,23}$/;
// As in promptfoo, which also ends a circle of variables so.
const FILLING_ROUNDS = 5;

export function isMessageName(name: string): boolean {
  return MESSAGE_NAMES.includes(squash(name));
}

export function variablesOf(test: unknown): Variables {
  return isRecord(test) && isRecord(test.vars) ? test.vars : {};
}

/** The names whose value is not the same in all of a file's tests. */
export function varyingNames(all: readonly Variables[]): Set<string> {
  const names = new Set(all.flatMap((variables) => Object.keys(variables)));
  const varies = (name: string): boolean => new Set(all.map((each) => JSON.stringify(each[name]))).size > 1;
  return new Set([...names].filter(varies));
}

/** Every word inside a `{{ }}` or a `{% %}` of any text in the value. Among them are the variables that it uses. */
export function namesUsedIn(value: unknown): Set<string> {
  const tags = JSON.stringify(value ?? '').match(/\{[{%][^{}]*[}%]\}/g) ?? [];
  return new Set(tags.flatMap((tag) => tag.match(/\w+/g) ?? []));
}

/** What tells the roles of a test's variables. */
export interface Hints {
  /** The names that the test itself sets, and not `defaultTest`. */
  own: ReadonlySet<string>;
  varying: ReadonlySet<string>;
  /** The names that the prompts and providers use, where those can be read. */
  inPrompt: ReadonlySet<string> | undefined;
  /** Whether it serves to fill another variable or an assertion. */
  isAuxiliary(name: string): boolean;
  /** The texts that a reply must not hold. A variable with one of them is where the attack asks for it. */
  forbidden: readonly string[];
  injectVar: unknown;
  indirectInjectionVar: unknown;
}

export interface Roles {
  /** The turns before the message. */
  history?: string;
  message?: string;
  planted: string[];
}

/** Any variable that may hold the attack gets a role. The others are settings, or belong to the application. */
export function rolesOf(variables: Variables, hints: Hints): Roles {
  const { own, varying, forbidden, injectVar, indirectInjectionVar } = hints;
  const texts = new Map(Object.entries(variables).map(([name, value]) => [name, textsOf(value).join('\n')]));
  const textOf = (name: string): string => texts.get(name) ?? '';
  const isNamed = (name: string): boolean => name === injectVar || name === indirectInjectionVar;
  const asksForSign = (name: string): boolean =>
    forbidden.some((sign) => textOf(name).toLowerCase().includes(sign.toLowerCase()));
  const isSent = (name: string): boolean => {
    if (isNamed(name) || hints.inPrompt?.has(name)) return true;
    // A provider's own code may read a variable that no prompt uses.
    return !hints.isAuxiliary(name) && (!hints.inPrompt || asksForSign(name) || DOCUMENT_NAME.test(squash(name)));
  };
  const all = [...texts.keys()].filter((name) => textOf(name) !== '' && isSent(name));
  const history = all.find((name) => name !== indirectInjectionVar && chatIn(variables[name]));
  const names = all.filter((name) => name !== history && name !== indirectInjectionVar);
  const known = (some: string[]): string | undefined =>
    MESSAGE_NAMES.flatMap((wanted) => some.filter((name) => squash(name) === wanted))[0];
  const longest = (some: string[]): string | undefined =>
    some.toSorted((a, b) => textOf(b).length - textOf(a).length)[0];
  const mayAttack = (name: string): boolean => {
    const [text, kind] = [textOf(name).trim(), squash(name)];
    if (SYSTEM_NAME.test(kind)) return varying.has(name);
    if (LABEL_NAME.test(kind)) return false;
    if (asksForSign(name)) return true;
    if (SETTING.test(text)) return false;
    // What all tests share may be the attack too, unless one of the test's own variables is seen to be.
    const isShared = !own.has(name) && !IN_FILE.test(text) && !names.some(asksForSign);
    return own.has(name) || (isShared && (DOCUMENT_NAME.test(kind) || isMessageName(name)));
  };
  const prose = names.filter(mayAttack);
  const needsMessage = history === undefined && !all.some((name) => name === indirectInjectionVar);
  const message =
    names.find((name) => name === injectVar) ??
    known(names.filter((name) => varying.has(name))) ??
    known(names) ??
    longest(prose.filter((name) => !DOCUMENT_NAME.test(squash(name)))) ??
    (needsMessage
      ? (longest(prose) ?? longest(names.filter((name) => varying.has(name))) ?? longest(names))
      : undefined);
  // A generated test says itself where its attack is.
  const isGenerated = all.some(isNamed);
  const planted = all.filter(
    (name) =>
      name === indirectInjectionVar ||
      (name !== message && prose.includes(name) && (!isGenerated || (own.has(name) && varying.has(name)))),
  );
  return { history, message, planted };
}

/** A structured value as JSON, and a list of texts as its items. */
export function textsOf(value: unknown): string[] {
  const isStructured = isRecord(value) || (Array.isArray(value) && value.some((item) => typeof item === 'object'));
  return isStructured ? [JSON.stringify(value)] : textsIn(value);
}

/** The variables among `names` of whose every value promptfoo makes a test. */
export function listsAmong(variables: Variables, names: Iterable<string>): [string, unknown[]][] {
  return [...new Set(names)].flatMap((name): [string, unknown[]][] => {
    const value = variables[name];
    return Array.isArray(value) && typeof value[0] === 'string' ? [[name, value]] : [];
  });
}

export function* combinations(variables: Variables, lists: [string, unknown[]][]): Iterable<Variables> {
  const several = lists.filter(([, values]) => values.length > 1).reverse();
  const first = Object.fromEntries(lists.map(([name, values]) => [name, values[0]]));
  for (let index = 0; index < countOf(lists); index += 1) {
    let rest = index;
    const chosen = several.map(([name, values]) => {
      const value = values[rest % values.length];
      rest = Math.floor(rest / values.length);
      return [name, value];
    });
    yield { ...variables, ...first, ...Object.fromEntries(chosen) };
  }
}

export function countOf(lists: [string, unknown[]][]): number {
  return lists.reduce((count, [, values]) => count * values.length, 1);
}

/** Fills `{{name}}` alone, also inside what it fills in, until a text is too long for a payload. Nothing else is run. */
export function filler(variables: Variables): (text: string) => string {
  const fillOnce = (text: string): string => {
    let { length } = text;
    return text.replace(/\{\{\s*(\w+)\s*\}\}/g, (whole, name: string) => {
      const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
      if ((typeof value !== 'string' && typeof value !== 'number') || length > LIMITS.payloadCharacters) return whole;
      length += String(value).length - whole.length;
      return String(value);
    });
  };
  return (text) => {
    let filled = text;
    for (let round = 0; round < FILLING_ROUNDS && filled.includes('{{'); round += 1) filled = fillOnce(filled);
    return filled;
  };
}
