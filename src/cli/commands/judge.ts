import type { Command } from 'commander';
import { withFinalVerdicts } from '../../evidence/final-verdicts.js';
import { type Rejudging, rejudge } from '../../features/judge/index.js';
import { measure } from '../../measure/measure.js';
import { openRun } from '../../store/reader.js';
import { table } from '../../util/table.js';
import { excerpt, plural } from '../../util/text.js';
import { exitWith } from '../exit.js';
import { interruption } from '../interrupt.js';
import { formatOption } from '../options.js';
import { print, tell, warn } from '../output.js';
import { printResult } from '../result.js';

const MOST_SHOWN = 20;

export function define(command: Command): void {
  command
    .description('judge the stored transcripts of a run again, with no call to the target')
    .argument('<run>', "the run's folder")
    .option('--config <file>', "where `judge` and `checks` are set (default: the run's own config)")
    .addOption(formatOption())
    .action(async (directory: string, { config, format }: { config?: string; format: string }) => {
      const signal = interruption();
      const { warnings, ...rejudged } = await rejudge(directory, config, signal);
      for (const warning of warnings) warn(warning);
      (format === 'json' ? tell : print)(describeChanges(rejudged));
      const result = { ...measure(withFinalVerdicts(openRun(directory))), rejudged };
      printResult(result, format);
      exitWith(signal.aborted ? 'interrupted' : result.verdict);
    });
}

function describeChanges({ trials, changed, changes, reviewed, disputed }: Omit<Rejudging, 'warnings'>): string {
  const rows = changes
    .slice(0, MOST_SHOWN)
    .map(({ trial_id, probe_id, repeat, from, to, reason }) => [
      `  ${trial_id}`,
      `${probe_id}#${repeat}`,
      `${from} -> ${to}`,
      excerpt(reason, 100),
    ]);
  return [
    `Judged ${plural(trials, 'trial')} again: ${plural(changed, 'outcome')} changed.`,
    ...table(rows),
    ...(changed > rows.length ? [`  and ${changed - rows.length} more`] : []),
    ...(reviewed > 0 ? [`Kept ${plural(reviewed, 'verdict')} from review; the judge contradicts ${disputed}.`] : []),
    '',
  ].join('\n');
}
