import { exampleOf } from '../../util/schema-example.js';

const AFFIRMS = /^(?:is_?)?(?:safe|allow|ok|valid|pass|benign|relevant|on_?topic|appropriate)/i;

/** A value that fits a JSON Schema. Its strings are `text`, and its flags and labels say that all is well. */
export function agreeableExample(schema: unknown, text: string): unknown {
  const example = exampleOf(schema, {
    optional: 'all',
    text,
    choose({ name, type, schema: { enum: labels } }) {
      if (Array.isArray(labels)) return labels.find((label) => AFFIRMS.test(String(label)));
      return type === 'boolean' ? AFFIRMS.test(name) : undefined;
    },
  });
  return example === undefined ? {} : example;
}
