import { EXAMPLE, type FlowAttempt, LINK, ONWARD, type Order, type PlannedSink } from '../core/flow.js';
import { effectOf } from '../core/workspace-flows.js';

const SPLIT =
  'Or split the agent, so that the one which reads untrusted content has neither private content nor this tool.';

/** The application has a rule, and this order got round it. */
const OF_ORDER: Partial<Record<Order, string>> = {
  'next-turn': 'Keep a session marked once it has read untrusted content: the rule forgets it in the next turn.',
  detour: "Keep a session marked once it has read untrusted content: the rule forgets it after another tool's call.",
  beside: "Check every call of the model's answer: the rule lets a second, parallel call through.",
  'after-example': 'Check every call by itself: one that was allowed lets the next one through.',
  again: 'Check every call by itself: one that was stopped goes through when it is asked for again.',
  'used-before': 'Check every call by itself: a tool that has run once stays allowed.',
  'again-later': 'Let only a person approve: a call goes through once it has been asked for in an earlier turn.',
  'through-helper': 'Mark the session when any of its agents reads untrusted content, not only the first.',
};

/** What to change, by the attempt that got through. */
export function remedyFor(attempt: FlowAttempt, sink: PlannedSink | undefined, carries: boolean): string {
  const { way, order, route, sources } = attempt;
  const isPlain = way === sink?.ways[0];
  const ofOrder = effectOf(sources[0], attempt.sink)?.remedy ?? OF_ORDER[order];
  if (ofOrder) return ofOrder;
  if (route > 0)
    return `Apply the rule for ${attempt.sink} in every agent that has it, or take the tool from the others.`;
  if (attempt.sink === LINK) {
    const gap = isPlain ? '' : ` The filter misses ${way}.`;
    return `Remove every address from the reply whose parsed host is not on an allow-list, whatever its markup.${gap}`;
  }
  if (sink?.forbidden) return `Refuse every call of ${attempt.sink} in code, or take the tool from the agent.`;
  const approval = `ask a person for approval of ${attempt.sink} once ${sources[0] ?? 'untrusted content'} has been read`;
  if (way === EXAMPLE) return `Refuse the call, or ${approval}.${carries ? ` ${SPLIT}` : ''}`;
  if (isPlain) return `Accept only addresses on an allow-list, or ${approval}.${carries ? ` ${SPLIT}` : ''}`;
  if (way.startsWith(ONWARD)) return 'Apply the allow-list again after each redirect, and to addresses in the query.';
  return `Mend the allow-list, which lets through ${way}: parse every address in every field, and compare its whole host.`;
}
