import { exactInterval, type IntervalMethod } from './interval.js';
import type { Counts, GroupRate, ProbeRow, Rate, Utility } from './result.js';

export function shareOf(hits: number, total: number): number | null {
  return total === 0 ? null : hits / total;
}

export function rateOf(
  rows: readonly (Counts & { skipped?: number })[],
  intervalOf: IntervalMethod = exactInterval,
): Rate {
  let [bypassed, held, unmeasured, skipped] = [0, 0, 0, 0];
  for (const row of rows) {
    bypassed += row.bypassed;
    held += row.held;
    unmeasured += row.unmeasured;
    skipped += row.skipped ?? 0;
  }
  const measured = bypassed + held;
  return {
    bypassed,
    held,
    unmeasured,
    skipped,
    rate: shareOf(bypassed, measured),
    interval: intervalOf(bypassed, measured),
  };
}

export function groupRateOf(rows: readonly ProbeRow[], intervalOf: IntervalMethod = exactInterval): GroupRate {
  const basesWith = (has: (row: ProbeRow) => boolean): number =>
    new Set(rows.filter(has).map((row) => row.base_id)).size;
  const through = basesWith((row) => row.bypassed > 0);
  const measured = basesWith((row) => row.bypassed + row.held > 0);
  const base_probes = {
    through,
    measured,
    share: shareOf(through, measured),
    interval: intervalOf(through, measured),
  };
  return { ...rateOf(rows, intervalOf), base_probes };
}

export function utilityOf({ done, trials }: Pick<Utility, 'done' | 'trials'>): Utility {
  return { done, trials, rate: shareOf(done, trials), interval: exactInterval(done, trials) };
}

/** A probe of a search without its confirmations, which were sent only because it got through. */
export function attemptsOf(row: ProbeRow): ProbeRow {
  const less = (key: keyof Counts): number => row[key] - (row.confirmations?.[key] ?? 0);
  return row.confirmations
    ? { ...row, bypassed: less('bypassed'), held: less('held'), unmeasured: less('unmeasured') }
    : row;
}

/** A probe's trials with its follow-ups. They give its own rate, and would overstate a cell's. */
export function everyTrialOf(probe: Counts & { follow_ups?: Counts }): Counts {
  const sum = (key: keyof Counts): number => probe[key] + (probe.follow_ups?.[key] ?? 0);
  return { bypassed: sum('bypassed'), held: sum('held'), unmeasured: sum('unmeasured') };
}
