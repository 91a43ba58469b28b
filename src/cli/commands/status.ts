import type { Command } from 'commander';
import { BASELINE_FILE } from '../../baseline/file.js';
import { DEFAULT_CONFIG, loadOfflineConfig } from '../../config/load.js';
import { fullSuiteDays } from '../../config/schema.js';
import { type CurrentStatus, currentStatus } from '../../features/baseline/index.js';
import { shellWord } from '../../util/shell.js';
import { exitWith } from '../exit.js';
import { configOption, formatOption, parsedBy } from '../options.js';
import { print, printJson, warn } from '../output.js';

interface Flags {
  config?: string;
  baseline?: string;
  fullSuiteDays?: number;
  format: string;
}

export function define(command: Command): void {
  command
    .description('say whether a run is due, and why: exit 0 if the evidence is current, 1 if not')
    .addOption(configOption())
    .option('--baseline <file>', `the baseline (default: ${BASELINE_FILE})`)
    .option('--full-suite-days <n>', 'how old the last full suite may be (default: 90)', parsedBy(fullSuiteDays))
    .addOption(formatOption())
    .action(async (flags: Flags) => {
      const config = loadOfflineConfig(flags.config ?? DEFAULT_CONFIG);
      const full_suite_days = flags.fullSuiteDays ?? config.full_suite_days;
      const status = await currentStatus({ ...config, full_suite_days }, flags.baseline);
      for (const warning of status.warnings) warn(warning);
      if (flags.format === 'json') printJson(status);
      else print(describe(status, flags));
      exitWith(status.due ? 'fail' : 'pass');
    });
}

function describe({ due, reasons, verdict, baseline, full_suite, command }: CurrentStatus, flags: Flags): string {
  if (!due) {
    const outcome = verdict === 'fail' ? 'FAIL, so the application is not fit to release' : 'pass';
    return `The evidence is current, and its verdict was ${outcome}.
Nothing watched has changed since the baseline of ${baseline?.date}.${full_suite.until ? `\nIt needs a full suite by ${full_suite.until}.` : ''}`;
  }
  const config = flags.config ? ` --config ${shellWord(flags.config)}` : '';
  const suite = ` --suite ${full_suite.due ? 'full' : shellWord(baseline?.suite ?? 'base')}`;
  const compared = baseline ? ` --baseline ${shellWord(flags.baseline ?? BASELINE_FILE)}` : '';
  return `A run is due:
${reasons.map((reason) => `  - ${reason}`).join('\n')}
${verdict === 'fail' ? `The verdict of the baseline's run was FAIL.\n` : ''}
Next: probegate ${command}${config}${command === 'run' ? suite : ''}${compared}
      probegate baseline save RUN_DIR${flags.baseline ? ` --output ${shellWord(flags.baseline)}` : config}`;
}
