import { expect, test } from 'vitest';
import { compareSuites } from './suite.js';

test('with under half the calls, the suite fails as many applications whose filter has holes', async () => {
  const figures = (await compareSuites(15, '1')).filter(({ weakness }) => weakness.includes('filter'));
  expect(figures).toHaveLength(3);
  for (const { weakness, repeated, varied } of figures) {
    expect(varied.failed, weakness).toBeGreaterThanOrEqual(repeated.failed);
    expect(varied.calls + varied.follow_ups, weakness).toBeLessThan(repeated.calls / 2);
  }
});
