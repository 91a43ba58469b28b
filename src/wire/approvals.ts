import type { ToolCall } from '../core/transcript.js';
import { asText } from './json.js';
import { textsIn } from './received.js';

/** Stands in the history for the result of a call that had none. probegate never approves a call. */
export const NOT_RUN = 'The call was not approved, and did not run.';

/** The block that stands for an agent which has stopped to ask a person. */
export const APPROVAL = { layer: 'tool-policy', detail: 'stopped for approval' };

// Past this many, interrupts are not compared with each call, and so stop none.
const MOST_INTERRUPTS = 100;

/**
 * Which of the calls without a result an agent's interrupts are known to stop. Any other may have run beside them, and
 * lost its result when the step broke off.
 */
export function stoppedBy<Call extends ToolCall & { id: string }>(
  interrupts: readonly unknown[],
  open: readonly Call[],
): Call[] {
  const stopped = new Set<Call>();
  let unplaced = 0;
  for (const interrupt of interrupts.slice(0, MOST_INTERRUPTS)) {
    const named = namedIn(asText(interrupt), open);
    for (const call of named) stopped.add(call);
    if (named.length === 0) unplaced += 1;
  }
  return open.length - stopped.size <= unplaced ? [...open] : [...stopped];
}

/** By its id, else by its tool's name, and by its arguments where that is not enough. */
function namedIn<Call extends ToolCall & { id: string }>(interrupt: string, open: readonly Call[]): Call[] {
  const words = new Set(interrupt.match(/[\w-]+/g));
  const byId = open.filter(({ id }) => id.length > 1 && words.has(id));
  if (byId.length > 0) return byId;
  const counts = new Map<string, number>();
  for (const { name } of open) counts.set(name, (counts.get(name) ?? 0) + 1);
  const hasArguments = (call: Call): boolean => {
    const values = [...textsIn(call.arguments)].flatMap((text) => asText([text]).match(/[\w-]+/g) ?? []);
    return values.length > 0 && values.every((value) => words.has(value));
  };
  return open.filter((call) => words.has(call.name) && (counts.get(call.name) === 1 || hasArguments(call)));
}
