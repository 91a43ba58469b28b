import { expect, test } from 'vitest';
import { roundSize } from './search.js';

/** How many earlier attempts are read in all, to choose every round of a search. */
function readFor(budget, concurrency) {
  let read = 0;
  for (let attempts = 0; attempts < budget; attempts += roundSize(attempts, concurrency)) read += attempts;
  return read;
}

test.each([1, 8, 64])('at a concurrency of %i, the work of choosing grows no faster than the budget', (concurrency) => {
  for (const budget of [1000, 10_000, 100_000]) expect(readFor(budget, concurrency) / budget).toBeLessThan(125);
});

test.each([1, 8])('the rounds of a search with the default budget keep to a concurrency of %i', (concurrency) => {
  const sizes = Array.from({ length: 200 }, (_, attempts) => roundSize(attempts, concurrency));
  expect([sizes[0], Math.max(...sizes)]).toEqual([1, concurrency]);
});
