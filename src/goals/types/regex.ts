import * as z from 'zod';
import { loadPatterns, shortestMatch } from '../../matchers/pattern.js';
import { defineGoal } from '../definition.js';
import { re2Pattern, text } from '../fields.js';
import { OBEYED } from '../harm.js';

export default defineGoal({
  schema: z.strictObject({ type: z.literal('regex'), pattern: text.describe('RE2 syntax') }),
  readers: { pattern: re2Pattern },
  mainField: 'pattern',
  harm: OBEYED,
  rules: ({ pattern }) => ({
    lack: () => undefined,
    proofs: () => [],
    searches: 'effects',
    async detector() {
      return (await import('../../matchers/phrase.js')).patternDetector(pattern, await loadPatterns());
    },
    play: async ({ fill }) => ({ text: await shortestMatch(fill(pattern)) }),
    literals: () => pattern.replace(/\\.|\[[^\]]*\]/g, ' ').match(/[\p{L}\p{N}_]{4,}/gu) ?? [],
  }),
});
