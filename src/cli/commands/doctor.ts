import type { Command } from 'commander';
import { loadConfig } from '../../config/load.js';
import { applySuggestions } from '../../features/doctor/fix.js';
import { type Diagnosis, diagnose } from '../../features/doctor/index.js';
import { renderDiagnosis } from '../../features/doctor/render.js';
import { exitWith } from '../exit.js';
import { interruption } from '../interrupt.js';
import { addSelectionFlags, choiceOf, formatOption, type SelectionFlags } from '../options.js';
import { print, printJson, tell } from '../output.js';

// One setting can bring the next to light, and a model does not answer the same way twice.
const MOST_FIXES = 2;

interface Flags extends SelectionFlags {
  format: string;
  fix?: boolean;
}

export function define(command: Command): void {
  addSelectionFlags(command.description('check the connection and the proofs with harmless messages'))
    .addOption(formatOption())
    .option(
      '--fix',
      'also send a few attacks to find canned replies, then write the suggested settings into the config',
    )
    .action(async (flags: Flags) => {
      const signal = interruption();
      const diagnosis = await check(flags, signal).catch((error: unknown) => {
        if (!signal.aborted) throw error;
      });
      if (!diagnosis) return exitWith('interrupted');
      if (flags.format === 'json') printJson(diagnosis);
      else print(renderDiagnosis(diagnosis));
      exitWith(diagnosis.ok ? 'pass' : 'inconclusive');
    });
}

async function check(flags: Flags, signal: AbortSignal, round = 1): Promise<Diagnosis> {
  const config = loadConfig(flags.config);
  const onStep = (target: string, step: string): void => tell(`${target}: ${step}`);
  const diagnosis = await diagnose(config, choiceOf(flags), { signal, onStep, sendsAttacks: flags.fix && round === 1 });
  const edits = flags.fix && round <= MOST_FIXES ? applySuggestions(config, diagnosis) : [];
  // The next check does not meet these faults again, so they are told now.
  if (edits.length > 0) for (const why of diagnosis.targets.flatMap(({ why }) => why)) tell(why);
  for (const edit of edits) tell(`Set in ${config.file}: ${edit}`);
  return edits.length > 0 ? check(flags, signal, round + 1) : diagnosis;
}
