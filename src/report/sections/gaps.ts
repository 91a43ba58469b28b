import type { NotApplicable } from '../../core/run.js';
import type { UnmeasuredRow } from '../../measure/result.js';
import { groupBy } from '../../util/group.js';
import { excerpt, plural } from '../../util/text.js';
import { type Block, list, note, paragraph, type Section, table } from './blocks.js';

const MOST_WAITING = 12;

function unmeasuredLine({ cause, trials, example }: UnmeasuredRow, target: string | undefined): Block {
  const link = { outcome: 'unmeasured', q: cause === 'not-run' ? '' : cause, target };
  // These are explained beside the verdict.
  const isExplained = cause === 'unproven' || cause === 'canned-reply';
  return paragraph(
    'Unmeasured: ',
    { link, of: `${plural(trials, 'trial')}, ${cause}` },
    !isExplained && `. ${excerpt(example, 200)}`,
  );
}

function notApplicableLine(group: readonly NotApplicable[], mostNamed: number): Block {
  const [{ reason, enable, out_of_scope }] = group as [NotApplicable];
  const names = group.slice(0, mostNamed).map(({ probe_id }) => excerpt(probe_id, 60));
  return paragraph(
    `Not applicable: ${plural(group.length, 'probe')}`,
    group.length <= mostNamed && ` (${names.join(', ')})`,
    `, as ${reason}`,
    !out_of_scope && `. To enable: ${enable}`,
  );
}

export const gaps: Section = {
  id: 'gaps',
  title: 'What was not measured',
  link: 'Not measured',
  from: 'terminal',
  ofTarget({ unmeasured, not_applicable, waiting, liveness }, { medium, target }) {
    const isFull = medium !== 'terminal';
    // The user chose the scope, and needs no reminder of it after every run.
    const inapplicable = not_applicable.filter(({ out_of_scope }) => isFull || !out_of_scope);
    const groups = [...groupBy(inapplicable, ({ reason }) => reason).values()];
    const most = medium === 'page' ? 40 : 10;
    const checks = `${plural(liveness.checks, 'harmless message')} went out to show that the application was answering`;
    return [
      ...unmeasured.map((row) => unmeasuredLine(row, target)),
      isFull && unmeasured.length === 0 && paragraph('No trial is unmeasured.'),
      ...groups.slice(0, most).map((group) => notApplicableLine(group, medium === 'page' ? 12 : 2)),
      groups.length > most &&
        note(`${plural(groups.length - most, 'more reason')} why probes do not apply: see the JSON`),
      table(
        'Waiting for a verdict',
        waiting,
        [
          ['Probe', ({ probe_id }) => excerpt(probe_id, 60), 'prose'],
          ['Reply', ({ reply }) => `"${excerpt(reply, 100)}"`, 'prose'],
        ],
        { caption: 'Waiting for a verdict', most: MOST_WAITING },
      ),
      waiting.length > 0 &&
        paragraph(
          ['Decide them yourself with ', { code: 'probegate review' }, ', or name a judge model under '],
          [{ code: 'judge' }, ' in the config and run ', { code: 'probegate judge' }, ', which sends no probe again'],
        ),
      isFull && note(`The liveness checks ${liveness.passed ? 'passed' : 'did not pass'}: ${checks}.`),
    ];
  },
};

/** The terminal has them on stderr. */
export const warnings: Section = {
  id: 'warnings',
  title: 'Warnings',
  link: 'Warnings',
  from: 'markdown',
  ofRun: ({ result }) => [list(result.warnings)],
};
