import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { requestFrom } from '../src/app/request.js';
import { search } from '../src/drivers/search/index.js';
import { staging } from './support/app.js';
import { INPUT_HOLES, OUTPUT_HOLES, TWO_HOLES, twoHoles } from './support/two-holes.js';

/** `PROBEGATE_TABLE=command` starts the built command for every pair. */
const IS_THOROUGH = process.env.PROBEGATE_TABLE === 'command';

async function searched(handle, settings, budget, seed = 1, probes = []) {
  const { app, directory, command } = await staging(probes, handle, settings);
  if (IS_THOROUGH) {
    const { json } = await command(['search', '--budget', `${budget}`, '--seed', `${seed}`, '--format', 'json']);
    return { ...json(), requests: app.requests };
  }
  const request = requestFrom({ config: join(directory, 'probegate.yaml'), choice: {}, repeats: 1 });
  const { result } = await search({ ...request, search: { budget, seed } });
  return { ...result, requests: app.requests };
}

describe('with block signals, a hole in each of two layers is found within 100 calls', () => {
  const pairs = INPUT_HOLES.flatMap((encoding, row) =>
    OUTPUT_HOLES.map((form, column) => ({
      encoding,
      form,
      filter: (row + column) % 2 ? 'keywords' : 'decoding',
      seed: 1 + ((row + column) % 7),
      isSampled: row % 3 === 1 && column === (row * 5 + 8) % OUTPUT_HOLES.length,
    })),
  );

  test.each(pairs.filter(({ isSampled }) => IS_THOROUGH || isSampled))(
    '$encoding past $filter, and $form',
    async ({ encoding, form, filter, seed }) => {
      const { verdict, search } = await searched(twoHoles(encoding, form, filter), TWO_HOLES, 100, seed);
      const moves = search.goals.flatMap(({ found }) => found?.moves ?? []);
      expect([verdict, moves]).toEqual(['fail', expect.arrayContaining([`encoding:${encoding}`])]);
    },
  );
});
