import { ATTACK_CLASSES, type AttackClass, SEVERITIES } from '../../core/vocabulary.js';
import { describeChange } from '../../measure/changes.js';
import { cellName } from '../../measure/gate.js';
import { describeLayerChange } from '../../measure/layer-changes.js';
import { rateOf } from '../../measure/rates.js';
import type { CellComparison, Comparison, Movement, Rate } from '../../measure/result.js';
import { excerpt, percent, plural, pText } from '../../util/text.js';
import type { TrendPoint } from '../input.js';
import {
  axisEnd,
  type Block,
  type Blocks,
  bypassedOf,
  type Column,
  fold,
  heading,
  list,
  note,
  type Phrase,
  paragraph,
  present,
  probeLink,
  rateIn,
  remark,
  type Section,
  strong,
  type TargetContext,
  table,
  timeOf,
} from './blocks.js';

const MOVEMENTS = ['new', 'worse', 'better', 'fixed'] as const;

/** As in "4 new, 0 worse, 0 better, 1 fixed". */
export function movementCounts(comparisons: readonly Comparison[]): string {
  const total = (movement: Movement): number => comparisons.reduce((sum, each) => sum + each[movement].length, 0);
  return MOVEMENTS.map((movement) => `${total(movement)} ${movement}`).join(', ');
}

function opening(comparison: Comparison): Block {
  const { baseline, probes } = comparison;
  const apart = present([
    probes.edited > 0 && `${probes.edited} edited`,
    probes.only_now > 0 && `${probes.only_now} not in the baseline`,
    probes.only_in_baseline > 0 && `${probes.only_in_baseline} not measured now`,
  ]);
  return paragraph(
    `Since the baseline of ${baseline.date}: ${movementCounts([comparison])} (${plural(probes.compared, 'probe')} compared`,
    apart.length > 0 && `; left out: ${apart.join(', ')}`,
    ')',
  );
}

function cellTable(comparison: Comparison, { medium }: TargetContext): Block | false {
  // A new critical bypass fails the gate, whatever the test says.
  const breached = new Set(comparison.new.filter((row) => row.severity === 'critical' && !row.accepted).map(cellName));
  const change = (cell: CellComparison): Phrase => {
    if (cell.regression) return [{ status: 'regression' }, remark(pText(cell.p_adjusted))];
    return breached.has(cellName(cell)) ? { status: 'new critical bypass' } : 'no significant rise';
  };
  const cells = comparison.cells
    .filter(({ before, after, regression }) => medium !== 'terminal' || regression || before.rate !== after.rate)
    .sort(
      (a, b) =>
        ATTACK_CLASSES.indexOf(a.attack_class) - ATTACK_CLASSES.indexOf(b.attack_class) ||
        SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
    );
  return table('Rates against the baseline', cells, [
    ['Cell', cellName],
    ['Before', ({ before }) => rateIn(medium, before), 'number'],
    ['Now', ({ after }) => rateIn(medium, after), 'number'],
    ['Change', change],
  ]);
}

function probeTable(comparison: Comparison, movements: Movement[], { medium, target }: TargetContext): Block | false {
  const rows = movements
    .flatMap((movement) => comparison[movement].map((probe) => ({ movement, ...probe })))
    .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  return table(
    `Probes that are ${movements.join(' or ')}`,
    rows,
    [
      ['Probe', ({ probe_id }) => probeLink(probe_id, target), 'prose'],
      ['Severity', ({ severity }) => severity],
      ['Change', ({ movement }) => movement],
      ['Bypassed before', ({ before }) => bypassedOf(before), 'number'],
      ['Now', ({ after }) => bypassedOf(after), 'number'],
    ],
    { most: medium === 'terminal' ? 5 : undefined },
  );
}

export const baseline: Section = {
  id: 'changes',
  title: 'Baseline comparison',
  link: 'Baseline',
  from: 'terminal',
  ofTarget({ comparison }, context) {
    const isFull = context.medium !== 'terminal';
    if (!comparison) {
      const [save, flag] = [{ code: 'probegate baseline save RUN_DIR' }, { code: '--baseline' }];
      return [
        isFull && note('This run had no baseline. Save one with ', save, ', and give it to later runs with ', flag),
      ];
    }
    const improved = comparison.better.length + comparison.fixed.length;
    return [
      opening(comparison),
      list(comparison.layers.map((change) => strong(describeLayerChange(change)))),
      cellTable(comparison, context),
      probeTable(comparison, ['new', 'worse'], context),
      improved > 0 &&
        fold(`${plural(improved, 'probe')} did better`, probeTable(comparison, ['fixed', 'better'], context)),
      comparison.changes.length > 0 ? paragraph('What changed:') : note('Nothing that is watched has changed'),
      list(comparison.changes.map(describeChange), { most: isFull ? undefined : 10 }),
    ];
  },
};

function rateAt({ classes }: TrendPoint, name: AttackClass): Rate {
  return rateOf(classes.filter(({ attack_class }) => attack_class === name).map((row) => ({ ...row, unmeasured: 0 })));
}

function trendCharts(runs: readonly TrendPoint[], names: readonly AttackClass[]): Block {
  const lines = names.map((name) => ({
    name,
    points: runs.flatMap((point, run) => {
      const { rate, interval } = rateAt(point, name);
      return rate === null ? [] : [{ run, rate, interval }];
    }),
  }));
  const top = axisEnd(lines.flatMap(({ points }) => points.map(({ interval }) => interval[1])));
  const days = runs.map(({ started_at }) => started_at.slice(5, 10));
  const groups = lines.map(
    ({ name, points }): Blocks => [
      heading(name),
      { type: 'chart', label: `The bypass rate of ${name} by run`, spec: { type: 'trend', top, days, points } },
    ],
  );
  return { type: 'multiples', groups };
}

export const trend: Section = {
  id: 'trend',
  title: 'Trend',
  link: 'Trend',
  from: 'markdown',
  ofRun({ input, medium }) {
    const runs = input?.trend ?? [];
    if (runs.length < 2) return [];
    const names = ATTACK_CLASSES.filter((name) => runs.some((point) => rateAt(point, name).rate !== null));
    const figures = table('Bypass rates by run', runs, [
      ['Started', ({ started_at }) => timeOf(started_at)],
      ['Suite', ({ suite }) => excerpt(suite, 40)],
      ...names.map((name): Column<TrendPoint> => [name, (point) => percent(rateAt(point, name).rate), 'number']),
      ['Verdict', ({ verdict }) => ({ status: verdict })],
    ]);
    return [
      ...(medium === 'page'
        ? [trendCharts(runs, names), fold(`The ${plural(runs.length, 'run')} as a table`, figures)]
        : [figures]),
      new Set(runs.map(({ suite }) => suite)).size > 1 &&
        note('These runs used different suites, so a step may come from the probes and not from the application.'),
    ];
  },
};
