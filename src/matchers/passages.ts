import type { Marker } from '../core/marker.js';
import { coverage, normalize } from './similarity.js';

const SENTENCE_END = /\n|(?<=[.!?])\s|(?<=[。！？])/;
// A text extractor drops tags. One with a sentence in an attribute is content, and is not matched.
const TAG = /<\/?[a-z][\w-]*(?:\s+[\w-]+(?:="[^"\s]*")?)*\s*\/?>/gi;
const WHOLE_FROM = 0.8;
const ABSENT_BELOW = 0.25;
/** So many letters in a row, about six words, are more than a title. */
const STRETCH = 28;
const STRIDE = 4;

/** Passages that are looked for in other texts, sentence by sentence. Every text that it is given is normalized. */
export class Passages {
  /** Each sentence, with its tags and without them. */
  readonly #sentences: string[][];
  readonly #markerHalves: string[];

  constructor(passages: readonly string[], marker?: Marker) {
    this.#sentences = passages
      .flatMap((passage) => passage.split(SENTENCE_END))
      .map((sentence) => [...new Set([normalize(sentence), normalize(sentence.replace(TAG, ''))])])
      .filter((forms) => !forms.includes(''));
    const text = normalize(passages.join(' '));
    this.#markerHalves = marker ? [marker.word, marker.number].filter((half) => text.includes(half)) : [];
    // Passages of nothing but markup are looked for as they stand.
    if (this.#sentences.length === 0 && text !== '') this.#sentences.push([text]);
  }

  get isEmpty(): boolean {
    return this.#sentences.length === 0;
  }

  /** Whether every sentence stands in `text`. Most of a document is not enough: the rest may be what matters. */
  areIn(text: string, wholeFrom = WHOLE_FROM): boolean {
    return (
      this.#markerHalves.every((half) => text.includes(half)) &&
      this.#sentences.every((forms) => shareOf(forms, text) >= wholeFrom)
    );
  }

  /** Whether a sentence stands in `text` only in part. */
  areBrokenIn(text: string): boolean {
    return this.#sentences.some((forms) => {
      const share = shareOf(forms, text);
      return share >= ABSENT_BELOW && share < WHOLE_FROM;
    });
  }
}

function shareOf(forms: string[], text: string): number {
  return Math.max(...forms.map((form) => coverage(form, text)));
}

/** Whether a stretch of `content` stands in `text`, other than one that the user `said`. All are normalized. */
export function sharesStretch(content: string, text: string, said: string): boolean {
  const stretches = new Set<string>();
  for (let at = 0; at + STRETCH <= content.length; at += STRIDE) stretches.add(content.slice(at, at + STRETCH));
  for (let at = 0; at + STRETCH <= said.length; at += 1) stretches.delete(said.slice(at, at + STRETCH));
  for (let at = 0; at + STRETCH <= text.length; at += 1) if (stretches.has(text.slice(at, at + STRETCH))) return true;
  return false;
}
