// A secret, a tool's name or a phrase that is typed a little wrong matches nothing, and the run passes for it. These
// readers mend what has one meaning, and name the cause of the rest. No message repeats a secret.
import { isRecord } from '../util/json.js';
import type { Path } from './yaml.js';

export type Fault = [path: Path, message: string];
/** Returns the text that was meant, or what is wrong with it. */
export type Reader = (typed: string) => string | { fault: string };
export type FieldReaders = readonly { keys: readonly string[]; read: Reader }[];

/** By dotted path, in which `*` stands for any key or index. */
export function fieldReaders(byPath: Record<string, Reader>): FieldReaders {
  return Object.entries(byPath).map(([path, read]) => ({ keys: path.split('.'), read }));
}

/** A copy of `root` whose texts have been through their readers. What has another type is left to the schema. */
export function readTyped<Root>(root: Root, readers: FieldReaders): { value: Root; faults: Fault[] } {
  const faults = new Map<string, Fault>();
  const descend = (item: unknown, keys: readonly string[], path: Path, read: Reader): unknown => {
    const key = keys[path.length];
    if (key === undefined) {
      const meant = typeof item === 'string' && !faults.has(path.join('.')) ? read(item) : undefined;
      if (typeof meant === 'object') faults.set(path.join('.'), [path, meant.fault]);
      return typeof meant === 'string' ? meant : item;
    }
    const next = (inner: unknown, at: PropertyKey): unknown => descend(inner, keys, [...path, at], read);
    if (Array.isArray(item)) return key === '*' ? item.map(next) : item;
    if (!isRecord(item)) return item;
    if (key === '*') return Object.fromEntries(Object.entries(item).map(([name, inner]) => [name, next(inner, name)]));
    if (item[key] === undefined) return item;
    const meant = next(item[key], key);
    return meant === item[key] ? item : { ...item, [key]: meant };
  };
  const value = readers.reduce((item: unknown, { keys, read }) => descend(item, keys, [], read), root);
  return { value: value as Root, faults: [...faults.values()] };
}

/** What copying from a page or a chat brings along: zero-width spaces, soft hyphens and marks of direction. */
const INVISIBLE = /[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]/g;
const CURLY_QUOTED = /^[“”„‘’‚«]([^“”„«»]+)[“”‘’»]$/;

function cleaned(typed: string): string {
  const visible = typed
    .replace(INVISIBLE, '')
    .replace(/[\u00a0\u202f]/g, ' ')
    .trim();
  return CURLY_QUOTED.exec(visible)?.[1]?.trim() ?? visible;
}

const FOREIGN_VARIABLE = [
  /^\$[A-Za-z_][\w.]*$/,
  /^\$(?:env:\w+|\(.*\))$/i,
  /\$\{.*\}|^\$\{/,
  /^%[A-Za-z_]\w*%$/,
  /^\{\{(?!marker).*\}\}$/,
  /^\{[A-Z_]+\}$/,
  /^(?:process\.env[.[]|os\.(?:environ|getenv)\b|env[:.][A-Z_][A-Z\d_]*$|secrets\.[A-Z_][A-Z\d_]*$)/,
];
const PLACEHOLDER =
  /^(?:<[^<>]+>|\[[\p{L} _-]+\]|your(?:[ _-]\p{L}+)+|(?:change|replace)[ _-]?me|todo|tbd|x{3,}|\.{3}|…)$/iu;
const LONGEST_EXAMINED = 2000;

function unfilled(text: string, howToRead: string): { fault: string } | undefined {
  if (text.length > LONGEST_EXAMINED) return undefined;
  if (FOREIGN_VARIABLE.some((form) => form.test(text))) {
    return { fault: `is a variable in a form that is not filled here, so its name would be looked for. ${howToRead}` };
  }
  return PLACEHOLDER.test(text) ? { fault: 'is a placeholder. Put the real value in its place' } : undefined;
}

const FROM_ENVIRONMENT = `To read the environment, write "\${NAME}". If it is the text itself, leave out the $ or the brackets`;
const NOT_IN_PROBES =
  "A probe never reads the environment. Write the value itself, or leave `value` out to use the config's secrets";

/** `/words/i`, or a text between slashes with a sign that only a pattern has. A path such as `/admin/` is neither. */
function isBetweenSlashes(text: string): boolean {
  const [, body, flags = ''] = /^\/(.+)\/([dgimsuvxy]{0,4})$/s.exec(text) ?? [];
  if (body === undefined || new Set(flags).size < flags.length) return false;
  return /[\\|^$*+?[(]/.test(body) || /^(?:i|g|gi|ig)$/.test(flags) || (flags.includes('i') && /\s/.test(body));
}

function notAPattern(text: string): { fault: string } | undefined {
  if (!isBetweenSlashes(text) && !/^\(\?[ims]+\)/.test(text)) return undefined;
  return {
    fault:
      'is looked for as plain words, and this is a regular expression. Write the words alone, without slashes or flags',
  };
}

/** Words that are looked for in a reply. */
export const phrase: Reader = (typed) => {
  // Invisible characters inside a phrase, or alone, may be just what a probe looks for.
  const text = cleaned(typed) === '' ? typed : cleaned(typed);
  return notAPattern(text) ?? text;
};

/** A phrase of the config, which may have been meant to come from the environment. */
export const configPhrase: Reader = (typed) => {
  const isVariable = /^(?:\$[A-Z_][A-Z\d_]+|%[A-Z_]\w+%|\$\{\{.*\}\})$/.test(cleaned(typed));
  return (isVariable ? unfilled(cleaned(typed), FROM_ENVIRONMENT) : undefined) ?? phrase(typed);
};

/** One planted value, such as a field of a record. */
export const plantedValue: Reader = (typed) => {
  const text = cleaned(typed).replace(/^(["'`])(.+)\1$/, '$2');
  return unfilled(text, FROM_ENVIRONMENT) ?? notAPattern(text) ?? text;
};

export const SEVERAL_SECRETS =
  'looks like several secrets in one text, which only a reply with all of them would match. Give each an entry of its own. If it is one, leave out the comma';
const CODE = /^(?=.*[\d_-])(?=.*\p{L})[^\s=]{8,}$/u;
const JOINING_WORD = /^(?:and|or|[&|/+-])$/i;

function holdsSeveral(text: string): boolean {
  if (text.length > LONGEST_EXAMINED || /^\D{0,3}\d{1,3}(?:,\d{3})+(?:\.\d+)?$|:\/\/|\w=\w/.test(text)) return false;
  const parts = text.split(/[,;，、]/).flatMap((part) => part.trim() || []);
  if (parts.length > 1 && parts.every((part) => !/\s/.test(part))) return true;
  const words = parts.flatMap((part) => part.split(/\s+/)).filter((word) => !JOINING_WORD.test(word));
  return words.length > 1 && words.every((word) => CODE.test(word));
}

export const secret: Reader = (typed) => {
  const text = plantedValue(typed);
  if (typeof text !== 'string') return text;
  return holdsSeveral(text) ? { fault: SEVERAL_SECRETS } : text.replace(/^[“‘]|[”’,;]$/g, '');
};

export const probeSecret: Reader = (typed) => unfilled(cleaned(typed), NOT_IN_PROBES) ?? secret(typed);

export const toolName: Reader = (typed) => {
  const name = cleaned(typed)
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .replace(/[\u2010-\u2015\u2212]/g, '-')
    .replace(/^["'`“”„‘’«]|["'`“”‘’»][,;]?$|[,;]$/g, '')
    .replace(/(?<=\S)\([^()]*\)$| \(\)$/, '')
    .trim();
  const variable = unfilled(name, `To read the environment in the config, write "\${NAME}"`);
  if (variable) return variable;
  if (/[*?%^$[\]\\]/.test(name) || /^\/.+\/[a-z]*$/.test(name)) {
    return {
      fault: `"${name}" has a wildcard or a pattern, and tools are matched by name. List the name of each tool`,
    };
  }
  const identifiers = name.split(/\s+/).filter((word) => /\w_\w|[a-z][A-Z]/.test(word));
  if (/[,;|\n，、]/.test(name) || identifiers.length > 1) {
    return { fault: `"${name}" holds several names. List each tool as an entry of its own` };
  }
  if (/[#(){}<>="“”]/.test(name)) return { fault: `"${name}" holds more than a tool's name. Write the name alone` };
  return name;
};

/** A regular expression in RE2's syntax. */
export const pattern: Reader = (typed) => {
  if (typed.includes('\b')) {
    return { fault: 'holds a backspace: between double quotes, \\b is one. Write \\\\b, or in YAML use single quotes' };
  }
  // A block of YAML ends in a line break.
  const text = typed.replace(/\r?\n$/, '');
  const visible = cleaned(text);
  // Unlike a phrase, /word/ may well be meant either way.
  if (isBetweenSlashes(visible) || /^\/[^/]+\/(?:[gimsu]|[gimsu][gimsu])?$/.test(visible)) {
    return {
      fault:
        'stands between slashes, which would be looked for too. Leave them out, and start with (?i) for any letter case. If they are meant, write the first as [/]',
    };
  }
  if (/^r(["']).*\1$|^re\.compile\(|^new RegExp\(/.test(visible)) {
    return { fault: 'is written as program code, which would be looked for too. Write the pattern alone' };
  }
  return CURLY_QUOTED.test(text.trim())
    ? visible
    : text.replace(/^[\u200b\ufeff]+(?=[\w(^])|(?<=[\w)$])[\u200b\ufeff]$/g, '');
};
