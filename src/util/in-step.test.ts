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

test('while the process is busy, those who come in one turn after another go on together', async () => {
  const { signal } = new AbortController();
  // Whether it is busy is known after a whole window, and the first may have been idle.
  for (let windows = 0; windows < 2; windows += 1) {
    for (const end = performance.now() + 260; performance.now() < end; );
    await inStep(signal);
  }
  let come = 0;
  const comeByThen = [];
  for (; come < 10; await setImmediate()) {
    come += 1;
    comeByThen.push(inStep(signal).then(() => come));
  }
  expect(await Promise.all(comeByThen)).toEqual(Array(10).fill(10));
});
