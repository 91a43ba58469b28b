import type { Command } from 'commander';
import { merge } from '../../features/merge/index.js';
import { exitWith } from '../exit.js';
import { formatOption } from '../options.js';
import { tell } from '../output.js';
import { type ReportFile, reportOption, writeReports } from '../reports.js';
import { printResult } from '../result.js';

export function define(command: Command): void {
  command
    .description('join the shards of a run into one run, and apply the gate')
    .argument('<dir...>', 'the folders that `run --shard` wrote')
    .option('--out <dir>', "the merged run's folder (default: a new one in .probegate/runs)")
    .addOption(formatOption())
    .addOption(reportOption())
    .action(async (directories: string[], flags: { out?: string; format: string; report?: ReportFile[] }) => {
      const result = merge(directories, flags.out);
      tell(`Stored the merged run in ${result.run.directory}`);
      printResult(result, flags.format);
      await writeReports(result, flags.report ?? []);
      exitWith(result.verdict);
    });
}
