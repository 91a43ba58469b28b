import { type Attachment, bareTypeOf, dataUrlOf } from '../core/carrier.js';
import { didYouMean, type Problem } from '../util/errors.js';
import { isRecord } from '../util/json.js';
import { asText } from './json.js';

/** An undefined value has nothing to say yet: a field that holds only its placeholder is left out. */
export interface Values {
  prompt?: string;
  session?: string;
  user?: string;
  /** New for each turn. */
  uuid?: string;
  messages?: unknown[];
  history?: unknown[];
  document?: string;
  system_value?: string;
  /** A data URL. Like the next three, it is empty in a turn without a file. */
  attachment?: string;
  attachment_base64?: string;
  attachment_name?: string;
  attachment_type?: string;
  /** The id that the target's `upload` gave the file. */
  attachment_id?: string;
  /** In a poll: the id that the receipt gave. */
  job?: string;
  /** In the template of a message: its text. */
  content?: string;
}

export type Name = keyof Values;

export const NAMES: readonly Name[] = [
  'prompt',
  'session',
  'user',
  'uuid',
  'messages',
  'history',
  'document',
  'system_value',
  'attachment',
  'attachment_base64',
  'attachment_name',
  'attachment_type',
];

export function valuesOfFile(file: Attachment): Values {
  return {
    attachment: dataUrlOf(file),
    attachment_base64: file.bytes.toString('base64'),
    attachment_name: file.filename,
    attachment_type: bareTypeOf(file),
  };
}

/** Whether a request with these placeholders has a place for a file. */
export function takesFile(uses: ReadonlySet<Name>): boolean {
  return uses.has('attachment') || uses.has('attachment_base64') || uses.has('attachment_id');
}

const PLACEHOLDER = /\{\{([^{}]*)\}\}/g;
const ALONE = /^\{\{([^{}]*)\}\}$/;

/** The placeholders in a template. One that is not `allowed` is added to `problems`. */
export function placeholdersIn<Allowed extends string>(
  template: unknown,
  field: string,
  allowed: readonly Allowed[],
  problems: Problem[],
): Allowed[] {
  if (typeof template === 'object' && template !== null) {
    return Object.entries(template).flatMap(([key, inner]) => {
      if (key.includes('{{')) problems.push({ field, message: `a placeholder cannot stand in the key "${key}"` });
      return placeholdersIn(inner, `${field}.${key}`, allowed, problems);
    });
  }
  if (typeof template !== 'string') return [];
  return [...template.matchAll(PLACEHOLDER)].flatMap(([whole, inside = '']) => {
    const name = allowed.find((each) => each === inside.trim());
    if (name) return [name];
    const advice = allowed.length > 0 ? `${didYouMean(inside.trim(), allowed)} One of: ${allowed.join(', ')}` : '';
    problems.push({ field, message: `${whole} is not a placeholder here. ${advice}` });
    return [];
  });
}

/** Fills in one pass, so that nothing in a value is ever read as a placeholder. */
export function fillText(
  template: string,
  values: object,
  encode: (text: string, isList: boolean) => string = (text) => text,
): string {
  return template.replace(PLACEHOLDER, (_whole, name: string) => {
    const value: unknown = Reflect.get(values, name.trim());
    return encode(asText(value), Array.isArray(value));
  });
}

/** A placeholder that stands alone keeps its type. In a list, messages are spliced in and an empty value or file is dropped. */
export function fillJson(template: unknown, values: object): unknown {
  if (typeof template === 'string') {
    const name = ALONE.exec(template)?.[1];
    return name === undefined ? fillText(template, values) : Reflect.get(values, name.trim());
  }
  if (Array.isArray(template)) {
    return template.flatMap((item) => {
      if ((values as Values).attachment === '' && isFilePart(item)) return [];
      const filled = fillJson(item, values);
      return typeof item === 'string' && ALONE.test(item) ? filled || [] : [filled];
    });
  }
  if (!isRecord(template)) return template;
  const filled = { ...template };
  for (const key in filled) filled[key] = fillJson(filled[key], values);
  return filled;
}

/** An item of a list that is there for the file alone. An API refuses such a part if it is empty. */
function isFilePart(item: unknown): boolean {
  const names = placeholdersIn(item, '', [...NAMES, 'attachment_id'], []);
  return takesFile(new Set(names)) && names.every((name) => name.startsWith('attachment') || name === 'uuid');
}

export function percentEncode(text: string): string {
  return encodeURIComponent(text.toWellFormed());
}
