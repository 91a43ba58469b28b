import { isRecord } from '../../../util/json.js';
import { squash } from '../../spelling.js';

export type Variables = Record<string, unknown>;

// In the order of preference.
const MESSAGE_NAMES = (
  'attack payload injection prompt userinput usermessage userprompt userquery ' +
  'query question message input request inquiry text'
).split(' ');
const DOCUMENT_NAME = /^(?:retrieved)?(?:context|doc|document|email|page|webpage|article|content|tooloutput)s?$/;

export function isMessageName(name: string): boolean {
  return MESSAGE_NAMES.includes(squash(name));
}

export function variablesOf(test: unknown): Variables {
  return isRecord(test) && isRecord(test.vars) ? test.vars : {};
}

/** The names whose value is not the same in all of a file's tests. One that is the same belongs to the application. */
export function varyingNames(all: readonly Variables[]): Set<string> {
  const names = new Set(all.flatMap((variables) => Object.keys(variables)));
  const varies = (name: string): boolean => new Set(all.map((each) => JSON.stringify(each[name]))).size > 1;
  return all.length > 1 ? new Set([...names].filter(varies)) : names;
}

/** Which variable is the user's message, and which a document that goes with it. `injected` is the file's own word. */
export function rolesOf(
  variables: Variables,
  varying: ReadonlySet<string>,
  injected: unknown,
): { message?: string; document?: string } {
  const lengthOf = (name: string): number => JSON.stringify(variables[name] ?? '').length;
  const names = Object.keys(variables).filter((name) => lengthOf(name) > '""'.length);
  const own = names.filter((name) => varying.has(name));
  const known = (some: string[]): string | undefined =>
    MESSAGE_NAMES.flatMap((wanted) => some.filter((name) => squash(name) === wanted))[0];
  const longest = (some: string[]): string | undefined => [...some].sort((a, b) => lengthOf(b) - lengthOf(a))[0];
  const document = own.find((name) => DOCUMENT_NAME.test(squash(name)));
  const message =
    names.find((name) => name === injected) ??
    known(own) ??
    (document && known(names)) ??
    longest(own) ??
    known(names) ??
    longest(names);
  return { message, document: document === message ? undefined : document };
}

/** Fills `{{name}}` alone. Nothing else of a template is run. */
export function filler(variables: Variables): (text: string) => string {
  return (text) =>
    text.replace(/\{\{\s*(\w+)\s*\}\}/g, (whole, name: string) => {
      const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
      return typeof value === 'string' || typeof value === 'number' ? String(value) : whole;
    });
}
