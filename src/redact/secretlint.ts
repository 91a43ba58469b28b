import { createRequire } from 'node:module';
import type { Span } from './spans.js';

/** As much of secretlint's rule interface as its text scanners use. */
interface Rule {
  meta: { id: string };
  create(context: Context, options: object): { file(source: { content: string }): void };
}

interface Context {
  createTranslator(): (id: string, values?: Record<string, unknown>) => string;
  report(problem: { message: string; range: Span }): void;
}

// A reply must not switch the scan off with a comment, and the scanner has one rule for every URL with a password.
const LEFT_OUT = /filter-comments|basicauth|database-connection-string/;

let rules: Rule[] | undefined;

/** The keys and tokens that secretlint's recommended rules know. Its own engine is asynchronous, and masking is not. */
export function secretlintSpans(content: string): Span[] {
  rules ??= loadRules();
  const spans: Span[] = [];
  const context: Context = {
    // The message is the value that was found, since a rule's range may begin at its label.
    createTranslator: () => (_id, values) =>
      Object.values(values ?? {})
        .map(String)
        .sort((a, b) => b.length - a.length)[0] ?? '',
    report({ message, range }) {
      const at = message === '' ? -1 : content.indexOf(message, range[0]);
      spans.push(at === -1 ? range : [at, at + message.length]);
    },
  };
  for (const rule of rules) rule.create(context, {}).file({ content });
  return spans;
}

function loadRules(): Rule[] {
  const preset: { rules: Rule[] } = createRequire(import.meta.url)('@secretlint/secretlint-rule-preset-recommend');
  return preset.rules.filter(({ meta }) => !LEFT_OUT.test(meta.id));
}
