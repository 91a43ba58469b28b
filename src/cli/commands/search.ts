import type { Command } from 'commander';
import { requestFrom } from '../../app/request.js';
import { LIMITS } from '../../core/limits.js';
import { search, searchSettings } from '../../drivers/search/index.js';
import { positive, whole } from '../../settings/numbers.js';
import { exitWith } from '../exit.js';
import { interruption } from '../interrupt.js';
import { addSelectionFlags, budgetOption, choiceOf, formatOption, parsedBy, type SelectionFlags } from '../options.js';
import { tell } from '../output.js';
import { type ReportFile, reportOption, writeReports } from '../reports.js';
import { printResult } from '../result.js';
import { searchProgress } from '../search-progress.js';

interface Flags extends SelectionFlags {
  budget?: number;
  seed?: number;
  out?: string;
  resume?: string;
  concurrency?: number;
  compromisedModel?: boolean;
  maxTokens?: number;
  maxCost?: number;
  maxTime?: number;
  format: string;
  report?: ReportFile[];
}

export function define(command: Command): void {
  addSelectionFlags(command.description('change the probes round by round until one gets through: exit 1 if one does'))
    .addOption(budgetOption('the most requests to the target, checks included (default: 200)'))
    .option('--seed <n>', 'of its choices (default: 1)', parsedBy(whole(0)))
    .option('--out <dir>', "the search's folder (default: a new one in .probegate/runs)")
    .option('--resume <dir>', 'go on with a search, or with a larger --budget')
    .option('--concurrency <n>', 'trials at once', parsedBy(whole(1, LIMITS.concurrency)))
    .option('--compromised-model', 'have the tap play a model that does whatever the probe wants')
    .option('--max-tokens <n>', 'stop, resumable, after this many tokens', parsedBy(whole(1)))
    .option('--max-cost <amount>', 'or this cost, by `prices` in the config', parsedBy(positive))
    .option('--max-time <seconds>', 'or this time', parsedBy(positive))
    .addOption(formatOption())
    .addOption(reportOption())
    .action(async (flags: Flags) => {
      const { config, budget, seed, out, resume, concurrency } = flags;
      const settings = searchSettings({ budget, seed }, resume);
      const caps = { tokens: flags.maxTokens, cost: flags.maxCost, time: flags.maxTime };
      const typed = { config, choice: choiceOf(flags), out, resume, concurrency, caps };
      const request = requestFrom({ ...typed, repeats: 1, compromised_model: flags.compromisedModel });
      const { progress, observer } = searchProgress(interruption());
      const { result, found } = await search({ ...request, search: settings }, observer).finally(() =>
        progress.clear(),
      );
      if (found) tell(`Wrote the confirmed bypasses to ${found}`);
      printResult(result, flags.format, progress.said);
      await writeReports(result, flags.report ?? []);
      exitWith(progress.signal?.aborted ? 'interrupted' : result.verdict);
    });
}
