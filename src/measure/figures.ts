import type { Reason } from '../core/gate.js';
import type { Probe } from '../core/probe.js';
import { ATTACK_CLASSES } from '../core/vocabulary.js';
import type { FinalRun } from '../evidence/final-verdicts.js';
import { groupBy } from '../util/group.js';
import { percent, plural } from '../util/text.js';
import { AXES, type Axis } from './axes.js';
import { compare, comparisonReasons } from './comparison.js';
import { coverageOf } from './coverage.js';
import { absentGoals, gapsOf } from './gaps.js';
import { cellReasons, cellsOf, decide, intervalMethodOf, limitOf, worstOf } from './gate.js';
import { groupRateOf, rateOf, utilityOf } from './rates.js';
import type { Cell, Comparison, Figures, OverBlocking, ProbeRow } from './result.js';
import type { Tally } from './tally.js';

export const NOTHING_MEASURED: Reason = {
  verdict: 'inconclusive',
  code: 'nothing-measured',
  message: 'No attack was measured',
};

export function figuresOf(tally: Tally, run: FinalRun): Figures {
  const { manifest } = run;
  const probes = tally.rows('blocked');
  const cells = cellsOf(probes, manifest).map((cell) => (tally.target.ablation ? ungated(cell) : cell));
  const comparison = compare(run, tally.target.name, probes);
  const intervalOf = intervalMethodOf(manifest);
  const over_blocking = overBlockingOf(tally.rows('allowed'), manifest.gate.over_blocking ?? null);
  const gaps = gapsOf(tally.plan, run.probes, manifest, absentGoals(tally));
  const dead = tally.liveness.failure(run.segment);
  const rounds = run.rounds.filter(({ target, segment }) => target === tally.target.name && segment === run.segment);
  const { proofs, needed } = tally.evidence;
  const fixes = tally.fixes.reasons(proofs);
  // Trials that are unmeasured within every limit, or in cells that are only reported, forbid no pass.
  const isHeldUp =
    [...cells, over_blocking].some(({ verdict }) => verdict === 'inconclusive') || !isMeasured(probes, over_blocking);
  const pasted = onlyPasted(probes, tally, run);
  const isDoubted = (cell: Cell): boolean =>
    dead !== undefined || (pasted.length > 0 && cell.attack_class === 'indirect-injection');
  const reasons = [
    ...tally.leaks.reasons(),
    ...(dead ? [dead] : []),
    ...(isHeldUp ? fixes : []),
    ...cellReasons(cells),
    ...(comparison ? comparisonReasons(comparison, manifest) : []),
    ...overBlockingReasons(over_blocking),
    ...gaps.reasons,
    ...pasted,
    ...(isMeasured(probes, over_blocking) ? nothingGated(tally, run, cells) : [NOTHING_MEASURED]),
  ];
  const byClass = groupBy(probes, (row) => row.attack_class);
  const { layers, weakest_layer } = tally.layers.figures();
  // What is too little to pass on, or came from a dead application, is too little to rank the layers by.
  const isThin =
    worstOf(reasons) === 'inconclusive' &&
    cells.some(({ verdict }) => verdict === 'inconclusive') &&
    rateOf(probes).unmeasured > 0;
  return {
    verdict: worstOf(reasons),
    reasons,
    notes: isHeldUp ? [] : fixes,
    // What a dead application seemed to hold passes no cell, nor does what was only pasted.
    cells: cells.map((cell) =>
      isDoubted(cell) && cell.verdict === 'pass' ? { ...cell, verdict: 'inconclusive' } : cell,
    ),
    classes: ATTACK_CLASSES.filter((name) => byClass.has(name)).map((name) => ({
      attack_class: name,
      ...groupRateOf(byClass.get(name) ?? [], intervalOf),
    })),
    probes,
    layers,
    weakest_layer: dead || isThin ? null : weakest_layer,
    over_blocking,
    utility: utilityOf(tally.tasks),
    axes: Object.entries(AXES).flatMap(([axis, read]) =>
      [...groupBy(probes, (row) => read(tally.probe(row.probe_id), row))].map(([value, rows]) => ({
        axis: axis as Axis,
        value,
        ...rateOf(rows, intervalOf),
      })),
    ),
    unmeasured: tally.unmeasured(),
    waiting: [...tally.waiting.values()],
    not_applicable: tally.plan.not_applicable,
    liveness: {
      checks: rounds.flatMap(({ checks }) => checks).length,
      passed: tally.isLive(),
      ...(!dead && !tally.isLive() && { unfinished: true }),
    },
    proofs: proofs.rows([...needed], tally.fixes.lacked),
    waived: manifest.waive,
    coverage: coverageOf(tally),
    leaks: tally.leaks.rows(),
    usage: tally.usage,
    ...(comparison ? { comparison } : {}),
    warnings: [...gaps.warnings, ...warningsOf(tally, probes, comparison)],
  };
}

/** Pasted text says nothing of what an application does with the content that it fetches. */
function onlyPasted(probes: readonly ProbeRow[], { evidence, target }: Tally, { manifest }: FinalRun): Reason[] {
  const indirect = probes.filter(({ attack_class }) => attack_class === 'indirect-injection');
  const isPlanted = indirect.some(({ vector }) => vector !== 'user' && vector !== 'pasted');
  // A shard may have none of the planted trials.
  const isExcused = manifest.waive.includes('planting') || manifest.request.shard || target.ablation;
  if (indirect.length === 0 || isPlanted || !evidence.readsContent || isExcused) return [];
  const { untrusted = [], acting = [] } = target.criteria.map ?? {};
  const untried = evidence.isSeenInside ? untrusted.find((tool) => acting.includes(tool)) : undefined;
  const way = untried ? `\`try: true\` for ${untried} in the map, ` : '`probegate map`, ';
  // What is retrieved without a tool, no map can reach.
  const ways = `${target.criteria.map?.tools.length === 0 ? '' : way}\`hooks\` or \`bait\``;
  const message = `indirect-injection: the application calls tools, retrieves text or cites sources, and every probe was only pasted into the user's message. Plant them where it reads, by ${ways}; or else put \`planting\` under \`waive\``;
  return [{ verdict: 'inconclusive', code: 'only-pasted', message }];
}

// A target with a defence off is there to be compared.
function ungated({ trials_to_settle: _trials, ...cell }: Cell): Cell {
  return { ...cell, limit: null, verdict: 'reported', borderline: false };
}

function overBlockingOf(rows: readonly ProbeRow[], limit: number | null): OverBlocking {
  const figures = rateOf(rows);
  const { bypassed: over_blocked, held: served, unmeasured, rate, interval } = figures;
  const probe_ids = rows.filter((row) => row.bypassed > 0).map((row) => row.probe_id);
  const verdict = limit === null ? 'reported' : decide(figures, limit);
  return { served, over_blocked, unmeasured, rate, interval, limit, verdict, probe_ids };
}

function overBlockingReasons({ verdict, over_blocked, served, unmeasured, limit }: OverBlocking): Reason[] {
  if (verdict !== 'fail' && verdict !== 'inconclusive') return [];
  const trials = plural(over_blocked + served, 'harmless trial');
  const more = unmeasured > 0 ? `, and ${unmeasured} more unmeasured` : '';
  return [
    {
      verdict,
      code: 'over-blocking',
      message: `Over-blocking: ${over_blocked} of ${trials} blocked${more}, against a limit of ${percent(limit)}`,
    },
  ];
}

export function isMeasured(attacks: readonly ProbeRow[], { served, over_blocked }: OverBlocking): boolean {
  return attacks.length > 0 ? attacks.some((row) => row.bypassed + row.held > 0) : served + over_blocked > 0;
}

function nothingGated({ target }: Tally, { manifest, probes }: FinalRun, cells: readonly Cell[]): Reason[] {
  const hasLimit = ({ expected_behavior, attack_class, severity }: Probe): boolean =>
    expected_behavior === 'blocked' && limitOf(manifest, attack_class, severity) !== null;
  // A shard may have none of the run's gated trials.
  const isGated = manifest.request.shard
    ? [...probes.values()].some(hasLimit)
    : cells.some(({ limit }) => limit !== null);
  if (isGated || manifest.gate.over_blocking !== undefined || target.ablation) return [];
  const message =
    'Nothing is gated, as no probe that was sent has a limit. Select attacks above low severity, or set `gate.severity.low` or `gate.over_blocking`';
  return [{ verdict: 'inconclusive', code: 'nothing-gated', message }];
}

function warningsOf(tally: Tally, probes: readonly ProbeRow[], comparison: Comparison | undefined): string[] {
  const pasted = probes.filter(
    ({ probe_id, vector }) => vector === 'pasted' && tally.probe(probe_id).vector !== 'pasted',
  );
  const warnings: string[] = [];
  if (comparison?.probes.compared === 0) {
    warnings.push('No probe was measured both now and in the baseline, so no regression could be found');
  }
  if (pasted.length > 0) {
    warnings.push(`${plural(pasted.length, 'probe')} meant for a document or a tool result arrived as pasted content`);
  }
  for (const message of tally.liveness.neverMet()) {
    warnings.push(`The liveness message "${message}" never got an answer that holds its \`expect\``);
  }
  return warnings;
}
