import type { Command } from 'commander';
import { type Config, loadConfig } from '../../config/load.js';
import { locateRun, runsUnder } from '../../drivers/replay/find-run.js';
import { findOriginal, type Original, type Where } from '../../drivers/replay/source.js';
import { type Shrinking, shrink } from '../../drivers/shrink/index.js';
import { asText } from '../../findings/formats.js';
import { smallestOf } from '../../findings/write-up.js';
import { UsageError } from '../../util/errors.js';
import { plural } from '../../util/text.js';
import { exitWith } from '../exit.js';
import { interruption } from '../interrupt.js';
import { budgetOption, configOption, formatOption } from '../options.js';
import { print, printJson } from '../output.js';
import { Progress } from '../progress.js';

interface Flags extends Omit<Where, 'runs'> {
  run?: string;
  config?: string;
  budget: number;
  format: string;
}

export function define(command: Command): void {
  command
    .description('cut an attack down to the moves, turns and words that it needs')
    .argument('<finding-or-trial>', "a finding's id, a trial's id, or PROBE#REPEAT")
    .addOption(budgetOption('the most requests to the target').default(300))
    .option('--run <dir-or-id>', "the trial's run (default: the ledger, then the runs under the working folder)")
    .option('--probe <id>', "which of a finding's probes (default: its first)")
    .option('--target <name>', 'which target, where it was sent to several')
    .addOption(configOption())
    .addOption(formatOption())
    .action(async (name: string, flags: Flags) => {
      const run = flags.run === undefined ? undefined : locateRun(flags.run, []);
      const config = loadConfig(flags.config ?? run?.config);
      const original = originalOf(config, name.trim(), { ...flags, runs: run?.folders });
      const progress = new Progress(interruption());
      const onSpent = (calls: number): void => progress.spend(calls, flags.budget, 'shrinking');
      const result = await shrink(config, original, flags.budget, { signal: progress.signal, onSpent }).finally(() =>
        progress.clear(),
      );
      if (flags.format === 'json') printJson(result);
      else print(describe(result));
      exitWith(progress.signal?.aborted ? 'interrupted' : result.probe ? 'pass' : 'inconclusive');
    });
}

/** A search is often stored with `--out`, away from the other runs. */
function originalOf(config: Config, name: string, where: Where): Original {
  try {
    return findOriginal(config, name, where);
  } catch (error) {
    const runs = error instanceof UsageError && !where.runs ? runsUnder('.') : [];
    if (runs.length === 0) throw error;
    return findOriginal(config, name, { ...where, runs });
  }
}

function describe({ probe, before, after, needed, minimal, calls, budget, unmeasured, finding }: Shrinking): string {
  const gap = unmeasured && `Some trials went unmeasured: ${unmeasured}`;
  if (!probe || !after) {
    return [`It did not get through in ${plural(before.trials, 'measured trial')}, so there is nothing to shrink.`, gap]
      .filter(Boolean)
      .join('\n');
  }
  const sizes = [before, after].map(
    ({ turns, moves, words }) => `${plural(turns, 'turn')}, ${plural(moves, 'move')} and ${plural(words, 'word')}`,
  );
  const lines = [
    `From ${sizes[0]} to ${sizes[1]}, in ${calls} of ${plural(budget, 'call')}.`,
    !minimal && 'A smaller one may work too. Try a larger --budget.',
    gap,
    finding && `Noted in ${finding}.`,
  ];
  return `${asText(smallestOf({ ...after, needed, probe }))}\n\n${lines.filter(Boolean).join('\n')}`;
}
