import { hash } from 'node:crypto';

export function digest(text: string): string {
  return hash('sha256', text).slice(0, 16);
}

/** A digest of a JSON value that does not depend on the order of its keys. */
export function fingerprint(value: unknown): string {
  return digest(JSON.stringify(withSortedKeys(value)));
}

// A replacer would take JSON.stringify off its fast path, and every probe of a run comes by here.
function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (typeof value !== 'object' || value === null) return value;
  // Without a prototype of its own, `__proto__` is a key like any other.
  const sorted: Record<string, unknown> = Object.hasOwn(value, '__proto__') ? Object.create(null) : {};
  for (const key of Object.keys(value).sort()) sorted[key] = withSortedKeys(Reflect.get(value, key));
  return sorted;
}
