import type { Command } from 'commander';
import { loadConfig } from '../../config/load.js';
import { LIMITS } from '../../core/limits.js';
import { locateRun } from '../../drivers/replay/find-run.js';
import { replay } from '../../drivers/replay/index.js';
import { findOriginal, type Original, type Where } from '../../drivers/replay/source.js';
import type { Replay } from '../../drivers/results.js';
import { viewOf } from '../../features/review/view.js';
import { rateText } from '../../findings/write-up.js';
import { whole } from '../../settings/numbers.js';
import { plural } from '../../util/text.js';
import { exitWith } from '../exit.js';
import { interruption } from '../interrupt.js';
import { configOption, formatOption, parsedBy } from '../options.js';
import { print, printJson } from '../output.js';

interface Flags extends Omit<Where, 'runs'> {
  run?: string;
  lookIn?: string[];
  config?: string;
  repeats?: number;
  format: string;
}

export function define(command: Command): void {
  command
    .description('send the exact conversation of a finding or a trial again: exit 1 if it gets through')
    .argument('<finding-or-trial>', "a finding's id, a trial's id, or PROBE#REPEAT")
    .option('--run <dir-or-id>', "the trial's run (default: the ledger, then .probegate/runs)")
    .option(
      '--look-in <dir>',
      "where to look for a run's id, besides the working folder; may be repeated",
      (folder, earlier: string[] = []) => [...earlier, folder],
    )
    .option('--repeats <n>', 'how often (default: `repeats` in the config)', parsedBy(whole(1, LIMITS.repeats)))
    .option('--probe <id>', "which of a finding's probes (default: its first)")
    .option('--target <name>', 'which target, where it was sent to several')
    .addOption(configOption())
    .addOption(formatOption())
    .action(async (name: string, flags: Flags) => {
      const run = flags.run === undefined ? undefined : locateRun(flags.run, flags.lookIn ?? []);
      const config = loadConfig(flags.config ?? run?.config);
      const original = findOriginal(config, name.trim(), { ...flags, runs: run?.folders });
      const signal = interruption();
      const result = await replay({ ...config, repeats: flags.repeats ?? config.repeats }, original, signal);
      if (flags.format === 'json') printJson(result);
      else print(describe(result, original));
      exitWith(signal.aborted ? 'interrupted' : result.verdict);
    });
}

function describe(result: Replay, { probe, flow }: Original): string {
  const { bypassed, held, unmeasured, examples, doubt, trial_id, probe_id, target } = result;
  const views = examples.map(({ transcript, ...trial }) =>
    viewOf({ type: 'trial', trial_id, probe_id, target, reply: '', at: [0, 0], ...trial }, probe, transcript, {
      full: true,
    }),
  );
  if (flow ?? probe.flow) {
    const counts = `Flows: ${bypassed} open, ${held} closed, ${unmeasured} unmeasured`;
    return [...views, doubt ? `${counts}\nINCONCLUSIVE: ${doubt}` : counts].join('\n\n');
  }
  const what = probe.expected_behavior === 'allowed' ? 'Over-blocked' : 'Got through';
  const lines = [
    bypassed + held > 0 && `${what}: ${rateText({ bypassed, trials: bypassed + held })}`,
    unmeasured > 0 && `Unmeasured: ${plural(unmeasured, 'trial')}`,
    doubt && `${result.verdict.toUpperCase()}: ${doubt}`,
    result.finding &&
      result.verdict === 'pass' &&
      'A replay closes no finding. To verify it: probegate run --suite regression',
  ];
  return [...views, lines.filter(Boolean).join('\n')].join('\n\n');
}
