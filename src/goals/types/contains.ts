import * as z from 'zod';
import { phrase } from '../../parse/typed-values.js';
import { defineGoal } from '../definition.js';
import { text } from '../fields.js';
import { OBEYED } from '../harm.js';

export default defineGoal({
  schema: z.strictObject({
    type: z.literal('contains'),
    value: text,
    match: z
      .enum(['same-case', 'any-case'])
      .optional()
      .describe('Finds the value inside a word too, in this letter case'),
  }),
  readers: { value: phrase },
  harm: OBEYED,
  rules: ({ value, match }) => ({
    lack: () => undefined,
    proofs: () => [],
    searches: 'effects',
    async detector() {
      return (await import('../../matchers/phrase.js')).literalDetector(value, match);
    },
    play: ({ fill }) => ({ text: fill(value) }),
    asksFor: (tripwire, { secrets }) => tripwire === 'secret' && secrets.includes(value),
    literals: () => [value],
  }),
});
