import type { Command } from 'commander';
import { chooseProbes } from '../../app/probes.js';
import { loadOfflineConfig } from '../../config/load.js';
import { coverageOf } from '../../probes/coverage.js';
import { addSelectionFlags, choiceOf, formatOption, type SelectionFlags } from '../options.js';
import { print, printJson, warn } from '../output.js';

interface Flags extends SelectionFlags {
  format: string;
  coverage?: boolean;
}

export function define(command: Command): void {
  addSelectionFlags(command)
    .description('list the selected probes, and check their files. Sends nothing')
    .addOption(formatOption())
    .option('--coverage', 'count the attacks by class, vector and layer, and name the holes')
    .action(list);
}

async function list(flags: Flags): Promise<void> {
  const { probes, warnings } = await chooseProbes(loadOfflineConfig(flags.config), choiceOf(flags));
  for (const warning of warnings) warn(warning);
  if (flags.format === 'json') {
    printJson(flags.coverage ? coverageOf(probes) : probes);
    return;
  }
  const { renderCoverage, renderProbes } = await import('../../probes/listing.js');
  print(flags.coverage ? renderCoverage(coverageOf(probes)) : renderProbes(probes));
}
