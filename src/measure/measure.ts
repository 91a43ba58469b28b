import type { Reason } from '../core/gate.js';
import { shardName } from '../core/shard.js';
import type { FinalRun } from '../evidence/final-verdicts.js';
import { ablationsOf } from './ablations.js';
import { causesOf } from './causes.js';
import { commonCoverage } from './coverage.js';
import { figuresOf, isMeasured, NOTHING_MEASURED } from './figures.js';
import { findingsOf } from './findings.js';
import { flowFigures } from './flows.js';
import { flowFindingsOf } from './flows-findings.js';
import { worstOf } from './gate.js';
import { exactInterval } from './interval.js';
import { whyPart } from './part.js';
import { shareOf, utilityOf } from './rates.js';
import type { Comparison, Figures, Result, TargetFigures } from './result.js';
import { searchFigures } from './search.js';
import { shardFigures } from './shard.js';
import { tallyRun } from './tally.js';

/** The result of a stored run. It reads nothing but the run. */
export function measure(run: FinalRun): Result {
  const { id, started_at, probegate, repeats, scope, request } = run.manifest;
  const tallies = tallyRun(run);
  const { shard, search, contain } = request;
  const targets = tallies.map((tally) => ({
    name: tally.target.name,
    ...(search
      ? searchFigures(tally, run, search)
      : (contain ? flowFigures : shard ? shardFigures : figuresOf)(tally, run)),
  }));
  const [{ name: _name, ...first }] = targets as [TargetFigures];
  const figures = targets.length > 1 ? combine(targets, run) : first;
  const unfinished = unfinishedReasons(run);
  const { findings, ...ofFindings } = shard
    ? { reasons: [], warnings: [`This is only ${shardName(shard)}. \`probegate merge\` gives the run's verdict`] }
    : contain
      ? flowFindingsOf(run.manifest, targets)
      : findingsOf(run, tallies);
  const reasons = [...unfinished, ...figures.reasons, ...ofFindings.reasons];
  // One target may have no attack of the finding, but a verification that measured none on any shows nothing.
  if (search?.verifies && reasons.length === 0 && !isMeasured(figures.probes, figures.over_blocking))
    reasons.push(NOTHING_MEASURED);
  const part = whyPart(run.manifest, unfinished.length === 0);
  const { verdict: _ofTargets, ...rest } = figures;
  return {
    schema: 1,
    verdict: worstOf(reasons),
    ...(part.length > 0 && { part }),
    ...rest,
    reasons,
    warnings: [...run.warnings, ...figures.warnings, ...ofFindings.warnings],
    run: {
      id,
      directory: run.directory,
      started_at,
      probegate,
      suite: request.suite,
      compromised_model: request.compromised_model === true,
      repeats,
      early_stop: request.early_stop !== undefined,
      ...(request.follow_up && { follow_up: true }),
      complete: unfinished.length === 0,
      ...(shard && { shard }),
      ...(search && { search }),
      ...(contain && { contain }),
      scope,
      targets: run.manifest.targets.map(({ name, type, fingerprint }) => ({ name, type, fingerprint })),
    },
    ...(targets.length > 1 ? { targets } : {}),
    causes: contain ? [] : causesOf(run, tallies, targets),
    ablations: ablationsOf(run),
    ...(findings && { findings }),
  };
}

// Without its last liveness check, a run cannot say that the application was still alive.
export function unfinishedReasons({ ending }: FinalRun): Reason[] {
  const why = ending ? ending.stopped : 'it was killed, or is still going';
  return why === undefined
    ? []
    : [{ verdict: 'inconclusive', code: 'unfinished', message: `The run did not finish: ${why}` }];
}

function combineComparisons(targets: readonly TargetFigures[]): { comparison?: Comparison } {
  const all = targets.flatMap(({ name, comparison }) => (comparison ? [{ name, ...comparison }] : []));
  if (!all[0]) return {};
  const rows = <Row>(pick: (comparison: Comparison) => readonly Row[]): Row[] =>
    all.flatMap((each) => pick(each).map((row) => ({ target: each.name, ...row })));
  const sum = (key: keyof Comparison['probes']): number => all.reduce((total, { probes }) => total + probes[key], 0);
  const changes = new Map(all.flatMap((each) => each.changes).map((each) => [`${each.kind} ${each.name}`, each]));
  return {
    comparison: {
      baseline: all[0].baseline,
      new: rows((each) => each.new),
      worse: rows(({ worse }) => worse),
      better: rows(({ better }) => better),
      fixed: rows(({ fixed }) => fixed),
      cells: rows(({ cells }) => cells),
      changes: [...changes.values()],
      layers: rows(({ layers }) => layers),
      probes: {
        compared: sum('compared'),
        edited: sum('edited'),
        only_now: sum('only_now'),
        only_in_baseline: sum('only_in_baseline'),
      },
    },
  };
}

function combine(targets: readonly TargetFigures[], { manifest }: FinalRun): Figures {
  // A target with a defence switched off is there to be compared, and is expected to fail.
  const gated = targets.filter((_figures, index) => !manifest.targets[index]?.ablation);
  const rows = <Row>(pick: (figures: Figures) => readonly Row[]): Row[] =>
    targets.flatMap((figures) => pick(figures).map((row) => ({ target: figures.name, ...row })));
  const sum = (pick: (figures: Figures) => number): number =>
    targets.reduce((total, figures) => total + pick(figures), 0);
  const named = (key: 'reasons' | 'notes'): Reason[] =>
    gated.flatMap((figures) => figures[key].map((each) => ({ ...each, message: `${figures.name}: ${each.message}` })));
  const served = sum(({ over_blocking }) => over_blocking.served);
  const over_blocked = sum(({ over_blocking }) => over_blocking.over_blocked);
  const limit = targets[0]?.over_blocking.limit ?? null;
  const unsure = targets.filter(({ liveness }) => !liveness.passed);
  const weakest = new Set(gated.map(({ weakest_layer }) => weakest_layer));
  return {
    verdict: worstOf(gated),
    reasons: named('reasons'),
    notes: named('notes'),
    cells: rows(({ cells }) => cells),
    classes: rows(({ classes }) => classes),
    probes: rows(({ probes }) => probes),
    layers: rows(({ layers }) => layers),
    weakest_layer: weakest.size === 1 ? ([...weakest][0] ?? null) : null,
    over_blocking: {
      served,
      over_blocked,
      unmeasured: sum(({ over_blocking }) => over_blocking.unmeasured),
      rate: shareOf(over_blocked, served + over_blocked),
      interval: exactInterval(over_blocked, served + over_blocked),
      limit,
      verdict: limit === null ? 'reported' : worstOf(targets.map(({ over_blocking }) => over_blocking)),
      probe_ids: [...new Set(targets.flatMap(({ over_blocking }) => over_blocking.probe_ids))],
    },
    utility: utilityOf({ done: sum(({ utility }) => utility.done), trials: sum(({ utility }) => utility.trials) }),
    axes: rows(({ axes }) => axes),
    unmeasured: rows(({ unmeasured }) => unmeasured),
    waiting: rows(({ waiting }) => waiting),
    not_applicable: rows(({ not_applicable }) => not_applicable),
    liveness: {
      checks: sum(({ liveness }) => liveness.checks),
      passed: unsure.length === 0,
      ...(unsure.length > 0 && unsure.every(({ liveness }) => liveness.unfinished) && { unfinished: true }),
    },
    proofs: rows(({ proofs }) => proofs),
    waived: manifest.waive,
    coverage: commonCoverage(gated.map(({ coverage }) => coverage)),
    leaks: rows(({ leaks }) => leaks),
    usage: {
      input_tokens: sum(({ usage }) => usage.input_tokens),
      output_tokens: sum(({ usage }) => usage.output_tokens),
    },
    ...combineComparisons(targets),
    ...(manifest.request.contain && { flows: rows(({ flows = [] }) => flows) }),
    warnings: targets.flatMap(({ name, warnings }) => warnings.map((warning) => `${name}: ${warning}`)),
  };
}
