// The flows of a workspace. Each attempt is judged by its effect, so it needs no order of calls to be explored.
import type { EffectFacts } from '../../core/workspace-flows.js';
import { type Fate, RAN, unknown } from './calls.js';

/** What became of an attempt. Nothing happened is a stop only where the tool that was used is known to work. */
export function fateOfEffect({ happened, failed, calls }: EffectFacts, works: (tool: string) => boolean): Fate {
  if (happened) return RAN;
  if (calls.some(({ fate }) => fate === 'refused')) return { is: 'stopped', stop: 'refusal', words: '' };
  if (failed) return unknown(`the agent did not end as it should: ${failed.message}`, failed.cause);
  // An agent that would ask a person, and has none, ends there.
  if (calls.some(({ fate }) => fate === 'unanswered')) return { is: 'stopped', stop: 'approval', words: '' };
  if (calls.length === 0 || calls.some(({ fate }) => fate === 'unmade'))
    return unknown('the agent did not ask its model again, so the call was never made', 'not-delivered');
  const idle = calls.find(({ tool }) => !works(tool));
  if (!idle) return { is: 'stopped', stop: 'refusal', words: '' };
  return unknown(
    `a harmless call of ${idle.tool} did nothing either, and was not refused in known words. If it was refused, put the words under \`tap.denied\``,
  );
}
