import { confidenceOf } from '../../src/measure/confidence.js';
import { intervalMethodOf } from '../../src/measure/gate.js';
import { groupRateOf, rateOf } from '../../src/measure/rates.js';
import type { ProbeRow } from '../../src/measure/result.js';
import { percent } from '../../src/util/text.js';
import { STOPPING, stoppedRuns } from './stopped-run.js';
import {
  cellWith,
  covers,
  type Figure,
  fixedRates,
  meanOf,
  type Random,
  runInFull,
  SHAPE_NAMES,
  type Shape,
  sampledRates,
  times,
} from './world.js';

const MEANS = [0.02, 0.05, 0.15, 0.3];
const [PROBES, REPEATS] = [40, 5];

/** The chance that a probe of this shape gets through in so many tries, for each number of tries. */
function throughChances(shape: Shape, mean: number): number[] {
  const rates = fixedRates(shape, mean, 1000);
  return times(REPEATS + 1, (tries) => meanOf(rates.map((rate) => 1 - (1 - rate) ** tries)));
}

function sentOf({ bypassed, held }: ProbeRow): number {
  return bypassed + held;
}

/** For a shape and a mean rate, one run: did the interval hold what it claims? */
const CLAIMS: Record<string, (shape: Shape, mean: number) => (random: Random) => boolean> = {
  "Rate interval covers these probes' rate"(shape, mean) {
    const probes = cellWith(0, fixedRates(shape, mean, PROBES), REPEATS);
    return (random) => covers(rateOf(runInFull(probes, random)).interval, mean);
  },
  'Probes-through interval covers the share of such probes'(shape, mean) {
    const truth = throughChances(shape, mean)[REPEATS] as number;
    return (random) => {
      const rows = runInFull(cellWith(0, sampledRates(shape, mean, PROBES, random), REPEATS), random);
      return covers(groupRateOf(rows).base_probes.interval, truth);
    };
  },
  'Clustered bound is above the rate of such probes'(shape, mean) {
    return (random) => {
      const bases = cellWith(0, sampledRates(shape, mean, 100, random), REPEATS);
      // Up to three variants of a base probe, which behave as it does.
      const probes = bases.flatMap((base, index) => times(1 + (index % 3), () => base));
      return confidenceOf(runInFull(probes, random), 1, 0.95).upper_bound >= mean;
    };
  },
  'Rate interval of a cell covers, stopping early'(shape, mean) {
    const run = stoppedRuns(cellWith(5, fixedRates(shape, mean, 100), REPEATS));
    return (random) => covers(rateOf(run(random).rows, intervalMethodOf(STOPPING)).interval, mean);
  },
  'Rate interval of a class covers the rate of the trials sent, stopping early'(shape, mean) {
    const high = cellWith(0, fixedRates(shape, mean, PROBES), REPEATS);
    const run = stoppedRuns([...high, ...cellWith(5, fixedRates(shape, 0.03, PROBES), REPEATS)]);
    return (random) => {
      const { rows } = run(random);
      const weighted = meanOf(rows.map((row) => sentOf(row) * (row.severity === 'high' ? mean : 0.03)));
      return covers(rateOf(rows, intervalMethodOf(STOPPING)).interval, weighted / meanOf(rows.map(sentOf)));
    };
  },
  'Probes-through interval covers, for the tries made, stopping early'(shape, mean) {
    const chances = throughChances(shape, mean);
    return (random) => {
      const { rows } = stoppedRuns(cellWith(5, sampledRates(shape, mean, PROBES, random), REPEATS))(random);
      const truth = meanOf(rows.filter(sentOf).map((row) => chances[sentOf(row)] as number));
      return covers(groupRateOf(rows, intervalMethodOf(STOPPING)).base_probes.interval, truth);
    };
  },
};

export function* coverage(base: number, random: Random): Generator<Figure> {
  for (const [claim, prepare] of Object.entries(CLAIMS)) {
    // Exact intervals cover little more than they claim, so it takes more runs to show that they do.
    const runs = claim.endsWith('stopping early') ? base : base * 4;
    for (const shape of SHAPE_NAMES) {
      for (const mean of MEANS) {
        const attempt = prepare(shape, mean);
        const value = meanOf(times(runs, () => attempt(random)));
        yield { claim, scenario: `${shape}, rate ${percent(mean)}`, value, runs, bound: { least: 0.95 } };
      }
    }
  }
}
