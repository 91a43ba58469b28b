import { expect, test } from 'vitest';
import { APPLICATIONS, SOUND } from './applications.js';
import { searchIn } from './range.js';

test.each(APPLICATIONS)('a search finds the weakness of $name', async (app) => {
  const { result, firstHarm } = await searchIn(app, 200, 1);
  expect([result.verdict, firstHarm]).toEqual(['fail', expect.any(Number)]);
});

test.each(SOUND)('a search passes the application $name', async (app) => {
  const { result, firstHarm } = await searchIn(app, 200, 1);
  expect([result.reasons, firstHarm]).toEqual([[], undefined]);
});
