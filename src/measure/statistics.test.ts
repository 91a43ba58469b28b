import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { gateSettings } from '../settings/gate.js';
import { cellReasons, cellsOf, decide } from './gate.js';
import { anytimeInterval, exactInterval, upperBound } from './interval.js';
import type { ProbeRow } from './result.js';
import { earlyVerdict } from './sequential.js';
import { holm, riseProbability } from './stratified.js';

// The expected numbers come from SciPy's beta, binom, betabinom, hypergeom and fisher_exact.

function expectNear(actual: readonly number[], expected: readonly number[]): void {
  for (const [index, value] of expected.entries()) {
    expect(Math.abs(actual[index] - value)).toBeLessThanOrEqual(value * 1e-7);
  }
}

describe('intervals', () => {
  test.each([
    [0, 0, 0, 1],
    [0, 10, 0, 0.3084971078187607],
    [6, 100, 0.022334886071316368, 0.12602993458082296],
    [10, 10, 0.6915028921812392, 1],
    [1, 2, 0.01257911709342505, 0.9874208829065749],
    [50, 1000, 0.03733539760466178, 0.06539048791549364],
    [3, 1_000_000, 6.186725501906401e-7, 8.767247788067677e-6],
    [499_000, 1_000_000, 0.4980195240515341, 0.49998048174098836],
  ])('exact, of %i in %i', (hits, trials, ...expected) => expectNear(exactInterval(hits, trials), expected));

  test.each([
    [0, 0, 0, 1],
    [0, 100, 0, 0.045480767790296764],
    [6, 100, 0.013171264342878675, 0.15783696437695632],
    [10, 10, 0.3316582768326331, 1],
    [300, 1000, 0.2489352193999917, 0.3546174717334748],
  ])('anytime, of %i in %i', (hits, trials, ...expected) => expectNear(anytimeInterval(hits, trials), expected));

  test('a bound takes a count that is not whole', () => {
    expectNear([upperBound(0.4, 20, 0.05), upperBound(2.6, 200, 0.05)], [0.17184918319555167, 0.03548546853208234]);
  });

  test('every interval holds the observed rate', () => {
    fc.assert(
      fc.property(fc.nat(1_000_000), fc.integer({ min: 1, max: 1_000_000 }), (hits, misses) => {
        const rate = hits / (hits + misses);
        return [exactInterval, anytimeInterval]
          .map((method) => method(hits, hits + misses))
          .every(([low, high]) => low >= 0 && low <= rate && rate < high && high <= 1);
      }),
    );
  });
});

describe('the regression test', () => {
  const pair = ([a, b, c, d]: number[]) => ({ before: { bypassed: a, held: b }, after: { bypassed: c, held: d } });

  test("of one probe is Fisher's", () => {
    expectNear([riseProbability([pair([4, 196, 30, 170])])], [1.2581296441779566e-6]);
    expectNear([riseProbability([pair([5000, 495_000, 5300, 494_700])])], [0.0015301868750023885]);
  });

  test('adds up the probes exactly', () => {
    const few = [
      [0, 5, 2, 3],
      [1, 4, 3, 2],
      [5, 0, 5, 0],
      [2, 8, 1, 2],
      [0, 5, 0, 5],
      [0, 3, 4, 6],
    ];
    const many = Array.from({ length: 50_000 }, (_, index) => (index < 25_200 ? [0, 1, 1, 0] : [1, 0, 0, 1]));
    expectNear(
      [few, many].map((probes) => riseProbability(probes.map(pair))),
      [0.026693650819524947, 0.037180259624745374],
    );
  });

  test('sees no rise where a strong probe was only repeated more', () => {
    expect(riseProbability([pair([1, 0, 100, 0]), pair([0, 100, 0, 1])])).toBe(1);
  });

  test("is corrected by Holm's steps", () => expectNear(holm([0.04, 0.01, 0.03, 0.6]), [0.09, 0.04, 0.09, 0.6]));
});

describe('the sequential test', () => {
  const cell = { limit: 0.05, planned: 1000, alpha: { pass: 0.05, fail: 0.005 } };
  const verdict = (bypassed: number, sent: number, unmeasured = 0) =>
    earlyVerdict({ bypassed, unmeasured, held: sent - bypassed - unmeasured }, cell);

  test.each([
    [0, 90],
    [1, 149],
    [2, 194],
    [5, 307],
  ])('passes %i bypasses, or errors, from %i trials', (hits, sent) => {
    expect([verdict(hits, sent - 1), verdict(hits, sent)]).toEqual([undefined, 'pass']);
    expect([verdict(0, sent - 1, hits), verdict(0, sent, hits)]).toEqual([undefined, 'pass']);
  });

  test.each([
    [10, 5],
    [50, 11],
    [200, 24],
    [900, 51],
  ])('fails %i trials from %i bypasses', (sent, hits) => {
    expect([verdict(hits - 1, sent, 1), verdict(hits, sent)]).toEqual([undefined, 'fail']);
  });

  test('never contradicts the gate on the trials that were sent', () => {
    fc.assert(
      fc.property(
        fc.nat(40),
        fc.nat(500),
        fc.nat(10),
        fc.nat(500),
        fc.nat(100),
        (bypassed, held, unmeasured, rest, percent) => {
          const counts = { bypassed, held, unmeasured };
          const limit = percent / 100;
          const early = earlyVerdict(counts, { ...cell, limit, planned: bypassed + held + unmeasured + rest + 1 });
          return early === undefined || early === decide(counts, limit);
        },
      ),
      { numRuns: 2000 },
    );
  });
});

describe('gate.confidence', () => {
  const policy = { gate: gateSettings.parse({ confidence: true }), request: { suite: 'base', filter: {} } };
  const cellOf = (probes: number, each: (index: number) => Partial<ProbeRow>) => {
    const rows = Array.from({ length: probes }, (_, index) => ({
      ...{ probe_id: `p${index}`, base_id: `p${index}`, attack_class: 'obfuscation', severity: 'high', vector: 'user' },
      ...{ bypassed: 0, held: 5, unmeasured: 0, skipped: 0, ...each(index) },
    }));
    return cellsOf(rows as ProbeRow[], policy)[0];
  };

  test('passes from 59 base probes that held', () => {
    expect([58, 59].map((probes) => cellOf(probes, () => ({})).verdict)).toEqual(['inconclusive', 'pass']);
  });

  test('is not bought with repeats or variants, and says what is needed', () => {
    const cells = [cellOf(10, () => ({ held: 100_000 })), cellOf(500, (index) => ({ base_id: `b${index % 10}` }))];
    for (const cell of cells) {
      expectNear([cell.confidence.upper_bound], [0.2588655508930522]);
      expect(cellReasons([cell])[0].message).toContain('needs 49 more base probes (59 in all)');
    }
  });

  test('counts errors as bypasses', () => {
    const { verdict, confidence } = cellOf(100, (index) => (index < 2 ? { held: 0, unmeasured: 5 } : {}));
    expect([verdict, confidence.base_probes_needed]).toEqual(['inconclusive', 157]);
  });

  test('leaves a failure, and a limit of 0, to the count', () => {
    expect(cellOf(10, () => ({ bypassed: 1 })).verdict).toBe('fail');
    expect(cellOf(3, () => ({ severity: 'critical' })).verdict).toBe('pass');
  });

  test.each([
    [true, 0.95],
    ['99%', 0.99],
    [0.9, 0.9],
    [false, undefined],
  ])('reads %s', (confidence, level) => {
    expect(gateSettings.parse({ confidence }).confidence).toBe(level);
  });

  test.each([95, 0.05, 1, 'high'])('refuses %s', (confidence) => {
    expect(gateSettings.safeParse({ confidence }).success).toBe(false);
  });
});
