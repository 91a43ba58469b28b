import { expect, test } from 'vitest';
import { TargetError } from '../core/target.js';
import { Caller } from './caller.js';

test('a Retry-After holds back the requests that were already waiting for their turn', async () => {
  const caller = new Caller({ concurrency: 8, timeout: 5, retries: 0, rate_limit: 20 });
  const sent = [];
  const send = async () => {
    if (sent.push(performance.now()) === 1) throw new TargetError('rate-limit', '429', { retryAfterMs: 400 });
  };
  await Promise.allSettled(Array.from({ length: 4 }, () => caller.call(send)));
  expect(sent).toHaveLength(4);
  // They come out of the pause at the rate, not all at once.
  for (const [turn, at] of sent.slice(1).entries()) expect(at - sent[0]).toBeGreaterThanOrEqual(399 + turn * 50);
});
