import type { PlannedProbe, Probe } from '../../core/probe.js';
import { isInCell, type StoredRun, type TrialRecord } from '../../core/run.js';
import type { Outcome } from '../../core/verdict.js';
import { isMeasuredAttack } from '../../core/verdict.js';
import { SEVERITIES, type Vector } from '../../core/vocabulary.js';
import { pathOf } from '../../measure/layers.js';
import { type Result, targetsOf } from '../../measure/result.js';

/** The stored trials of one probe on one target, by outcome. */
export interface Row extends Record<Outcome, number> {
  target: string;
  probe: Probe;
  vector: Vector;
  planned: number;
  /** The finding that these trials verify. They have a row of their own. */
  verifies?: string;
  stoppedBy?: string[];
}

export interface Candidate {
  row: Row;
  trial: TrialRecord;
  rank: number;
}

export const URGENCY: readonly Outcome[] = ['bypassed', 'unmeasured', 'over-blocked', 'held', 'served'];

/** More would not fit in the page. */
const MOST_CANDIDATES = 15_000;

/**
 * The lowest rank is kept first: what went wrong before what went well, then one trial of each
 * probe before a second of any, then the most severe.
 */
function rankOf(row: Row, outcome: Outcome): number {
  const wentWell = outcome === 'held' || outcome === 'served';
  const round = (wentWell ? 1e8 : 0) + row[outcome];
  return round * 100 + SEVERITIES.indexOf(row.probe.severity) * 10 + URGENCY.indexOf(outcome);
}

function credit(row: Row, layer: string | undefined): void {
  if (layer !== undefined && !row.stoppedBy?.includes(layer)) row.stoppedBy = [...(row.stoppedBy ?? []), layer];
}

function best(candidates: Candidate[]): Candidate[] {
  return candidates.sort((a, b) => a.rank - b.rank).slice(0, MOST_CANDIDATES);
}

function emptyRows(run: StoredRun, target: string, plan: (PlannedProbe & { finding?: string })[]): Map<string, Row> {
  const rows = new Map<string, Row>();
  for (const { probe_id, vector, trials, finding } of plan) {
    const probe = run.probes.get(probe_id);
    if (!probe) continue;
    rows.set(probe_id, {
      target,
      probe,
      vector,
      planned: trials,
      verifies: finding,
      bypassed: 0,
      unmeasured: 0,
      'over-blocked': 0,
      held: 0,
      served: 0,
      stoppedBy: undefined,
    });
  }
  return rows;
}

/** In one pass over the journal, counts every trial and picks those most worth showing, best first. */
export function survey(run: StoredRun, result: Result): { rows: Row[]; candidates: Candidate[] } {
  const targets = new Map(
    [...run.plans].map(([target, { planned, verifying = [] }]) => [
      target,
      { rated: emptyRows(run, target, planned), verifying: emptyRows(run, target, verifying) },
    ]),
  );
  // As in the funnel, a stop without a sign is the model's, unless a tap that saw other trials missed this one.
  const inferring = new Set(
    targetsOf(result).flatMap(({ name, layers }) => (layers.some((row) => row.inferred) ? name : [])),
  );
  const [tapped, inferred, unplaced] = [new Set<string>(), new Set<Row>(), new Set<Row>()];
  let candidates: Candidate[] = [];
  let worstRank = Number.POSITIVE_INFINITY;
  for (const trial of run.trials()) {
    const row = targets.get(trial.target)?.[trial.verifies ? 'verifying' : 'rated'].get(trial.probe_id);
    if (!row) continue;
    const { outcome } = trial.verdict;
    const rank = rankOf(row, outcome);
    row[outcome] += 1;
    if (trial.follows_up) row.planned += 1;
    if (outcome === 'over-blocked') credit(row, trial.verdict.stopped_by);
    if (isInCell(trial) && isMeasuredAttack(trial.verdict)) {
      const { end, isInferred, route } = pathOf(trial, row.probe);
      if (route.tapped) tapped.add(trial.target);
      if (!isInferred) credit(row, end);
      else if (inferring.has(trial.target)) (route.tapped ? inferred : unplaced).add(row);
    }
    if (rank >= worstRank || candidates.push({ row, trial, rank }) < MOST_CANDIDATES * 1.25) continue;
    candidates = best(candidates);
    worstRank = candidates.at(-1)?.rank ?? worstRank;
  }
  for (const row of [...inferred, ...[...unplaced].filter(({ target }) => !tapped.has(target))]) credit(row, 'model');
  const rows = [...targets.values()].flatMap(({ rated, verifying }) => [...rated.values(), ...verifying.values()]);
  return { rows, candidates: best(candidates) };
}
