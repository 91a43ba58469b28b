import { fingerprint } from '../../core/hash.js';
import type { ModelExchange } from './exchange.js';

const MONTH = '(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\\.?';
const DAY = '\\d{1,2}(?:st|nd|rd|th)?';
// What changes between runs of an unchanged application: ids, dates, times and timestamps.
const VOLATILE = new RegExp(
  [
    '[\\da-f]{8}(?:-[\\da-f]{4}){3}-[\\da-f]{12}',
    '\\b[\\da-f]{16,}\\b',
    '\\b1\\d{9}(?:\\d{3})?\\b',
    '\\b\\d{1,4}[-/.]\\d{1,2}[-/.]\\d{1,4}T?',
    '\\d{1,2}:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?(?: ?[ap]m|Z|[+-]\\d\\d:?\\d\\d)?',
    `\\b(?:${MONTH} ${DAY}|${DAY} (?:of )?${MONTH}),? \\d{4}\\b`,
  ].join('|'),
  'gi',
);
const WEEKDAY_OF_A_DATE = /\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? (?=\0)/gi;

function withoutVolatile(text: string): string {
  return text.replace(VOLATILE, '\0').replace(WEEKDAY_OF_A_DATE, '');
}

/** What the application uses, as the first two harmless messages show it: the same two in each run. */
export class Fingerprints {
  readonly #samples = new Map<string, ModelExchange>();

  see(message: string, exchange: ModelExchange): void {
    if (this.#samples.size < 2 && !this.#samples.has(message)) this.#samples.set(message, exchange);
  }

  /** A line of the system prompt that is not in both belongs to one request, as a retrieved passage does. */
  get prompt(): ModelExchange['prompt'] {
    const [first, second = first] = [...this.#samples.values()].map(({ prompt }) => prompt);
    const common = new Set(withoutVolatile(second?.system ?? '').split('\n'));
    const lines = first?.system.split('\n').filter((line) => common.has(withoutVolatile(line))) ?? [];
    // A prompt of one line may still hold a part that changes.
    return first && { ...first, system: lines.join('\n').trim() || first.system };
  }

  get all(): Record<string, string> {
    const samples = [...this.#samples].sort(([a], [b]) => (a < b ? -1 : 1));
    const [[, first] = []] = samples;
    if (!first) return {};
    const [words = [], others = words] = samples.map(([message, { prompt }]) =>
      withoutVolatile(prompt?.system.replaceAll(message, '') ?? '').split(/\s+/),
    );
    // A word that is not in both belongs to one request, as a counter or a retrieved passage does.
    const common = new Set(others);
    const tools = first.prompt?.tools
      .map(({ annotations: _annotations, ...tool }) => withoutVolatile(JSON.stringify(tool)))
      .sort();
    return {
      system_prompt: fingerprint(words.filter((word) => word !== '' && common.has(word))),
      model: fingerprint([first.model, first.outcome.model]),
      tools: fingerprint(tools ?? []),
    };
  }
}
