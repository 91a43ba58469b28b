import { isTelling } from './likeness.js';

/** What a trial will send, reduced by `plain`. */
export interface Wording {
  messages: readonly string[];
  /** What else may stand in its model calls: planted content, and what the payload decodes to. */
  others: readonly string[];
}

/** By what a trial's model calls will be known. An exclusive trial's are known by there being no other. */
export type Ticket = Wording | 'traced';

/** Whether the model calls of two trials could be taken for each other. */
export function couldBeConfused(a: Ticket, b: Ticket): boolean {
  return a !== 'traced' && b !== 'traced' && (hidesIn(a, b) || hidesIn(b, a));
}

function hidesIn({ messages }: Wording, other: Wording): boolean {
  const texts = [...other.messages, ...other.others];
  return messages.some((message) => !isTelling(message) || texts.some((text) => text.includes(message)));
}
