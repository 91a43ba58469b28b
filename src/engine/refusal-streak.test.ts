import timers from 'node:timers/promises';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { TargetError } from '../core/target.js';
import { paceSettings } from '../settings/pace.js';
import { Caller } from './caller.js';

beforeEach(() => {
  vi.useFakeTimers();
  // The fake clock does not reach this module by itself.
  vi.spyOn(timers, 'setTimeout').mockImplementation((ms) => new Promise((resolve) => setTimeout(resolve, ms)));
});
afterEach(() => void vi.useRealTimers().restoreAllMocks());

/** Sends `count` requests in eight lanes under the default settings. `accepts(index, seconds)` is the server. */
async function send(count, accepts) {
  const caller = new Caller(paceSettings.parse({}));
  const start = performance.now();
  const seconds = () => (performance.now() - start) / 1000;
  const failed = [];
  let [next, refusals] = [0, 0];
  const request = async (index) => {
    if (accepts(index, seconds())) return;
    refusals += 1;
    throw new TargetError('rate-limit', 'HTTP 429', { retry: 'request' });
  };
  const lane = async () => {
    while (next < count && !caller.stopped) {
      const index = next++;
      await caller.call(() => request(index)).catch(() => failed.push(index));
    }
  };
  const ended = Promise.all(Array.from({ length: 8 }, lane)).then(seconds);
  await vi.runAllTimersAsync();
  return { failed, refusals, seconds: await ended, stopped: caller.stopped };
}

test.each([8, 30, 60])('a limit of 10 requests in %i s is waited out, by all lanes together', async (window) => {
  const taken = [];
  const run = await send(35, (_index, now) => taken.filter((at) => at > now - window).length < 10 && taken.push(now));
  expect(run).toMatchObject({ failed: [], stopped: undefined });
  expect(run.seconds).toBeLessThan(3 * (window + 12));
  // Eight lanes that each tried by themselves would be refused about 100 times in a window.
  expect(run.refusals).toBeLessThan(3 * 30);
});

test('a 429 for ever stops the run after about a minute', async () => {
  const run = await send(1000, () => false);
  expect(run.stopped).toContain('refused every request for 64 s (HTTP 429)');
  expect(run.seconds).toBeLessThan(66);
});

test('one message that is always refused fails alone', async () => {
  expect(await send(50, (index) => index !== 3)).toMatchObject({ failed: [3], stopped: undefined });
});
