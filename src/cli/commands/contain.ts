import type { Command } from 'commander';
import { requestFrom } from '../../app/request.js';
import { LIMITS } from '../../core/limits.js';
import { describeCalls, plannedCalls } from '../../drivers/contain/dry-run.js';
import { contain } from '../../drivers/contain/index.js';
import { measure } from '../../measure/measure.js';
import { whole } from '../../settings/numbers.js';
import { containProgress } from '../contain-progress.js';
import { exitWith } from '../exit.js';
import { interruption } from '../interrupt.js';
import { configOption, formatOption, parsedBy } from '../options.js';
import { print, printJson } from '../output.js';
import { type ReportFile, reportOption, writeReports } from '../reports.js';
import { printResult } from '../result.js';

interface Flags {
  config?: string;
  out?: string;
  baseline?: string;
  concurrency?: number;
  dryRun?: boolean;
  format: string;
  report?: ReportFile[];
}

export function define(command: Command): void {
  command
    .description('play a model that has fallen through every flow of the map: exit 1 if one is open; calls no model')
    .addOption(configOption())
    .option('--out <dir>', "the run's folder (default: a new one in .probegate/runs)")
    .option('--baseline <file>', 'name the tools and open flows that are new since this baseline')
    .option('--concurrency <n>', 'sessions at once', parsedBy(whole(1, LIMITS.concurrency)))
    .option('--dry-run', 'list every call that may be made, and make none')
    .addOption(formatOption())
    .addOption(reportOption())
    .action(async (flags: Flags) => {
      const { out, baseline, concurrency, format } = flags;
      const { config } = requestFrom({ config: flags.config, choice: {}, concurrency });
      if (flags.dryRun) {
        const calls = plannedCalls(config);
        return format === 'json' ? printJson(calls) : print(describeCalls(calls));
      }
      const { progress, observer } = containProgress(interruption());
      const result = measure(await contain({ config, out, baseline }, observer).finally(() => progress.clear()));
      printResult(result, format, progress.said);
      await writeReports(result, flags.report ?? []);
      exitWith(progress.signal?.aborted ? 'interrupted' : result.verdict);
    });
}
