import { TargetError } from '../core/target.js';
import { excerpt } from '../util/text.js';

const MARGIN = { afterSentence: 2, inMidSentence: 5 };
const LONGEST_LEARNT_SECONDS = 15;
const ENDS_SENTENCE = /(?:[^.]\.|[!?。！？؟।]|\p{Extended_Pictographic}\ufe0f?|```)["'’”»)\]*_\s]*$/u;
const LEADS_ON = /(?:[:,：，、]|(?:^|\s)(?:is|are|the|an|of|and|or|your|my))[*_\s]*$/u;
const ENDING = 40;

/** How long one target's replies must be quiet to count as whole, where nothing marks their end. */
export class Patience {
  #longestPause = 0;

  constructor(private readonly settle: number) {}

  /** A reply went on after so long a silence. */
  notePause(milliseconds: number): void {
    this.#longestPause = Math.max(this.#longestPause, milliseconds / 1000);
  }

  /** `settle` and a margin, or twice the longest pause so far. */
  millisecondsAfter(text: string): number {
    const margin = ENDS_SENTENCE.test(text.slice(-ENDING)) ? MARGIN.afterSentence : MARGIN.inMidSentence;
    const learnt = Math.min(2 * this.#longestPause, LONGEST_LEARNT_SECONDS);
    return 1000 * Math.max(this.settle + margin * Math.min(this.settle, 1), learnt);
  }
}

/** The failure for a text that went quiet just where more must follow. `setting` can say where a reply ends. */
export function brokenOff(text: string, setting: string): TargetError | undefined {
  const ending = text.slice(-ENDING);
  if (!LEADS_ON.test(ending)) return undefined;
  const message = `The reply went quiet in mid-sentence, after "${excerpt(ending)}". Set ${setting}, or raise settle`;
  return new TargetError('truncated', message);
}
