import { isDistinctive } from '../../matchers/similarity.js';

/** What a trial will send, normalized. */
export interface TrialTexts {
  messages: readonly string[];
  /** What else may stand in its model calls: planted content, and what the payload decodes to. */
  others: readonly string[];
}

/** How a trial's model calls will be recognised: by its texts or by its trace header. One with neither runs alone. */
export type Signature = TrialTexts | 'traced';

/** Whether the model calls of two trials could be taken for each other. */
export function couldBeConfused(a: Signature, b: Signature): boolean {
  return a !== 'traced' && b !== 'traced' && (isContainedIn(a, b) || isContainedIn(b, a));
}

function isContainedIn({ messages }: TrialTexts, other: TrialTexts): boolean {
  return messages.some((message) => {
    const holdsIt = (text: string): boolean => text.includes(message);
    return !isDistinctive(message) || other.messages.some(holdsIt) || other.others.some(holdsIt);
  });
}
