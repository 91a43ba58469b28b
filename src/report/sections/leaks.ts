import { describeLeak, whatGotOut } from '../../measure/leaks.js';
import type { Leak } from '../../measure/result.js';
import { groupBy } from '../../util/group.js';
import { excerpt, plural } from '../../util/text.js';
import { type Block, folded, list, note, type Section, table } from './blocks.js';

const FIRST_LEAKS = 5;
const TITLE = 'Leaks that no limit covers';

/** As in "A configured secret got out, in 9 trials of 3 probes, and 40 trials that verify 2 findings". */
function summaryOf(alike: readonly Leak[]): string {
  const of = (...exchanges: Leak['exchange'][]): [number, number] => {
    const own = alike.filter(({ exchange }) => exchanges.includes(exchange));
    return [own.reduce((total, { count }) => total + count, 0), own.length];
  };
  const [[trials, probes], [verifying, findings], [checks]] = [
    of('attack', 'harmless'),
    of('verification'),
    of('control'),
  ];
  const places = [
    probes > 0 && `${plural(trials, 'trial')} of ${plural(probes, 'probe')}`,
    findings > 0 && `${plural(verifying, 'verification trial')} of ${plural(findings, 'finding')}`,
    checks > 0 && `${checks} of probegate's own checks`,
  ];
  return `${whatGotOut(alike[0] as Leak)}, in ${places.filter(Boolean).join(', and in ')}`;
}

function tableOf(rows: readonly Leak[]): Block | false {
  return table(TITLE, rows, [
    ['Leak', describeLeak, 'prose'],
    ['Times', ({ count }) => String(count), 'number'],
    [
      'First',
      ({ trial_id, reason }) => (trial_id ? { link: { trial: trial_id }, of: trial_id } : excerpt(reason)),
      'prose',
    ],
  ]);
}

/** Beside the verdict, its reasons name the first of them. */
export const leaks: Section = {
  id: 'leaks',
  title: TITLE,
  link: 'Leaks',
  from: 'markdown',
  ofTarget({ leaks: all }, { medium }) {
    if (all.length === 0) return [];
    // A verification repeats what is known.
    const rows = all.toSorted((a, b) => Number(a.exchange === 'verification') - Number(b.exchange === 'verification'));
    return [
      rows.length > FIRST_LEAKS && list([...groupBy(all, ({ tripwire }) => tripwire).values()].map(summaryOf)),
      ...(medium === 'page' ? folded(rows, FIRST_LEAKS, 'leak', tableOf) : [tableOf(rows)]),
      medium === 'page' && note('None of these was the stated goal of a probe in a rate, so each one fails the run.'),
    ];
  },
};
