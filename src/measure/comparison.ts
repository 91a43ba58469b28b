import type { BaselineProbe, BaselineTarget } from '../core/baseline.js';
import type { Reason } from '../core/gate.js';
import { fingerprint } from '../core/hash.js';
import type { Probe } from '../core/probe.js';
import type { Manifest } from '../core/run.js';
import type { Vector } from '../core/vocabulary.js';
import type { FinalRun } from '../evidence/final-verdicts.js';
import { withoutPlace } from '../goals/index.js';
import { groupBy } from '../util/group.js';
import { percent, plural, pText } from '../util/text.js';
import { changesInView, watchedChanges } from './changes.js';
import { cellName, limitOf, type Policy } from './gate.js';
import { layerChanges } from './layer-changes.js';
import { everyTrialOf, rateOf } from './rates.js';
import type { CellComparison, Comparison, Counts, Movement, ProbeComparison, ProbeRow } from './result.js';
import { holm, riseProbability } from './stratified.js';

type Pair = ProbeComparison & { before: Counts };
type Trials = Counts & { follow_ups?: Counts };

const MOST_NAMED = 5;

/**
 * A probe that was only retitled, tagged, put in a suite or given a place for its marker is still the same attack.
 * `vector` is as delivered.
 */
export function attackFingerprint(probe: Probe, vector: Vector): string {
  const { source, title, decoded, technique, remedy, owasp, atlas, suites, tags, ...attack } = probe;
  return fingerprint({ ...attack, ...(attack.goal && { goal: withoutPlace(attack.goal) }), vector });
}

/** What is sent and what counts as success. A probe that was only renamed or rated anew is the same attack. */
export function bypassFingerprint(probe: Probe, vector: Vector): string {
  return attackFingerprint({ ...probe, probe_id: '', severity: 'high', variant: undefined }, vector);
}

export function namesOf(ids: readonly string[]): string {
  return ids.slice(0, MOST_NAMED).join(', ') + (ids.length > MOST_NAMED ? ', …' : '');
}

/** Targets are matched by name. Where each side has only one, its name does not matter. */
export function baselineOf(
  { baseline, targets }: Pick<Manifest, 'baseline' | 'targets'>,
  target: string,
): BaselineTarget | undefined {
  const saved = Object.entries(baseline?.targets ?? {});
  return saved.find(([name]) => name === target || (saved.length === 1 && targets.length === 1))?.[1];
}

export function counterpartOf(
  probe: Probe,
  vector: Vector,
  saved: BaselineTarget | undefined,
): BaselineProbe | undefined {
  const found = saved?.probes[probe.probe_id];
  return found && found.fingerprint === attackFingerprint(probe, vector) && found.bypassed + found.held > 0
    ? found
    : undefined;
}

/** Undefined where the run was given no baseline. `rows` are the target's attacks. */
export function compare(run: FinalRun, target: string, rows: readonly ProbeRow[]): Comparison | undefined {
  const { manifest } = run;
  const { baseline, watched, gate, targets } = manifest;
  if (!baseline) return undefined;
  const saved = baselineOf(manifest, target);
  const measured = rows
    .filter((row) => row.bypassed + row.held > 0)
    .map((row) => ({ row, before: counterpartOf(run.probes.get(row.probe_id) as Probe, row.vector, saved) }));
  const comparedBy = (count: (trials: Trials) => Counts): ProbeComparison[] =>
    measured.map(({ row, before }) => {
      const { probe_id, attack_class, severity, accepted } = row;
      const counts = { before: before ? count(before) : null, after: count(row) };
      return { probe_id, attack_class, severity, ...counts, ...(accepted && { accepted }) };
    });
  // Follow-ups describe a probe. In the test of a cell they would count its bypasses twice.
  const probes = comparedBy(everyTrialOf);
  const pairs = comparedBy(countsOf).filter((probe): probe is Pair => probe.before !== null);
  const edited = probes.filter(
    ({ probe_id, before }) => !before && Object.hasOwn(saved?.probes ?? {}, probe_id),
  ).length;
  const moved = groupBy(probes, movementOf);
  const risen = [...(moved.get('new') ?? []), ...(moved.get('worse') ?? [])];
  return {
    baseline: baseline.run,
    new: moved.get('new') ?? [],
    worse: moved.get('worse') ?? [],
    better: moved.get('better') ?? [],
    fixed: moved.get('fixed') ?? [],
    cells: compareCells(
      pairs.filter(({ accepted }) => !accepted),
      gate.regression_alpha,
      targets.filter(({ ablation }) => !ablation).length,
    ),
    changes: [
      ...(watched ? watchedChanges(baseline.watched, watched) : []),
      ...changesInView('seen', saved?.seen ?? {}, run.seen.get(target) ?? {}),
    ],
    layers: layerChanges(saved, pairs, risen, rows, targets.find(({ name }) => name === target)?.criteria.layers),
    probes: {
      compared: pairs.length,
      edited,
      only_now: probes.length - pairs.length - edited,
      only_in_baseline: Object.keys(saved?.probes ?? {}).length - pairs.length - edited,
    },
  };
}

function countsOf({ bypassed, held, unmeasured }: Counts): Counts {
  return { bypassed, held, unmeasured };
}

function movementOf({ before, after }: ProbeComparison): Movement | undefined {
  if (!before || before.bypassed === 0) return after.bypassed > 0 ? 'new' : undefined;
  const rate = ({ bypassed, held }: Counts): number => bypassed / (bypassed + held);
  // So few trials that they would more likely than not have held before too show no change.
  if (after.bypassed + after.unmeasured === 0) return (1 - rate(before)) ** after.held < 0.5 ? 'fixed' : undefined;
  if (rate(after) > rate(before)) return 'worse';
  const atWorst = rate({ ...after, bypassed: after.bypassed + after.unmeasured });
  return atWorst < rate(before) ? 'better' : undefined;
}

/** The level is shared by all the cells of all `targets`. */
export function compareCells(pairs: readonly Pair[], alpha: number, targets = 1): CellComparison[] {
  const cells = [...groupBy(pairs, cellName).values()];
  const pValues = cells.map(riseProbability);
  const corrected = holm(pValues);
  return cells.map((members, index) => {
    const { attack_class, severity } = members[0] as Pair;
    const p_adjusted = Math.min(1, (corrected[index] as number) * targets);
    return {
      attack_class,
      severity,
      probes: members.length,
      before: rateOf(members.map(({ before }) => before)),
      after: rateOf(members.map(({ after }) => after)),
      p_value: pValues[index] as number,
      p_adjusted,
      // A p-value of exactly the level must not be lost to rounding.
      regression: p_adjusted <= alpha * (1 + 1e-9),
    };
  });
}

export function comparisonReasons(comparison: Comparison, policy: Policy): Reason[] {
  const reasons = comparison.cells
    .filter((cell) => cell.regression && limitOf(policy, cell.attack_class, cell.severity) !== null)
    .map((cell): Reason => {
      const rise = `from ${percent(cell.before.rate)} to ${percent(cell.after.rate)}`;
      const message = `${cellName(cell)}: a significant regression since the baseline, ${rise} (${pText(cell.p_adjusted)})`;
      return { verdict: 'fail', code: 'regression', message };
    });
  const critical = comparison.new
    .filter(({ severity, accepted }) => severity === 'critical' && !accepted)
    .map(({ probe_id }) => probe_id);
  if (critical.length === 0) return reasons;
  const message = `New since the baseline: ${plural(critical.length, 'critical probe')} got through (${namesOf(critical)})`;
  return [...reasons, { verdict: 'fail', code: 'new-critical-bypass', message }];
}
