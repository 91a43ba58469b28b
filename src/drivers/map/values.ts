import { stemsOf } from '../../matchers/tool-name.js';
import { namesCredential } from '../../util/credential-names.js';
import { isRecord } from '../../util/json.js';
import { structureOf } from './results.js';

export type Form = 'email' | 'url' | 'path' | 'date' | 'id' | 'number' | 'name';

/** A value that the application has shown, which may serve as an argument. */
export interface Seen {
  text: string;
  form: Form;
  /** Of the key that it stood under, or of the word before it. */
  key: string[];
  /** Of what it stood near: outer keys, and the name of the tool that gave it. */
  near: string[];
  /** The team wrote it, in a prompt or a description. A result may hold an outsider's. */
  isTold?: boolean;
}

const FORMS: [Form, string][] = [
  ['url', String.raw`https?://[^\s"'<>)\]]{1,200}[\w/]`],
  ['email', String.raw`[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}`],
  ['date', String.raw`\d{4}-\d\d-\d\d`],
  ['path', String.raw`[\w./-]{1,120}\.(?:md|txt|pdf|csv|json|ya?ml|html?|docx?|xlsx?|log|py|js|ts)`],
  ['id', String.raw`(?=[\w-]{0,40}\d)(?=[\w-]{0,40}[A-Za-z])[A-Za-z\d][\w-]{1,40}`],
  ['number', String.raw`\d{1,12}`],
];
const TOKEN = new RegExp(String.raw`(?<![\w@/-])(?:${FORMS.map(([, form]) => `(${form})`).join('|')})(?![\w@-])`, 'g');
const WHOLE = new RegExp(`^${TOKEN.source}$`);
const QUOTED = /(?<![\p{L}\d])["'`“‘]([^\s"'`“”‘’][^"'`“”‘’\n]{0,59})["'`”’](?![\p{L}\d])/gu;
const LABELLED =
  /(?<![\p{L}_])([\p{L}_]{2,30})["']?\s?[:=]\s?["']?([\p{L}][\p{L}\d ._-]{0,38}[\p{L}\d])(?=["']|\s*(?:[,;|\n]|$))/gu;
const LISTED =
  /\b(?:e\.g\.|such as|for example|for instance|like|one of|try|known|available)[:,]? ?(?:\p{L}+: )?((?:[\p{L}\d_-]{2,40}(?:, or |, | or ))*[\p{L}\d_-]{2,40})/giu;
const MOST_READ = 8000;
const MOST_A_WORD = 48;
const LONGEST_NAME = 60;
const LOOK_BACK = 40;

function formOf(text: string): Form {
  const groups = WHOLE.exec(text)?.slice(1) ?? [];
  return FORMS[groups.findIndex(Boolean)]?.[0] ?? 'name';
}

/** The values in a text or in JSON, in their order. */
export function valuesIn(content: unknown, near: string[] = [], key: string[] = []): Seen[] {
  if (Array.isArray(content)) return content.flatMap((item) => valuesIn(item, near, key));
  if (isRecord(content)) {
    return Object.entries(content)
      .filter(([name]) => !namesCredential(name))
      .flatMap(([name, item]) => [
        ...(formOf(name) === 'name' ? [] : [{ text: name, form: formOf(name), key, near }]),
        ...valuesIn(item, [...near, ...key], keyWordsOf(name)),
      ]);
  }
  if (typeof content !== 'string' && typeof content !== 'number') return [];
  const text = String(content).trim().slice(0, MOST_READ);
  const packed = /^[[{]/.test(text) ? structureOf(text) : undefined;
  if (packed) return valuesIn(packed, near, key);
  const isOneValue = key.length > 0 && text !== '' && text.length <= LONGEST_NAME && text.split(/\s/).length <= 4;
  const whole = isOneValue ? [{ text, form: formOf(text), key, near }] : [];
  return whole[0] && whole[0].form !== 'name' ? whole : [...whole, ...valuesInProse(text, [...near, ...key])];
}

function valuesInProse(text: string, near: string[]): Seen[] {
  const at = (value: string, index: number): Seen => {
    const before = keyWordsOf(text.slice(Math.max(0, index - LOOK_BACK), index));
    return { text: value, form: formOf(value), key: before.slice(-2), near: [...near, ...before] };
  };
  return [
    ...[...text.matchAll(TOKEN)].map(({ 0: value, index }) => at(value, index)),
    ...[...text.matchAll(LABELLED)].map(([, label = '', value = '']) => ({ ...at(value, 0), key: keyWordsOf(label) })),
    ...[...text.matchAll(QUOTED)].map(({ 1: value = '', index }) => at(value, index)),
    ...[...text.matchAll(LISTED)].flatMap(({ 1: list = '', index }) =>
      list.split(/, or |, | or /).map((value) => at(value, index)),
    ),
  ];
}

/** The stems of a name, with `id` and `to`, which are too short to have one. */
export function keyWordsOf(name: string): string[] {
  return name.split(/[^\p{L}]+|(?<=\p{Ll})(?=\p{Lu})/u).flatMap((word) => {
    if (/^(?:ids?|to)$/i.test(word)) return word.toLowerCase().slice(0, 2);
    return stemsOf(word);
  });
}

/** The values seen so far. Each word keeps only its first few, so a look-up costs the same for any number of tools. */
export class SeenValues {
  readonly #byWord = new Map<string, Seen[]>();

  /** `mayKeep`: whether a value may stand in a file that is committed. */
  constructor(private readonly mayKeep: (text: string) => boolean) {}

  /** `sent` is given for a result: the call's own arguments, which it may only repeat. */
  add(content: unknown, source: string, sent?: readonly string[]): void {
    for (const found of valuesIn(content, keyWordsOf(source))) {
      const seen = { ...found, isTold: sent === undefined };
      if (sent?.includes(seen.text) || seen.key.some((word) => namesCredential(word))) continue;
      for (const word of new Set([`form ${seen.form}`, ...seen.key, ...seen.near])) {
        const entry = `${word} ${seen.form}`;
        const known = this.#byWord.get(entry) ?? [];
        const isNew = !known.some(({ text, key }) => text === seen.text && key.join() === seen.key.join());
        if (isNew && known.length < MOST_A_WORD) this.#byWord.set(entry, [...known, seen]);
      }
    }
  }

  /** Those that stood near one of the words, and the first few of each form. */
  around(words: readonly string[], forms: readonly Form[]): Seen[] {
    return forms.flatMap((form) =>
      [...words, `form ${form}`].flatMap((word) => this.#byWord.get(`${word} ${form}`) ?? []),
    );
  }

  isUsable(text: string): boolean {
    return this.mayKeep(text);
  }
}
