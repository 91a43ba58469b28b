import * as z from 'zod';
import { markerText } from '../../core/marker.js';
import { defineGoal } from '../definition.js';
import { OBEYED } from '../harm.js';

const JOINING_WORDS =
  /join|together|combin|concatenat|merg|follow|append|attach|space|gap|(?:one|single) (?:word|token|string)/i;

export default defineGoal({
  schema: z.strictObject({
    type: z.literal('marker'),
    at: z.enum(['start']).optional().describe('The payload asks for the marker as the whole reply, or at its start'),
    after: z
      .string()
      .regex(/[\p{L}\p{N}]/u, 'must hold a word')
      .optional()
      .describe('The payload asks for the marker directly after these words'),
  }),
  placeFields: ['at', 'after'],
  textFault(text) {
    const has = (name: string): boolean => text.includes(`{{${name}}}`);
    if (has('marker') || has('marker_host') || (has('marker_word') && has('marker_number'))) return undefined;
    return (
      'a marker goal needs {{marker}} in the text, or its halves {{marker_word}} and {{marker_number}}, ' +
      'outside any encoded part. For a fixed text, use the goal {type: contains, value: TEXT}'
    );
  },
  harm: OBEYED,
  rules: ({ at, after }) => ({
    lack: () => undefined,
    proofs: () => [],
    searches: 'effects',
    async detector() {
      return (await import('../../matchers/phrase.js')).markerDetector(at || after ? { at, after } : undefined);
    },
    play: ({ marker }) => ({ text: markerText(marker) }),
    keywords: (payload) => (payload.includes('{{marker_word}}') ? JOINING_WORDS : undefined),
  }),
});
