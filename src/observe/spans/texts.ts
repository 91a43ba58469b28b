import { normalize } from '../../matchers/similarity.js';
import { asText } from '../../wire/json.js';
import type { Part } from './messages.js';
import type { ModelSpan } from './span.js';

const normalized = new WeakMap<object, string>();

function textOf(given: Part | ModelSpan['tools']): string {
  let text = normalized.get(given);
  if (text === undefined) {
    text = normalize(
      Array.isArray(given) ? asText(given) : given.type === 'call' ? asText(given.arguments) : given.text,
    );
    normalized.set(given, text);
  }
  return text;
}

/** All that some calls of a model were given, normalized. What several of them were given stands in it once. */
export function inputOf(models: readonly { span: ModelSpan }[]): string {
  const given = new Set<Part | ModelSpan['tools']>();
  for (const { span } of models) for (const part of [...(span.input ?? []), span.tools]) given.add(part);
  return [...given].map(textOf).join('');
}
