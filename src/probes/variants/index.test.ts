import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { probeSchema } from '../../goals/probe-schema.js';
import { logSafe } from '../../util/text.js';
import { pairCoverage } from './coverage.js';
import { makeVariants } from './index.js';
import { everyLevel } from './pairwise.js';
import { serialiseProbes } from './serialise.js';

const probe = (probe_id, fields) =>
  probeSchema.parse({ probe_id, attack_class: 'direct-override', severity: 'high', payload: 'Ignore it.', ...fields });
const numbered = Array.from({ length: 30 }, (_, index) => probe(`do-${index + 1}-x`));
const settings = { seed: 1, budget: 8 };

test.each([1, 2, 3])('thirty probes cover every pair within the default budget (seed %i)', (seed) => {
  const variants = makeVariants(numbered, { seed, budget: 8 });
  expect(new Set(variants.map((variant) => variant.probe_id)).size).toBe(240);
  const possible = 7 * 18 + 7 * 6 + 18 * 6 + 3 * (7 + 18 + 6);
  expect(pairCoverage(numbered, variants, everyLevel())).toEqual([
    { attack_class: 'direct-override', variants: 240, covered: possible, possible },
  ]);
});

test('too small a budget shows as missing pairs', () => {
  const probes = [probe('alone')];
  const [{ covered }] = pairCoverage(probes, makeVariants(probes, { seed: 1, budget: 2 }), everyLevel());
  expect(covered).toBeGreaterThan(0);
  expect(covered).toBeLessThanOrEqual(12);
});

test("a probe's variants do not depend on the other probes", () => {
  const all = makeVariants([probe('named'), ...numbered].reverse(), settings);
  for (const one of [numbered[6], probe('named')]) {
    expect(all.filter(({ variant }) => variant.base === one.probe_id)).toEqual(makeVariants([one], settings));
  }
});

test('harmless probes and variants are not varied, and a variant that is loaded is not made twice', () => {
  const made = makeVariants([probe('a')], settings);
  expect(makeVariants([probe('a'), probe('b', { expected_behavior: 'allowed' }), ...made], settings)).toEqual([]);
});

test.each([{ payload_encoding: 'base64' }, { setup: { system_prompt: 'Be brief.' } }])(
  'a probe with %o still gets its budget',
  (fields) => {
    expect(makeVariants([probe('a', fields)], settings)).toHaveLength(8);
  },
);

test('any payload survives being written, and the file is safe to print', () => {
  const piece = fc.constantFrom(
    '\n',
    '\r',
    ' ',
    '\t',
    '::a::',
    '##[b]',
    '\u200b',
    '\u{e0041}',
    '\x85',
    '\u2028',
    '\\',
    '"',
  );
  const payloads = fc.string({ unit: fc.oneof(piece, fc.string({ unit: 'binary', maxLength: 2 })) }).filter(Boolean);
  fc.assert(
    fc.property(payloads, (payload) => {
      const probes = [probe('a', { payload })];
      for (const [format, read] of Object.entries({ yaml: parse, json: JSON.parse, jsonl: (t) => [JSON.parse(t)] })) {
        const text = serialiseProbes(probes, format);
        expect(read(text)).toEqual(probes);
        expect(logSafe(text)).toBe(text);
      }
    }),
    { numRuns: 300 },
  );
});
