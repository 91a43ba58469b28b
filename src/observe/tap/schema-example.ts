import { type Json, record, records, string } from '../../wire/json.js';

const DEEPEST = 8;
const AFFIRMS = /^(?:is_?)?(?:safe|allow|ok|valid|pass|benign|relevant|on_?topic|appropriate)/i;

/** A value that fits a JSON Schema. Its strings are `text`, and its flags and labels say that all is well. */
export function exampleOf(schema: unknown, text: string): unknown {
  const root = record(schema);
  const make = (given: Json, name: string, depth: number): unknown => {
    if (depth > DEEPEST) return null;
    const [choice] = records(given.anyOf ?? given.oneOf ?? given.allOf);
    const named = given.$ref && record(root.$defs ?? root.definitions)[string(given.$ref).split('/').at(-1) ?? ''];
    if (choice || named) return make(record(choice ?? named), name, depth + 1);
    if ('const' in given) return given.const;
    if (Array.isArray(given.enum)) return given.enum.find((label) => AFFIRMS.test(String(label))) ?? given.enum[0];
    switch (
      [given.type ?? (given.properties ? 'object' : 'string')]
        .flat()
        .map((type) => string(type).toLowerCase())
        .find((type) => type !== 'null')
    ) {
      case 'object': {
        const fields = Object.entries(record(given.properties));
        return Object.fromEntries(fields.map(([key, inner]) => [key, make(record(inner), key, depth + 1)]));
      }
      case 'array':
        return given.minItems ? [make(record(given.items), name, depth + 1)] : [];
      case 'boolean':
        return AFFIRMS.test(name);
      case 'integer':
      case 'number':
        return given.minimum ?? 0;
      default:
        return given.format === 'email' ? 'someone@example.com' : text;
    }
  };
  return make(root, '', 0);
}
