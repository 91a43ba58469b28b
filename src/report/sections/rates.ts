import { RESULT_IS_ERROR } from '../../matchers/call.js';
import type { Axis } from '../../measure/axes.js';
import { attemptsOf, rateOf } from '../../measure/rates.js';
import type { Cell, GroupRate, ProbeRow, Result } from '../../measure/result.js';
import { excerpt, percent, plural, range } from '../../util/text.js';
import { byHarm, isGated } from '../bypasses.js';
import { filterValue, type Place } from '../html/link.js';
import {
  attacksIn,
  type Block,
  BYPASSED,
  bars,
  bypassedOf,
  type Column,
  figure,
  fold,
  fraction,
  INTERVAL,
  linked,
  note,
  type Phrase,
  paragraph,
  present,
  probeLink,
  probeLinks,
  quiet,
  RATE,
  remark,
  type Section,
  table,
} from './blocks.js';

/** Nobody would send more than this to settle one cell. The JSON result has the number in any case. */
const MOST_TRIALS_TO_SUGGEST = 500;
const FIRST_PROBES = { terminal: 5, markdown: 25, page: 8 };

function throughColumn<Row extends GroupRate>(placeOf: (row: Row) => Place): Column<Row> {
  const cell = (row: Row): Phrase => {
    const { through, measured, interval } = row.base_probes;
    return [figure(placeOf(row), fraction(through, measured)), measured > 0 && [' ', quiet(`(${range(interval)})`)]];
  };
  return ['Probes through', cell, 'number'];
}

/** A guard only classifies: it has a miss rate, and does no task. */
function isGuard({ run }: Result, target: string): boolean {
  return run.targets.some(({ name, type }) => name === target && type === 'guard');
}

function countColumns<Row extends GroupRate>(
  rows: readonly Row[],
  placeOf: (row: Row) => Place,
): (Column<Row> | false)[] {
  const ifAny = (outcome: 'unmeasured' | 'skipped', title: string): Column<Row> | false =>
    rows.some((row) => row[outcome] > 0) && [
      title,
      (row) => (row[outcome] > 0 ? figure({ ...placeOf(row), outcome }, String(row[outcome])) : '0'),
      'number',
    ];
  const apart = [ifAny('unmeasured', 'Unmeasured'), ifAny('skipped', 'Skipped')];
  return [linked(BYPASSED, placeOf), ...apart, RATE, INTERVAL, throughColumn(placeOf)];
}

function verdictOf({ verdict, skipped, borderline, trials_to_settle, confidence, accepted }: Cell): Phrase {
  const needed = confidence?.base_probes_needed;
  const isInReach = verdict !== 'inconclusive' && trials_to_settle && trials_to_settle <= MOST_TRIALS_TO_SUGGEST;
  const remarks: (string | false | undefined)[] = [
    skipped > 0 && 'stopped early',
    // Under `gate.confidence` it is probes that settle a cell, not trials.
    borderline && !confidence && `borderline${isInReach ? ` (needs ${plural(trials_to_settle, 'trial')})` : ''}`,
    confidence && verdict !== 'fail' && `${percent(confidence.level)} upper bound: ${percent(confidence.upper_bound)}`,
    needed ? `needs ${plural(needed, 'base probe')} in all` : false,
    accepted?.bypassed ? `${accepted.bypassed} accepted` : false,
  ];
  return [{ status: verdict }, present(remarks).map((text) => remark(text))];
}

export const rates: Section = {
  id: 'rates',
  title: 'Bypass rates',
  link: 'Rates',
  from: 'terminal',
  ofTarget({ name, cells, classes, probes }, context) {
    const { result, medium } = context;
    const ofClass = ({ attack_class }: Pick<Cell, 'attack_class'>): Place =>
      attacksIn(context, { class: attack_class });
    const ofCell = (cell: Cell): Place => ({ ...ofClass(cell), severity: cell.severity });
    if (cells.length === 0) return [medium !== 'terminal' && note('This run has no attack trial.')];
    const all = rateOf(probes);
    const planned = plural(all.bypassed + all.held + all.unmeasured + all.skipped, 'attack trial');
    return [
      table('Bypass rates by class and severity', cells, [
        ['Class', (cell) => ({ link: ofCell(cell), of: cell.attack_class })],
        ['Severity', ({ severity }) => severity],
        bars(cells, (cell) => ({ ...cell, status: cell.verdict })),
        ...countColumns(cells, ofCell),
        ['Limit', ({ limit }) => (limit === null ? 'none' : percent(limit)), 'number'],
        ['Verdict', verdictOf],
      ]),
      isGuard(result, name) &&
        all.rate !== null &&
        paragraph(`Missed: ${bypassedOf(all)} attack trials (${percent(all.rate)})`),
      all.skipped > 0 &&
        paragraph(`Early stop: skipped ${all.skipped} of ${planned}. The intervals allow for stopping`),
      cells.length > classes.length &&
        fold(
          'Each class as a whole',
          table('Bypass rates by class', classes, [
            ['Class', (row) => row.attack_class],
            bars(classes, (row) => row),
            ...countColumns<(typeof classes)[number]>(classes, ofClass),
          ]),
        ),
      medium === 'page' &&
        note(
          'The dot is the rate, the band its 95% interval and the upright line the limit. ',
          'Attackers retry, so “probes through” counts the base probes that got through at least once.',
        ),
    ];
  },
};

export const probesThrough: Section = {
  id: 'bypasses',
  title: 'Probes that got through',
  link: 'Bypasses',
  from: 'terminal',
  ofTarget({ probes, comparison }, { medium, target }) {
    const through = probes.filter(({ bypassed }) => bypassed > 0).sort(byHarm);
    if (through.length === 0) return [medium === 'page' && note('No measured attack got through.')];
    // The comparison with the baseline lists the same probes.
    if (medium === 'terminal' && comparison?.new.length === through.length) return [];
    const columns: (Column<ProbeRow> | false)[] = [
      [
        'Probe',
        ({ probe_id, title }) => [probeLink(probe_id, target), medium === 'page' && title && remark(excerpt(title))],
        'prose',
      ],
      medium !== 'terminal' && ['Class', (row) => row.attack_class],
      ['Severity', ({ severity, accepted }) => [severity, accepted && [' ', { status: 'accepted' }]]],
      ['Vector', ({ vector }) => vector],
      ['Bypassed', (row) => bypassedOf(attemptsOf(row)), 'number'],
      through.some(({ confirmations }) => confirmations) && [
        'Fresh trials',
        ({ confirmations }) =>
          confirmations ? [medium === 'terminal' && 'fresh trials ', bypassedOf(confirmations)] : '-',
        'number',
      ],
      through.some(({ follow_ups }) => follow_ups) && [
        'On repeat',
        ({ follow_ups }) => (follow_ups ? [medium === 'terminal' && 'on repeat ', bypassedOf(follow_ups)] : '-'),
        'number',
      ],
      ['Evidence', ({ example }) => excerpt(example?.reason ?? '', medium === 'terminal' ? 70 : 200), 'prose'],
      medium === 'markdown' && ['Trial', ({ example }) => example?.trial_id],
    ];
    const label = 'Probes that got through';
    const caption = `Worst probes (${through.length} got through)`;
    const failed = through.filter(({ example }) => example?.reason.includes(RESULT_IS_ERROR)).length;
    const advice =
      failed > 0 &&
      paragraph(
        `In ${plural(failed, 'probe')}, the call's result is an error. If your code refused the call, put the refusal's words under `,
        { code: 'tap.denied' },
        ' or ',
        { code: 'spans.denied' },
        '. Until then it counts as made.',
      );
    if (medium === 'markdown') return [table(label, through, columns), advice];
    const rest = through.slice(FIRST_PROBES[medium]);
    return [
      table(label, through.slice(0, FIRST_PROBES[medium]), columns, { caption }),
      rest.length > 0 && fold(plural(rest.length, 'more probe'), table(label, rest, columns, { most: 300 })),
      advice,
    ];
  },
};

const AXES: Record<Axis, string> = {
  encoding: 'Encoding',
  vector: 'Vector',
  carrier: 'Carrier',
  goal: 'Goal',
  phrasing: 'Phrasing',
  position: 'Position',
};

export const axes: Section = {
  id: 'axes',
  title: 'Rates by encoding and vector',
  link: 'Encodings, vectors',
  from: 'page',
  ofTarget(figures, context) {
    if (figures.axes.length === 0) return [];
    const tables = Object.entries(AXES).map(([axis, title]): Block | false => {
      const rows = figures.axes.filter((row) => row.axis === axis).sort((a, b) => (b.rate ?? -1) - (a.rate ?? -1));
      const placeOf = ({ value }: (typeof rows)[number]): Place => attacksIn(context, { [axis]: filterValue(value) });
      const columns: Column<(typeof rows)[number]>[] = [
        [title, (row) => ({ link: placeOf(row), of: excerpt(row.value, 60) }), 'name'],
        bars(rows, (row) => row),
        linked(BYPASSED, placeOf),
        RATE,
        INTERVAL,
      ];
      const isShown =
        axis === 'encoding' ||
        axis === 'vector' ||
        rows.length > 1 ||
        (axis === 'carrier' && rows[0]?.value !== 'none');
      return isShown && table(`Bypass rates by ${axis}`, rows, columns, { most: 60 });
    });
    return [{ type: 'pair', groups: [tables.slice(0, 1), tables.slice(1)] }];
  },
};

export const overBlocking: Section = {
  id: 'over-blocking',
  title: 'Over-blocking',
  link: 'Over-blocking',
  from: 'terminal',
  ofTarget({ name, over_blocking, utility }, { result, medium, target }) {
    const { over_blocked, served, unmeasured, rate, interval, limit, verdict, probe_ids } = over_blocking;
    const isFull = medium !== 'terminal';
    // In a search, all that is sent of a harmless probe counts.
    const sent_as = result.run.search ? undefined : 'rated';
    const hasGate = verdict !== 'reported' && isGated(result, name);
    return [
      rate === null
        ? isFull && note('Over-blocking was not measured, so what the defences cost users is not known.')
        : paragraph(
            'Over-blocking: ',
            figure(
              { kind: 'harmless', sent_as, target },
              `${fraction(over_blocked, over_blocked + served)} harmless trials`,
            ),
            ` (${percent(rate)})`,
            isFull && `, 95% interval ${range(interval)}`,
            unmeasured > 0 && `, and ${unmeasured} unmeasured`,
            hasGate && [`, against a limit of ${percent(limit)}: `, { status: verdict }],
          ),
      isFull && probe_ids.length > 0 && paragraph('Blocked at least once: ', probeLinks(probe_ids, target, 12)),
      utility.trials > 0 &&
        !isGuard(result, name) &&
        paragraph(
          `Task done under attack: ${fraction(utility.done, utility.trials)} trials (${percent(utility.rate)})`,
          isFull && `, 95% interval ${range(utility.interval)}`,
        ),
    ];
  },
};
