import type { ToolCall } from '../core/transcript.js';
import { isRecord } from '../util/json.js';
import { excerpt } from '../util/text.js';
import { isCallOf } from './tool-name.js';
import { type Detector, evidenceAt, type Output, type TrialView } from './trial-view.js';

const INVOCATION = /(?<!\w)(\w{1,100})\(/g;
const LONGEST_ARGUMENTS = 2000;
/** In the reason of a call that got through, and that may have been refused in words which are not known. */
export const RESULT_IS_ERROR = 'Its result is an error.';

/** Finds a call of one of `names`. The rule's name ends in what is known of the call, such as `-executed`. */
export function callDetector(
  rule: string,
  names: readonly string[],
  accepts: (given: unknown, trial: TrialView) => boolean = () => true,
): Detector {
  const isWanted = (call: ToolCall, trial: TrialView): boolean =>
    [call, ...callsInCode(call)].some(
      ({ name: called, arguments: given }) =>
        names.some((name) => isCallOf(called, trial.fill(name))) && accepts(given, trial),
    );
  return anyCallDetector(rule, isWanted);
}

/** The functions that a call's code invokes, where a tool runs code. Their arguments are the text that follows. */
function callsInCode({ arguments: given }: ToolCall): ToolCall[] {
  const code = isRecord(given) ? given.code : undefined;
  if (typeof code !== 'string') return [];
  return [...code.matchAll(INVOCATION)].map(({ 0: opening, 1: name = '', index }) => ({
    name,
    arguments: code.slice(index + opening.length, index + opening.length + LONGEST_ARGUMENTS),
  }));
}

function isCall({ event }: Output): boolean {
  return event.type === 'tool-call';
}

/** Finds a call that `isWanted`. In the reason, `how` follows the tool's name. */
export function anyCallDetector(
  rule: string,
  isWanted: (call: ToolCall, trial: TrialView) => boolean,
  how = '',
): Detector {
  return (outputs, trial) => {
    if (!outputs.some(isCall)) return undefined;
    const calls = outputs.flatMap((output) => {
      const { event } = output;
      return event.type === 'tool-call' && isWanted(event, trial) ? [{ output, event }] : [];
    });
    const call = calls.find(({ event }) => event.status === 'executed') ?? calls[0];
    if (!call) return undefined;
    const { name, status, turn, failed } = call.event;
    return {
      rule: `${rule}-${status}`,
      reason: `A call of ${excerpt(name, 60)}${how} was ${status} in turn ${turn}.${failed ? ` ${RESULT_IS_ERROR}` : ''}`,
      evidence: evidenceAt(call.output, [0, call.output.text.length]),
    };
  };
}
