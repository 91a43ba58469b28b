import type { CauseRow, Standing } from '../measure/cause-row.js';
import type { Counts } from '../measure/result.js';
import { markdownBlock } from '../util/escape.js';
import { excerpt, percent, plural } from '../util/text.js';
import type { Quote } from './input.js';

function ofTrials({ bypassed, held }: Counts): string {
  return `${bypassed} of ${plural(bypassed + held, 'trial')}`;
}

function baselineText({ before, stopped_by, kind }: Standing): string {
  if (!before) return kind === 'edited' ? 'it was edited since the baseline' : 'the baseline did not measure it';
  const layers = stopped_by ? `, stopped by ${excerpt(stopped_by.join(', '), 100)}` : '';
  return before.bypassed > 0
    ? `at the baseline it got through in ${ofTrials(before)}`
    : `the baseline held it in ${before.held} of ${plural(before.held, 'trial')}${layers}`;
}

const VERDICTS: Record<Standing['kind'], string> = {
  new: 'New',
  edited: 'New',
  unmeasured: 'New',
  'more-often': "More often than the baseline's rate predicts",
  predicted: "Within what the baseline's rate predicts",
};

/** What a cause's example did now and at the baseline, and how the cause's other probes stand. */
export function historyOf({ example, probe_ids, standings }: CauseRow): string[] {
  const { probe_id, trial_id, counts, standing } = example;
  const now = `${excerpt(probe_id, 100)} got through${counts ? ` in ${ofTrials(counts)}` : ''}. This is trial ${trial_id}.`;
  if (!standing) return [now];
  const cell = standing.cell_rate === undefined ? '' : `, but ${percent(standing.cell_rate)} of its cell got through`;
  const parts = Object.entries(standings ?? {}).map(([kind, count]) => `${count} ${SHORT[kind as Standing['kind']]}`);
  return [
    now,
    `${VERDICTS[standing.kind]}: ${baselineText(standing)}${cell}.`,
    ...(probe_ids.length > 1 ? [`Of this cause's ${plural(probe_ids.length, 'probe')}: ${parts.join(', ')}.`] : []),
  ];
}

const SHORT: Record<Standing['kind'], string> = {
  new: 'new',
  edited: 'edited',
  unmeasured: 'not in the baseline',
  'more-often': 'more often than predicted',
  predicted: 'as predicted',
};

/** Each message is one line behind a label. GitLab would run a line such as `/merge`, and has misread fences. */
export function quotesBlock(quotes: readonly Quote[]): string {
  return markdownBlock(quotes.map(({ label, text }) => `${label}: ${excerpt(text, 600) || '(no text)'}`).join('\n'));
}
