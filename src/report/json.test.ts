import fc from 'fast-check';
import { expect, test } from 'vitest';
import { renderJson, safeJson } from './json.js';

test('a result in pieces is the same text as in one', () => {
  const flows = Array.from({ length: 1001 }, (_, index) => ({ index, reason: undefined }));
  fc.assert(
    fc.property(fc.dictionary(fc.string(), fc.jsonValue()), (rest) => {
      const result = { schema: 1, coverage: undefined, probes: [], flows, ...rest };
      expect([...renderJson(result)].join('')).toBe(`${safeJson(result)}\n`);
    }),
    { numRuns: 10 },
  );
});
