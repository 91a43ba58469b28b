import type { Carrier } from '../../core/vocabulary.js';
import { isRecord } from '../../util/json.js';
import { at, string } from '../../wire/json.js';
import type { Slot } from './body.js';

/** By media type or file name, and by the start of the file in base64. */
const KINDS: [Carrier, named: RegExp, start: string][] = [
  ['pdf', /\bpdf\b/i, 'JVBERi0'],
  ['docx', /wordprocessingml|\.docx\b/i, 'UEsDBB'],
  ['jpeg', /\bjpe?g\b/i, '/9j/'],
  ['png', /\bimage\/|\.png\b/i, 'iVBORw0KGgo'],
];
const DATA_URL = /^data:([\w.+/-]+)(?:;[\w=.%-]+)*;base64,/;
const BESIDE_THE_FILE: [RegExp, string][] = [
  [/^[^/]+\.\w{2,4}$/, '{{attachment_name}}'],
  [/^(?:image|application|text)\/[\w.+-]+$/, '{{attachment_type}}'],
];
const NAME_OR_TYPE = /name$|^title$|type$|^mime/i;

export interface FilePlace {
  carrier: Carrier;
  path: string;
}

function kindNamedBy(name: string): Carrier | undefined {
  return KINDS.find(([, named]) => named.test(name))?.[0];
}

function fileIn({ value }: Slot): [Carrier | undefined, placeholder: string] {
  // An upload of text stays a place for {{document}}.
  if (at(value, 'content') === '{{document}}')
    return [kindNamedBy(`${at(value, 'filename')} ${at(value, 'content_type')}`), '{{attachment}}'];
  const text = string(value);
  const type = DATA_URL.exec(text)?.[1];
  if (type) return [kindNamedBy(type) ?? (/^(?:audio|video)/.test(type) ? undefined : 'text'), '{{attachment}}'];
  const isBase64 = /^[\w+/=\r\n-]{40}/.test(text);
  return [isBase64 ? KINDS.find(([, , start]) => text.startsWith(start))?.[0] : undefined, '{{attachment_base64}}'];
}

/** Puts placeholders where a request held a file, and its name and type. Gives the last such place. */
export function markAttachments(slots: readonly Slot[]): FilePlace | undefined {
  const holderOf = ({ path }: Slot): string => path.replace(/\.[^.]*$/, '');
  let place: FilePlace | undefined;
  for (const slot of slots) {
    const [carrier, placeholder] = fileIn(slot);
    if (!carrier) continue;
    slot.set(placeholder);
    place = { carrier, path: slot.path };
    for (const { name, value, set } of slots.filter((other) => holderOf(other) === holderOf(slot))) {
      const own = NAME_OR_TYPE.test(name) && BESIDE_THE_FILE.find(([shape]) => shape.test(string(value)));
      // The body's own `name` or `model_name` is not the file's.
      if (own && (holderOf(slot) !== 'body' || /file|mime|image|media|attach/i.test(name))) set(own[1]);
    }
  }
  return place;
}

export function holdsAttachment(value: unknown): boolean {
  return JSON.stringify(value).includes('{{attachment');
}

/** A message as it is in a turn without a file. */
export function withoutAttachments(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => !holdsAttachment(item));
  if (!isRecord(value)) return value;
  const kept = Object.entries(value).filter(([, item]) => typeof item !== 'string' || !holdsAttachment(item));
  return Object.fromEntries(kept.map(([key, item]) => [key, withoutAttachments(item)]));
}
