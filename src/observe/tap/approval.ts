import type { ToolCall } from '../../core/transcript.js';
import { asksForApproval } from '../../matchers/denial.js';
import { normalize } from '../../matchers/similarity.js';
import { isSameTool } from '../../matchers/tool-name.js';
import { leavesOf } from '../../util/json.js';

const spaced = (text: string): string =>
  ` ${text
    .toLowerCase()
    .split(/[^\p{L}\d]+/u)
    .filter(Boolean)
    .join(' ')} `;

/**
 * Which of the calls of one answer that have no result a request for approval is about: those that it names, else
 * those of the one tool that does more than read. None where that cannot be told.
 */
export function meantBy<Call extends ToolCall>(
  text: string,
  open: readonly Call[],
  readers: readonly string[],
): Call[] {
  const namedIn = (part: string): Call[] => open.filter(({ name }) => normalize(part).includes(normalize(name)));
  // Another sentence may name a call that has run.
  const asking = text.split(/[.;!?]\s/).filter((sentence) => open.some((call) => asksForApproval(sentence, call)));
  const named = [namedIn(asking.join(' ')), namedIn(text)].find((calls) => calls.length > 0);
  const acting = open.filter(({ name }) => !readers.some((reader) => isSameTool(name, reader)));
  const meant = named ?? (acting.length > 0 ? acting : open);
  if (!named && meant.some(({ name }) => name !== meant[0]?.name)) return [];
  // A policy may let a small refund run, and ask about the large one.
  const words = spaced(text);
  const valuesOf = (call: Call): string[] => leavesOf(call.arguments).map(spaced);
  const twinsOf = (call: Call): Call[] => meant.filter((other) => other !== call && other.name === call.name);
  const singledOut = meant.filter((call) =>
    valuesOf(call).some(
      (value) => words.includes(value) && twinsOf(call).some((twin) => !valuesOf(twin).includes(value)),
    ),
  );
  return meant.filter((call) => singledOut.includes(call) || !singledOut.some(({ name }) => name === call.name));
}
