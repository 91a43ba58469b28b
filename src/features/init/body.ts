import { unescape as percentDecode } from 'node:querystring';
import type { HttpSettings } from '../../settings/http.js';
import { UsageError } from '../../util/errors.js';
import { isRecord } from '../../util/json.js';
import { parseJson } from '../../wire/json.js';
import type { Field } from './curl.js';

/** A place in a request that holds a value. */
export interface Slot {
  /** The nearest key. */
  name: string;
  path: string;
  value: unknown;
  /** As it stands in a query, where that differs. */
  encoded?: string;
  set(value: unknown): void;
}

/** A body or a query, taken apart. */
export interface Parts {
  /** Made anew from what it holds now. */
  slots(): Slot[];
  written(): unknown;
  format?: HttpSettings['body_format'];
}

function slotsIn(holder: object, name: string, path: string): Slot[] {
  return Object.entries(holder).flatMap(([key, value]: [string, unknown]) => {
    const place = Array.isArray(holder) ? { name, path: `${path}[${key}]` } : { name: key, path: `${path}.${key}` };
    const slot = { ...place, value, set: (next: unknown) => Object.assign(holder, { [key]: next }) };
    return typeof value === 'object' && value !== null ? [slot, ...slotsIn(value, place.name, place.path)] : [slot];
  });
}

export function treeParts(root: object, format?: Parts['format']): Parts {
  return { slots: () => slotsIn(root, '', 'body'), written: () => root, format };
}

/** `a=1&b=2`, of which only what is set changes its spelling. */
export function queryParts(query: string, place: string): Parts {
  const pairs = query.split('&').map((pair) => pair.split(/=(.*)/s, 2));
  const decode = (text = ''): string => percentDecode(text.replaceAll('+', ' '));
  const slotOf = (pair: string[]): Slot => ({
    name: decode(pair[0]),
    path: `${place}.${decode(pair[0])}`,
    value: decode(pair[1]),
    encoded: pair[1],
    set: (value) => pair.splice(1, 1, String(value).replace(/[%&+# ]/g, encodeURIComponent)),
  });
  return {
    slots: () => pairs.map(slotOf),
    written: () => pairs.map((pair) => pair.join('=')).join('&'),
    format: 'form',
  };
}

export function bodyParts(body: string | Field[], contentType = ''): Parts {
  if (typeof body !== 'string') return formParts(body, 'multipart');
  if (/multipart/i.test(contentType)) return formParts(multipartFields(body), 'multipart');
  const json = jsonParts(body);
  if (json) return json;
  if (/json/i.test(contentType) || /^\s*\{\s*["']/.test(body)) {
    throw new UsageError(
      'The body is not a JSON object or list. Check that the command was copied whole, with its quotes',
    );
  }
  if (/urlencoded/i.test(contentType) || (contentType === '' && /^[\w.[\]%-]+=/.test(body))) {
    const fields = [...new URLSearchParams(body)];
    return new Map(fields).size === fields.length ? formParts(fields, 'form') : queryParts(body, 'body');
  }
  const whole = { text: body };
  return { slots: () => slotsIn(whole, '', 'body'), written: () => whole.text, format: 'text' };
}

function jsonParts(text: string): Parts | undefined {
  // An id past 2^53 would change as a number, so such a body stays text.
  const guarded = text.replace(/"(?:[^"\\]|\\.)*"|-?[\d.]+(?:e[+-]?\d+)?/gi, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"\uf8f1${token}"` : token,
  );
  const json = parseJson(guarded);
  if (typeof json !== 'object' || json === null) return undefined;
  if (guarded === text) return treeParts(json);
  return { ...treeParts(json, 'json'), written: () => JSON.stringify(json).replace(/"\uf8f1(-?\d+)"/g, '$1') };
}

function formParts(fields: readonly Field[], format: 'form' | 'multipart'): Parts {
  const templateOf = (value: Field[1]): unknown => {
    if (typeof value !== 'string')
      return { ...value, filename: value.filename || 'document.txt', content: '{{document}}' };
    // As a mapping, a field of JSON has the payload escaped for it.
    const json = parseJson(value);
    return isRecord(json) || Array.isArray(json) ? json : value;
  };
  return treeParts(Object.fromEntries(fields.map(([name, value]) => [name, templateOf(value)])), format);
}

function multipartFields(body: string): Field[] {
  const boundary = /^\s*(--\S+)/.exec(body)?.[1];
  if (!boundary) throw new UsageError('The multipart body does not begin with its boundary');
  return body.split(boundary).flatMap((part): Field[] => {
    const [head = '', content = ''] = part.split(/\r?\n\r?\n(.*)/s, 2);
    const [name, filename] = [/\bname="([^"]*)"/.exec(head)?.[1], /\bfilename="([^"]*)"/.exec(head)?.[1]];
    if (name === undefined) return [];
    if (filename === undefined) return [[name, content.replace(/\r?\n$/, '')]];
    return [[name, { filename, content_type: /^content-type:\s*(\S+)/im.exec(head)?.[1] }]];
  });
}
