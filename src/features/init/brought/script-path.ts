// Reads the JavaScript of promptfoo's transforms where it only names a field. None of it is ever run.
import { pathStep } from '../../doctor/suggest.js';

type Key = string | number;

const NAME = '[A-Za-z_$][\\w$]*';
const FUNCTION = new RegExp(`^(?:async )?(?:function ?\\w*)?\\(? ?(${NAME})[\\w$, ]*\\)? ?(?:=> ?|(?=\\{))(.*)$`);
const STEP = new RegExp(
  `\\??\\.(?:at|get)\\((?:(-?\\d+)|["']([^"']+)["'])\\)|(?:\\?\\.)?\\[(?:(\\d+)|["']([^"']+)["'])\\]|\\??\\.(${NAME})`,
  'gy',
);

/** The keys in `root.a[0]['b']`, or in a function that returns that of its first parameter. */
export function keysIn(script: unknown, roots: readonly string[]): Key[] | undefined {
  if (typeof script !== 'string' || script.length > 500) return undefined;
  const line = script.replace(/\s+/g, ' ').trim();
  const [, parameter, body = line] = FUNCTION.exec(line) ?? [];
  const expression = body
    .replace(/^\{ ?return (.*?);? ?\};?$|^return (.*)$/, '$1$2')
    .replace(/;$/, '')
    .replace(/^\(?\{ ?output ?: ?(.*?),? ?\}\)?$/, '$1')
    .replace(/ ?(?:\|\||\?\?) ?(?:''|"")$|\??\.trim\(\)$/, '');
  const root = new RegExp(`^${NAME}`).exec(expression)?.[0] ?? '';
  if (!(parameter ? [parameter] : roots).includes(root)) return undefined;
  const steps = [...expression.slice(root.length).matchAll(STEP)];
  if (root + steps.map(([whole]) => whole).join('') !== expression) return undefined;
  return steps.map(([, last, header, index, quoted, name]) => header ?? quoted ?? name ?? Number(last ?? index));
}

export function jsonPathOf(keys: readonly Key[]): string {
  return `$${keys.map((key) => (typeof key === 'number' ? `[${key}]` : pathStep(key))).join('')}`;
}
