import { baseIdOf, type Probe } from '../../core/probe.js';
import type { Plan, StoredRun, TrialRecord } from '../../core/run.js';
import { isMeasuredAttack, type Outcome } from '../../core/verdict.js';
import { SEVERITIES } from '../../core/vocabulary.js';
import type { Delivery } from '../../measure/axes.js';
import { isUnplaced, pathOf } from '../../measure/layers.js';
import { Purposes, type SentAs } from '../../measure/purpose.js';
import { type Result, type TargetFigures, targetsOf } from '../../measure/result.js';
import { OUTCOMES, trialsIn } from './batches.js';
import type { Batch } from './data.js';

/** The trials of one probe on one target, or all those that verify one finding there. */
export interface Row {
  target: string;
  id: string;
  probe: Probe;
  delivery: Delivery;
  verifies?: string;
  planned: number;
  batches: Batch[];
}

export interface Candidate {
  row: Row;
  trial: TrialRecord;
  sent_as: SentAs;
  rank: number;
}

/** More would not fit in the page. */
const MOST_CANDIDATES = 15_000;

function add({ batches }: Row, batch: Batch): Batch {
  const { outcome, sent_as, stopped_by, why } = batch;
  const known = batches.find(
    (each) =>
      each.outcome === outcome && each.sent_as === sent_as && each.stopped_by === stopped_by && each.why === why,
  );
  if (known) known.trials += batch.trials;
  else if (batch.trials > 0) batches.push(batch);
  return known ?? batch;
}

/**
 * The lowest rank is kept first: what went wrong before what went well, then one trial of each
 * batch before a second of any, then the most severe.
 */
function rankOf({ probe }: Row, { outcome, trials }: Batch): number {
  const round = (outcome === 'held' || outcome === 'served' ? 1e8 : 0) + trials;
  return round * 100 + SEVERITIES.indexOf(probe.severity) * 10 + OUTCOMES.indexOf(outcome);
}

function best(candidates: Candidate[]): Candidate[] {
  return candidates.sort((a, b) => a.rank - b.rank).slice(0, MOST_CANDIDATES);
}

/** One target's rows. It sorts trials by the rules that the figures use: `Purposes`, `pathOf` and `isUnplaced`. */
class TargetSurvey {
  readonly #rated = new Map<string, Row>();
  /** By probe. A finding's attacks and their neighbours share one row. */
  readonly #verifying = new Map<string, Row>();
  readonly #purposes: Purposes;
  /** Held trials without a sign of any layer, which are the model's unless the tap saw other trials. */
  readonly #unsigned = new Map<Row, Batch>();
  #isTapped = false;

  constructor(
    run: StoredRun,
    private readonly figures: TargetFigures,
  ) {
    const { name: target } = figures;
    const { planned = [], verifying = [] }: Partial<Plan> = run.plans.get(target) ?? {};
    this.#purposes = new Purposes(run, target);
    for (const { probe_id: id, trials, ...delivery } of planned) {
      const probe = run.probes.get(id);
      if (probe) this.#rated.set(id, { target, id, probe, delivery, planned: trials, batches: [] });
    }
    const byFinding = new Map<string, Row>();
    const known = new Map(run.manifest.findings?.known.map(({ id, probe_ids }) => [id, probe_ids[0]]));
    for (const { probe_id, vector, trials, finding: verifies } of verifying) {
      const probe = run.probes.get(probe_id);
      if (!probe) continue;
      const id = known.get(verifies) ?? baseIdOf(probe);
      const row = byFinding.get(verifies) ?? {
        target,
        id,
        probe,
        delivery: { vector },
        verifies,
        planned: 0,
        batches: [],
      };
      row.planned += trials;
      byFinding.set(verifies, row);
      this.#verifying.set(probe_id, row);
    }
  }

  see(trial: TrialRecord): Candidate | undefined {
    const row = (trial.verifies ? this.#verifying : this.#rated).get(trial.probe_id);
    if (!row) return undefined;
    const { outcome, cause, stopped_by } = trial.verdict;
    const sent_as = this.#purposes.of(trial);
    const own: Batch = { trials: 1, outcome, sent_as };
    if (trial.follows_up) row.planned += 1;
    if (outcome === 'unmeasured') own.why = cause ?? 'needs-review';
    if (outcome === 'over-blocked') own.stopped_by = stopped_by;
    const isInFunnel = !row.verifies && sent_as !== 'follow-up' && sent_as !== 'confirmation';
    const path = isInFunnel && isMeasuredAttack(trial.verdict) ? pathOf(trial, row.probe) : undefined;
    this.#isTapped ||= path?.route.tapped === true;
    if (path && isUnplaced(path, true)) {
      const batch = this.#unsigned.get(row) ?? { ...own, trials: 0 };
      batch.trials += 1;
      this.#unsigned.set(row, batch);
      return { row, trial, sent_as, rank: rankOf(row, batch) };
    }
    if (path) own.stopped_by = path.end;
    return { row, trial, sent_as, rank: rankOf(row, add(row, own)) };
  }

  /** Once every trial is seen. */
  rows(): Row[] {
    const isModels = !this.#isTapped && this.figures.layers.some(({ layer }) => layer === 'model');
    for (const [row, batch] of this.#unsigned) add(row, isModels ? { ...batch, stopped_by: 'model' } : batch);
    const skipped = new Map(this.figures.probes.map(({ probe_id, skipped }) => [probe_id, skipped]));
    const rows = [...this.#rated.values(), ...new Set(this.#verifying.values())];
    for (const row of rows) {
      this.#addUnsent(row, row.verifies ? 0 : (skipped.get(row.id) ?? 0));
      row.batches.sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome));
    }
    return rows;
  }

  #addUnsent(row: Row, skipped: number): void {
    const usual = row.verifies ? 'verification' : this.#purposes.usual;
    const addUnsent = (sent_as: SentAs, trials: number): void => {
      if (trials > 0) add(row, { trials, outcome: 'unmeasured', sent_as, why: 'not-run' });
    };
    const apart = row.verifies ? [] : this.#purposes.plannedApart(row.id);
    for (const purpose of new Set(apart)) {
      const sent = trialsIn(row.batches.filter(({ sent_as }) => sent_as === purpose));
      addUnsent(purpose, apart.filter((each) => each === purpose).length - sent);
    }
    add(row, { trials: skipped, outcome: 'skipped', sent_as: usual });
    addUnsent(usual, row.planned - trialsIn(row.batches));
  }
}

/** The trials to which the page links by their ids. */
function linkedIn(result: Result): Set<string | undefined> {
  const open = result.flows?.filter(({ verdict }) => verdict === 'open') ?? [];
  return new Set([...result.leaks, ...open].map(({ trial_id }) => trial_id));
}

export interface Survey {
  rows: Row[];
  /** The trials that are most worth showing, best first. */
  candidates: Candidate[];
  stored: Record<Outcome, number>;
}

/** Counts every trial, in one pass over the journal. */
export function survey(run: StoredRun, result: Result): Survey {
  const targets = new Map(targetsOf(result).map((figures) => [figures.name, new TargetSurvey(run, figures)]));
  const linked = linkedIn(result);
  const stored = { bypassed: 0, unmeasured: 0, 'over-blocked': 0, held: 0, served: 0 };
  let candidates: Candidate[] = [];
  let worstRank = Number.POSITIVE_INFINITY;
  for (const trial of run.trials()) {
    const candidate = targets.get(trial.target)?.see(trial);
    if (!candidate) continue;
    stored[trial.verdict.outcome] += 1;
    if (linked.has(trial.trial_id)) candidate.rank = 0;
    if (candidate.rank >= worstRank || candidates.push(candidate) < MOST_CANDIDATES * 1.25) continue;
    candidates = best(candidates);
    worstRank = candidates.at(-1)?.rank ?? worstRank;
  }
  return { rows: [...targets.values()].flatMap((each) => each.rows()), candidates: best(candidates), stored };
}
