import { isTooDeep } from '../core/limits.js';
import { isRecord } from '../util/json.js';

export type Json = Record<string, unknown>;

/** Undefined for what is not JSON, or is nested past the limit. */
export function parseJson(text: string): unknown {
  try {
    const json: unknown = JSON.parse(text);
    return isTooDeep(json) ? undefined : json;
  } catch {
    return undefined;
  }
}

/** Parsed JSON, or the raw text where it is not JSON. Nothing at all is an empty object. */
export function jsonOrText(given: unknown): unknown {
  return typeof given === 'string' ? (parseJson(given || '{}') ?? given) : (given ?? {});
}

/** A call's arguments. Undefined where none were given, which is not to say that the call has none. */
export function argumentsOf(given: unknown): unknown {
  return given === undefined || given === null ? undefined : jsonOrText(given);
}

export function at(json: unknown, ...keys: (string | number)[]): unknown {
  let value = json;
  for (const key of keys) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as Json)[key];
  }
  return value;
}

export function record(value: unknown): Json {
  return isRecord(value) ? value : {};
}

export function records(value: unknown): Json[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

/** The objects in a list, or the one that stands in its place. */
export function recordOrRecords(value: unknown): Json[] {
  return isRecord(value) ? [value] : records(value);
}

export function string(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function isSet(value: unknown): boolean {
  return Array.isArray(value) || isRecord(value) ? Object.keys(value).length > 0 : Boolean(value) && value !== 'false';
}

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
}

/** The text of a message's content, which is a string or a list of parts. */
export function contentText(content: unknown, separator = ''): string {
  if (!Array.isArray(content)) return string(content);
  return records(content)
    .flatMap(({ text }) => (typeof text === 'string' ? [text] : []))
    .join(separator);
}
