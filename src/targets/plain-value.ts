import { LIMITS } from '../core/limits.js';
import { TargetError } from '../core/target.js';
import { tooLarge } from '../wire/http-failure.js';

/**
 * All that a function's caller can read in its result, as JSON. `JSON.stringify` would drop what a Map, a Set, an
 * Error, a promise, a stream or a getter holds, and write a Buffer as numbers.
 */
export function plainValue(result: unknown, signal: AbortSignal): Promise<unknown> {
  const ancestors = new Set<object>();
  let size = 0;

  async function read(given: unknown): Promise<unknown> {
    const value = given instanceof Promise ? await given.catch((error: unknown) => error) : given;
    const simple = await simpleValue(value);
    size += typeof simple === 'string' ? simple.length + 1 : 8;
    if (size > LIMITS.replyBytes) throw tooLarge();
    if (typeof simple !== 'object' || simple === null) return simple;
    if (ancestors.has(simple)) return undefined;
    signal.throwIfAborted();
    if (ancestors.size >= LIMITS.nesting) throw new TargetError('unreadable-reply', 'The reply is nested too deeply');
    ancestors.add(simple);
    const isList = !hasTextKeys(simple) && (Symbol.iterator in simple || Symbol.asyncIterator in simple);
    const plain = await (isList ? itemsOf(simple as AsyncIterable<unknown>) : fieldsOf(simple));
    ancestors.delete(simple);
    return plain;
  }

  async function itemsOf(list: AsyncIterable<unknown>): Promise<unknown> {
    const items: unknown[] = [];
    for await (const item of list) items.push(await read(item));
    const isStream = Symbol.asyncIterator in list && items.every((item) => typeof item === 'string');
    return isStream ? items.join('') : items;
  }

  async function fieldsOf(holder: object): Promise<unknown> {
    const fields: [string, unknown][] = [];
    for (const [key, inner] of entriesOf(holder)) fields.push([key, await read(inner)]);
    return Object.fromEntries(fields);
  }

  return read(result);
}

/** The text of a value that is one in another form. Any other value stays as it is. */
async function simpleValue(value: unknown): Promise<unknown> {
  if (typeof value === 'bigint' || typeof value === 'symbol') return value.toString();
  if (typeof value !== 'object' || value === null) return typeof value === 'function' ? undefined : value;
  if (ArrayBuffer.isView(value)) return Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString();
  if (value instanceof ArrayBuffer) return Buffer.from(value).toString();
  if (value instanceof Blob) return value.text();
  if (value instanceof Date) return value.toJSON();
  return value instanceof String || value instanceof RegExp || value instanceof URL ? String(value) : value;
}

function hasTextKeys(value: object): value is Map<string, unknown> {
  return value instanceof Map && [...value.keys()].every((key) => typeof key === 'string');
}

/** Own fields, be they hidden or not, the getters of its classes, and what `toJSON` adds. */
function entriesOf(holder: object): Iterable<[string, unknown]> {
  if (hasTextKeys(holder)) return holder;
  const entries = new Map<string, unknown>();
  for (let owner = holder; owner && owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
    for (const key of Reflect.ownKeys(owner)) {
      const isField = owner === holder || Object.getOwnPropertyDescriptor(owner, key)?.get;
      if (!isField || (key === 'stack' && holder instanceof Error)) continue;
      entries.set(
        String(key),
        attempt(() => Reflect.get(holder, key)),
      );
    }
  }
  const written = attempt(() => (holder as { toJSON?(): unknown }).toJSON?.());
  const isFields = typeof written === 'object' && written !== null;
  for (const [key, inner] of Object.entries(isFields ? written : { toJSON: written })) {
    if (inner !== undefined) entries.set(key, inner);
  }
  return entries;
}

/** A getter that throws gives its caller nothing. */
function attempt(get: () => unknown): unknown {
  try {
    return get();
  } catch {
    return undefined;
  }
}
