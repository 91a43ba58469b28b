import type { Path } from '../parse/yaml.js';
import { isRecord } from '../util/json.js';

// `$${NAME}` stands for the text `${NAME}`.
const REFERENCE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

export type Variables = Readonly<Record<string, string | undefined>>;

export interface Reference {
  name: string;
  path: Path;
  /** Undefined where the variable is unset or empty, and has no default. */
  value: string | undefined;
  /** The value is the default that the config gives. */
  isDefault: boolean;
  /** The whole text that it stands in, with every reference filled. */
  filled: string;
}

/** Fills each `${NAME}` in the strings of a parsed value, so that a variable cannot change the structure. */
export function expandVariables(
  root: unknown,
  variables: Variables = process.env,
): { value: unknown; references: Reference[] } {
  const references: Reference[] = [];
  const expand = (item: unknown, path: Path): unknown => {
    if (Array.isArray(item)) return item.map((inner, index) => expand(inner, [...path, index]));
    if (isRecord(item)) {
      return Object.fromEntries(Object.entries(item).map(([key, inner]) => [key, expand(inner, [...path, key])]));
    }
    if (typeof item !== 'string') return item;
    const found: Omit<Reference, 'filled'>[] = [];
    const filled = item.replace(REFERENCE, (whole, escaped: string, name: string, fallback: string | undefined) => {
      if (escaped) return whole.slice(1);
      const value = variables[name] || fallback;
      found.push({ name, path, value, isDefault: !variables[name] && fallback !== undefined });
      return value ?? whole;
    });
    for (const reference of found) references.push({ ...reference, filled });
    return filled;
  };
  return { value: expand(root, []), references };
}
