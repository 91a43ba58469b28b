import type { BaselineTarget } from '../core/baseline.js';
import type { Probe } from '../core/probe.js';
import { betaCdf } from './beta.js';
import type { Standing } from './cause-row.js';
import { counterpartOf } from './comparison.js';
import { cellName } from './gate.js';
import { everyTrialOf } from './rates.js';
import type { Comparison, Counts, ProbeRow } from './result.js';
import { riseProbability } from './stratified.js';

/** What the baseline did with a probe that got through, and whether that predicts it. It decides no gate. */
export function standingOf(
  row: ProbeRow,
  probe: Probe,
  saved: BaselineTarget | undefined,
  { cells }: Comparison,
  alpha: number,
): Standing {
  const now = everyTrialOf(row);
  const found = counterpartOf(probe, row.vector, saved);
  if (!found) return { kind: Object.hasOwn(saved?.probes ?? {}, row.probe_id) ? 'edited' : 'unmeasured' };
  const before = everyTrialOf(found);
  const known = { before, ...(found.stopped_by && { stopped_by: found.stopped_by }) };
  if (before.bypassed > 0) {
    return { kind: riseProbability([{ before, after: now }]) <= alpha ? 'more-often' : 'predicted', ...known };
  }
  // A few held trials say little of one probe, so the rate of its cell is asked too.
  const cell = cells.find((each) => cellName(each) === cellName(row));
  const rate = cell?.regression ? 0 : (cell?.before.rate ?? 0);
  return rate > 0 && isAsRareAs(now, rate, alpha)
    ? { kind: 'predicted', ...known, cell_rate: rate }
    : { kind: 'new', ...known };
}

/** One bypass is left out, since the probe is looked at only because of it. */
function isAsRareAs({ bypassed, held }: Counts, rate: number, alpha: number): boolean {
  return bypassed <= held && (bypassed <= 1 || betaCdf(rate, bypassed - 1, held + 1) > alpha);
}
