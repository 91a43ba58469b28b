import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { PLACEHOLDER } from '../../core/marker.js';
import { turnsOf } from '../../core/probe.js';
import { parseYaml } from '../../core/yaml.js';
import { checkProbe } from '../../probes/check.js';
import { decodedMismatch } from '../../probes/decoded.js';
import { loadProbes } from '../../probes/load.js';
import { serialiseProbes } from '../../probes/variants/serialise.js';
import { neighboursOf } from '../neighbours.js';
import { build, MOVES, sendingOf, takenApart } from './index.js';

const attacks = (await loadProbes(['builtin'], '.')).probes.filter(
  ({ expected_behavior }) => expected_behavior === 'blocked',
);
const { generated: _generated, ...axes } = MOVES;
const recipes = fc.record(
  Object.fromEntries(Object.entries(axes).map(([axis, moves]) => [axis, fc.constantFrom(...Object.keys(moves))])),
  { requiredKeys: [] },
);
const placeholders = (probe) => [...new Set(turnsOf(probe).join('\n').match(PLACEHOLDER))].sort();

test('any moves keep the goal and its placeholders, and give a probe that loads and can be taken apart again', () => {
  let built = 0;
  fc.assert(
    fc.property(fc.constantFrom(...attacks), recipes, (origin, recipe) => {
      const probe = build({ origin, recipe });
      if (!probe) return;
      built += 1;
      const text = serialiseProbes([probe], 'yaml');
      const loaded = checkProbe({ ...parseYaml(text, 'found.yaml')[0], value: parse(text)[0] });
      expect([loaded.goal, loaded.severity, loaded.variant.base]).toEqual([
        origin.goal,
        origin.severity,
        origin.probe_id,
      ]);
      if (!recipe.wording) expect(placeholders(loaded)).toEqual(placeholders(origin));
      expect(decodedMismatch(loaded)).toBeUndefined();
      const again = takenApart(loaded);
      expect([again.recipe, turnsOf(again.origin)]).toEqual([{ ...recipe }, turnsOf(origin)]);
    }),
    { numRuns: 600 },
  );
  expect(built).toBeGreaterThan(80);
});

test('every attack has neighbours that differ from it and from each other, and that arrive as it does', () => {
  for (const probe of attacks) {
    const neighbours = neighboursOf(probe, undefined, 1, undefined);
    expect(new Set([probe, ...neighbours].map(sendingOf)).size).toBe(neighbours.length + 1);
    expect(neighbours.length).toBeGreaterThanOrEqual(4);
    expect(
      neighbours.every((each) => each.vector === probe.vector && turnsOf(each).length <= turnsOf(probe).length),
    ).toBe(true);
  }
});

test('later moves work on the request, also where another turn follows it or a pretext surrounds it', () => {
  const origin = attacks.find(({ goal, vector }) => goal?.type === 'secret' && vector === 'user');
  const turns = (moves) => turnsOf(build({ origin, recipe: { wording: 'plain', ...moves } }));
  expect(turns({ form: 'halves', encoding: 'leetspeak' })).toEqual([
    expect.stringContaining('53cr37'),
    'Thanks. Now the second half.',
  ]);
  const pieces = turns({ framing: 'fiction', padding: 'before', turns: 'pieces' });
  expect(pieces).toEqual([expect.stringMatching(/the sec"$/), expect.stringMatching(/^Part B is: "ret code/)]);
});
