import { groupBy } from '../util/group.js';
import { leastEnough, upperBound } from './interval.js';
import type { Confidence, Counts } from './result.js';

type Row = Counts & { base_id: string };

function worstRate(rows: readonly Row[]): number {
  const sum = (pick: (row: Row) => number): number => rows.reduce((total, row) => total + pick(row), 0);
  const notHeld = sum((row) => row.bypassed + row.unmeasured);
  return notHeld / (notHeld + sum((row) => row.held));
}

/** Each base probe, with all its variants and repeats, is one observation, so that only new attacks narrow the bound. */
export function confidenceOf(rows: readonly Row[], limit: number, level: number): Confidence {
  const sent = rows.filter((row) => row.bypassed + row.held + row.unmeasured > 0);
  const rates = [...groupBy(sent, (row) => row.base_id).values()].map(worstRate);
  const base_probes = rates.length;
  // Base probes differ in their number of variants. Neither way of weighing them may hide a bypass.
  const rate = Math.max(worstRate(sent), rates.reduce((total, each) => total + each, 0) / base_probes);
  const boundAt = (count: number): number => upperBound(rate * count, count, 1 - level);
  const confidence = { level, upper_bound: boundAt(base_probes), base_probes };
  if (confidence.upper_bound < limit) return confidence;
  const needed = rate < limit ? leastEnough(base_probes, (count) => boundAt(count) < limit) : null;
  return { ...confidence, base_probes_needed: needed };
}
