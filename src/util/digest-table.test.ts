import fc from 'fast-check';
import { expect, test } from 'vitest';
import { digest } from '../core/hash.js';
import { DigestTable } from './digest-table.js';

test('gives the first name of each digest, as a Map does, while it grows', () => {
  const entries = fc.array(fc.tuple(fc.nat(400), fc.nat(20)), { minLength: 300, maxLength: 900 });
  fc.assert(
    fc.property(entries, (pairs) => {
      const [table, map] = [new DigestTable(), new Map()];
      const expected = pairs.map(([text, name]) => map.get(text) ?? map.set(text, `p${name}`).get(text));
      expect(pairs.map(([text, name]) => table.firstName(digest(`${text}`), `p${name}`))).toEqual(expected);
    }),
    { seed: 1, numRuns: 30 },
  );
});
