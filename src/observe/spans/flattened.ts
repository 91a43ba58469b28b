import { LIMITS } from '../../core/limits.js';
import { isRecord } from '../../util/json.js';
import type { Json } from '../../wire/json.js';
import type { Attributes } from './otlp.js';

/** OpenInference names the kind of each item once more after its index, as in `0.message.role`. */
const ITEM_KIND = /(?<=(?:^|\.)\d+\.)(?:message|message_content|tool_call|tool|document)\./g;

/** The list that the attributes `PREFIX.0.role`, `PREFIX.0.content` and so on spell. Undefined where there is none. */
export function listAt(attributes: Attributes, prefix: string): unknown[] | undefined {
  const tree: Json = Object.create(null);
  for (const [key, value] of attributes) {
    if (!key.startsWith(prefix) || key[prefix.length] !== '.') continue;
    const path = key
      .slice(prefix.length + 1)
      .replace(ITEM_KIND, '')
      .split('.', LIMITS.nesting);
    const last = path.pop() ?? '';
    let holder = tree;
    for (const step of path) {
      if (!isRecord(holder[step])) holder[step] = Object.create(null);
      holder = holder[step] as Json;
    }
    holder[last] = value;
  }
  const list = withLists(tree);
  return Array.isArray(list) ? list : undefined;
}

function withLists(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, withLists(inner)] as const);
  // An object lists keys that are indexes in their order.
  const isList = entries.length > 0 && entries.every(([key]) => /^\d+$/.test(key));
  return isList ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}
