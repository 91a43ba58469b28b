import type { Command } from 'commander';
import { loadConfig } from '../../config/load.js';
import { askAbout } from '../../features/doctor/dialogue.js';
import { applySuggestions, type Edit } from '../../features/doctor/fix.js';
import { type Diagnosis, diagnose } from '../../features/doctor/index.js';
import type { OpenPoint } from '../../features/doctor/open-points.js';
import { renderDiagnosis } from '../../features/doctor/render.js';
import { exitWith } from '../exit.js';
import { interruption } from '../interrupt.js';
import { addSelectionFlags, choiceOf, formatOption, type SelectionFlags } from '../options.js';
import { print, printJson, tell } from '../output.js';
import { hasTerminal, inTerminal } from '../terminal.js';

// One setting can bring the next to light, and a model does not answer the same way twice.
const MOST_FIXES = 3;

interface Flags extends SelectionFlags {
  format: string;
  fix?: boolean;
}

export function define(command: Command): void {
  addSelectionFlags(command.description('check the connection and the proofs with harmless messages'))
    .addOption(formatOption())
    .option(
      '--fix',
      'also send a few attacks, ask what their repeated replies are, and write the settings into the config',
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

async function check(flags: Flags, signal: AbortSignal): Promise<Diagnosis> {
  const onStep = (target: string, step: string): void => tell(`${target}: ${step}`);
  const stillOpen = new Map<string, OpenPoint[]>();
  for (let round = 1; ; round += 1) {
    const config = loadConfig(flags.config);
    const diagnosis = await diagnose(config, choiceOf(flags), { signal, onStep, sendsAttacks: flags.fix, stillOpen });
    if (!flags.fix || round > MOST_FIXES) return diagnosis;
    const answers: Edit[] = [];
    for (const target of diagnosis.targets) {
      const { name, open, sampled } = target;
      const asks = open.length > 0 && hasTerminal();
      const { edits = [], settled = [] } = asks
        ? await inTerminal((terminal) => askAbout(target, config, terminal))
        : {};
      answers.push(...edits);
      if (sampled)
        stillOpen.set(
          name,
          open.filter((point) => !settled.includes(point)),
        );
    }
    const edits = applySuggestions(config, diagnosis, answers);
    if (edits.length === 0) return diagnosis;
    // The next check does not meet these faults again, so they are told now.
    for (const why of diagnosis.targets.flatMap(({ why }) => why)) tell(why);
    for (const edit of edits) tell(`Set in ${config.file}: ${edit}`);
  }
}
