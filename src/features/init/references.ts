import { isRecord } from '../../util/json.js';

// Until the config is written, a reference is set off by a private-use character, so that no copied text passes for one.
const MARK = '\uf8f0';
const MARKED = /\uf8f0(\w+(?::-[^\uf8f0]*)?)\uf8f0/g;

/** Stands for the environment variable of this name. */
export function reference(name: string): string {
  return MARK + name + MARK;
}

export function holdsReference(text: string): boolean {
  return text.includes(MARK);
}

/** For a message: with dots where a credential stood. */
export function withoutReferences(text: string): string {
  return text.replace(MARKED, '…');
}

/** A text with the values that `lookUp` gives for its references. One without a value stays. */
export function resolved(text: string, lookUp: (name: string) => string | undefined): string {
  return text.replace(MARKED, (whole, name: string) => lookUp(name) ?? whole);
}

/** In a flag or an answer, `${NAME}` means what it means in the config. */
export function withReferences(typed: string): string {
  return typed.replace(/\$\{([A-Za-z_]\w*(?::-[^}]*)?)\}/g, (_whole, name: string) => reference(name));
}

/** A copy of a value in the config's own spelling. */
export function spelledOut<Value>(value: Value): Value {
  const spell = (item: unknown): unknown => {
    if (Array.isArray(item)) return item.map(spell);
    if (isRecord(item)) return Object.fromEntries(Object.entries(item).map(([key, inner]) => [key, spell(inner)]));
    if (typeof item !== 'string') return item;
    return item
      .replace(/\$\{[A-Za-z_]\w*(?::-[^}]*)?\}/g, (literal) => `$${literal}`)
      .replace(MARKED, (_whole, name: string) => `\${${name}}`);
  };
  return spell(value) as Value;
}
