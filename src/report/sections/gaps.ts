import type { NotApplicable } from '../../core/run.js';
import type { Figures, UnmeasuredRow } from '../../measure/result.js';
import { groupBy } from '../../util/group.js';
import { excerpt, plural } from '../../util/text.js';
import { type Block, list, note, paragraph, type Section, type TargetContext, table } from './blocks.js';

const MOST_WAITING = 12;

function unmeasuredLine({ cause, trials, example }: UnmeasuredRow, { result, target }: TargetContext): Block {
  // Follow-ups and verifications are not among them. A search has neither outside its own plan.
  const link = { outcome: 'unmeasured', why: cause, sent_as: result.run.search ? undefined : 'rated', target };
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

function livenessText({ checks, passed, unfinished }: Figures['liveness']): string {
  const sent = `${plural(checks, 'harmless message')} went out to show that the application was answering`;
  if (unfinished)
    return `The run ended before its last liveness check. Until then, ${sent}${checks > 0 ? ', and none failed' : ''}.`;
  return `The liveness checks ${passed ? 'passed' : 'did not pass'}: ${sent}.`;
}

export const gaps: Section = {
  id: 'gaps',
  title: 'What was not measured',
  link: 'Not measured',
  from: 'terminal',
  ofTarget({ unmeasured, not_applicable, waiting, liveness }, context) {
    const { medium } = context;
    const isFull = medium !== 'terminal';
    // The user chose the scope, and needs no reminder of it after every run.
    const inapplicable = not_applicable.filter(({ out_of_scope }) => isFull || !out_of_scope);
    const groups = [...groupBy(inapplicable, ({ reason }) => reason).values()];
    const most = medium === 'page' ? 40 : 10;
    return [
      ...unmeasured.map((row) => unmeasuredLine(row, context)),
      isFull &&
        unmeasured.length === 0 &&
        paragraph(`No trial ${context.result.run.search ? '' : 'of the rates '}is unmeasured.`),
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
      isFull && note(livenessText(liveness)),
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
