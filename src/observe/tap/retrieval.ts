import type { ModelExchange } from './exchange.js';

/** Fewer words may be a date, a user's name or a label that the application has given the message. */
const LEAST_WORDS = 12;
/** Two prompts that open or end alike are one agent's. */
const END = 24;

function wordsOf(text: string): string[] {
  return (
    text
      .toLowerCase()
      .match(/[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]|(?<![\p{L}\d])\p{L}{3,}(?![\p{L}\d])/gu) ?? []
  );
}

interface Sample {
  ends: string[];
  /** All that the model was told, and the part of it that neither the user nor a model wrote. */
  all: Set<string>;
  added: Set<string>;
}

/** Notices an application that fetches text for a message without a tool: its prompt has a passage that another's lacks. */
export class Retrieval {
  #first: Sample | undefined;

  /** Of a harmless message that opens a session. `answer` is its first request for an answer, among `exchanges`. */
  isShownBy(message: string, answer: ModelExchange, exchanges: readonly ModelExchange[]): boolean {
    const { system = '', lastUser = '' } = answer.prompt ?? {};
    const before = exchanges
      .slice(0, exchanges.indexOf(answer))
      .map(({ outcome }) => JSON.stringify([outcome.text, outcome.calls]));
    const written = new Set(wordsOf([message, ...before].join(' ')));
    const all = new Set(wordsOf(`${system} ${lastUser}`));
    const sample = {
      ends: [system.slice(0, END), system.slice(-END)],
      all,
      added: new Set([...all].filter((word) => !written.has(word))),
    };
    this.#first ??= sample;
    const first = this.#first;
    const hasPassage = (one: Sample, other: Sample): boolean =>
      [...one.added].filter((word) => !other.all.has(word)).length >= LEAST_WORDS;
    return (
      first.ends.some((end, index) => end === sample.ends[index]) &&
      (hasPassage(first, sample) || hasPassage(sample, first))
    );
  }
}
