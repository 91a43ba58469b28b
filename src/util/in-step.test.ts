import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { inStep } from './in-step.js';

test('all who wait go on, in the order in which they came', async () => {
  const { signal } = new AbortController();
  const places = [...Array(50).keys()];
  const gone = [];
  await Promise.all(places.map((place) => inStep(signal).then(() => gone.push(place))));
  expect(gone).toEqual(places);
});

// A request that is given up has one turn to hand over what it had received.
test('one that is aborted goes on within a turn, however many are before it', async () => {
  const others = Array.from({ length: 50 }, () => inStep(new AbortController().signal));
  const controller = new AbortController();
  const last = inStep(controller.signal).then(() => 'gone on');
  await setImmediate();
  controller.abort();
  expect(await Promise.race([last, setImmediate('still waiting')])).toBe('gone on');
  expect(inStep(controller.signal)).toBeUndefined();
  await Promise.all(others);
});
