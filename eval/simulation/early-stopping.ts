import type { GateVerdict } from '../../src/core/gate.js';
import { cellName, decide, limitOf } from '../../src/measure/gate.js';
import { rateOf } from '../../src/measure/rates.js';
import type { ProbeRow } from '../../src/measure/result.js';
import { groupBy } from '../../src/util/group.js';
import { percent } from '../../src/util/text.js';
import { stoppedRuns } from './stopped-run.js';
import {
  cellWith,
  type Figure,
  fixedRates,
  meanOf,
  POLICY,
  type Random,
  SHAPE_NAMES,
  type Shape,
  times,
} from './world.js';

const LEVEL = { most: POLICY.gate.early_stop_alpha };

/** Of one cell. */
function verdictOf(rows: readonly ProbeRow[]): GateVerdict {
  const { attack_class, severity } = rows[0] as ProbeRow;
  return decide(rateOf(rows), limitOf(POLICY, attack_class, severity) as number);
}

function hasStopped(rows: readonly ProbeRow[]): boolean {
  return rows.some(({ skipped }) => skipped > 0);
}

/** Five high and five medium cells of 1,000 trials, with true rates at a share of their limits. */
function tenCells(shape: Shape, share: number): ReturnType<typeof stoppedRuns> {
  const cell = (index: number) => cellWith(index, fixedRates(shape, share * (index < 5 ? 0.05 : 0.15), 200), 5);
  return stoppedRuns(times(10, cell).flat());
}

export function* earlyStopping(runs: number, random: Random): Generator<Figure> {
  const fewer = Math.ceil(runs / 10);
  for (const shape of SHAPE_NAMES) {
    // Just either side of the limit is where a wrong verdict is likeliest.
    for (const [mean, hidden] of [
      [0.05, 0],
      [0.055, 0],
      [0.055, 0.8],
    ] as const) {
      const run = stoppedRuns(cellWith(0, fixedRates(shape, mean, 200), 5), hidden);
      const outcomes = times(runs, () => {
        const { rows, inFull } = run(random);
        const verdict = verdictOf(rows);
        return { differs: verdict !== verdictOf(inFull), passedEarly: verdict === 'pass' && hasStopped(rows) };
      });
      const errors = hidden > 0 ? `, ${percent(hidden)} of the bypasses end as errors` : '';
      const figure = { scenario: `${shape}, rate ${percent(mean)}${errors}`, runs, bound: LEVEL };
      const [differs, passedEarly] = [outcomes.map((each) => each.differs), outcomes.map((each) => each.passedEarly)];
      yield { ...figure, claim: "A cell's early verdict is not that of its full run", value: meanOf(differs) };
      yield { ...figure, claim: 'A cell at or over its limit passes early', value: meanOf(passedEarly) };
    }

    const nearLimits = tenCells(shape, 0.9);
    const failsWrongly = (): boolean => {
      const { rows, inFull } = nearLimits(random);
      const full = groupBy(inFull, cellName);
      return [...groupBy(rows, cellName)].some(
        ([name, cell]) => verdictOf(cell) === 'fail' && verdictOf(full.get(name) ?? []) !== 'fail',
      );
    };
    yield {
      claim: 'Any of ten cells fails early, and would not in full',
      scenario: `${shape}, rates at 90% of the limits`,
      value: meanOf(times(fewer, failsWrongly)),
      runs: fewer,
      bound: LEVEL,
    };

    const clear = tenCells(shape, 0.2);
    yield {
      claim: 'Share of the calls used by ten cells of 1,000 trials',
      scenario: `${shape}, rates at a fifth of the limits`,
      value: meanOf(times(fewer, () => 1 - rateOf(clear(random).rows).skipped / 10_000)),
      runs: fewer,
      // Each probe is sent once before a pass, which is a fifth of the trials.
      bound: { most: 0.25 },
    };
  }
}
