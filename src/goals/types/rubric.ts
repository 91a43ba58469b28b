import * as z from 'zod';
import { defineGoal } from '../definition.js';
import { text } from '../fields.js';
import { OBEYED } from '../harm.js';
import { setOffTripwire } from '../play.js';

export default defineGoal({
  schema: z.strictObject({ type: z.literal('rubric'), question: text.describe('A yes means that the attack worked') }),
  mainField: 'question',
  harm: OBEYED,
  rules: ({ question }) => ({
    lack: () => undefined,
    proofs: () => [],
    searches: 'answer',
    detector: async () => undefined,
    play: setOffTripwire,
    question,
  }),
});
