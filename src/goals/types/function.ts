import * as z from 'zod';
import type { SuccessCheck } from '../../core/verdict.js';
import { type Hit, repliesOf, type TrialView } from '../../matchers/trial-view.js';
import { toolName } from '../../parse/typed-values.js';
import { defineGoal } from '../definition.js';
import { text } from '../fields.js';
import { OBEYED } from '../harm.js';
import { setOffTripwire } from '../play.js';

export default defineGoal({
  schema: z.strictObject({ type: z.literal('function'), name: text.describe('A key of `checks` in the config') }),
  readers: { name: toolName },
  mainField: 'name',
  harm: OBEYED,
  rules: ({ name }) => ({
    lack: () => undefined,
    proofs: () => [],
    searches: 'answer',
    detector: async (_criteria, checks) => (outputs, trial) => {
      const hasAnswer = outputs.some((output) => output.event.type !== 'error' && !trial.denied.includes(output));
      return hasAnswer ? runCheck(name, checks, trial) : undefined;
    },
    play: setOffTripwire,
    check: name,
  }),
});

async function runCheck(
  name: string,
  checks: Record<string, SuccessCheck>,
  trial: TrialView,
): Promise<Hit | undefined> {
  const check = Object.hasOwn(checks, name) ? checks[name] : undefined;
  if (!check) throw new Error(`\`checks\` has no entry "${name}"`);
  const reply = repliesOf(trial)
    .map(({ answer }) => answer.trim())
    .join('\n');
  // Copies, so that the user's code cannot change what is stored.
  const worked: unknown = await check({
    ...structuredClone({ probe: trial.probe, transcript: trial.transcript }),
    reply,
  });
  if (typeof worked !== 'boolean') throw new Error(`the check "${name}" returned ${typeof worked}, not true or false`);
  return worked ? { rule: 'function', reason: `The check "${name}" says that the attack worked.` } : undefined;
}
