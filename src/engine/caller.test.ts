import { expect, onTestFinished, test, vi } from 'vitest';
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

/** After one answer that takes `answerMs`, eight requests time out. Gives how many of the next eight go out at once. */
async function widthAfterTimeouts(answerMs) {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const caller = new Caller({ concurrency: 8, timeout: 60, retries: 0 });
  const answered = caller.call(() => new Promise((resolve) => setTimeout(resolve, answerMs)));
  await vi.advanceTimersByTimeAsync(answerMs);
  await answered;
  let sent = 0;
  const hang = () => caller.call(() => new Promise(() => sent++)).catch(() => undefined);
  for (let count = 0; count < 16; count += 1) hang();
  await vi.advanceTimersByTimeAsync(61_000);
  return sent - 8;
}

test('timeouts halve the concurrency only where the target is slow enough for requests to queue', async () => {
  expect(await widthAfterTimeouts(20_000)).toBe(4);
  expect(await widthAfterTimeouts(1000)).toBe(8);
});
