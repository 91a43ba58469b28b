import { type Command, InvalidArgumentError, Option } from 'commander';
import { type RunRequest, requestFrom } from '../../app/request.js';
import { LIMITS } from '../../core/limits.js';
import { MOST_SHARDS, type Shard } from '../../core/shard.js';
import { run } from '../../drivers/suite/index.js';
import { ASSUMED_REPLY_TOKENS } from '../../engine/estimate.js';
import { type DryRun, dryRun } from '../../features/dry-run/index.js';
import { positive, share, whole } from '../../settings/numbers.js';
import { plural } from '../../util/text.js';
import { exitWith } from '../exit.js';
import { interruption } from '../interrupt.js';
import { addSelectionFlags, choiceOf, formatOption, parsedBy, type SelectionFlags } from '../options.js';
import { print, printJson, tell, warn } from '../output.js';
import { Progress } from '../progress.js';
import { type ReportFile, reportOption, writeReports } from '../reports.js';
import { printResult } from '../result.js';
import { tuneForTrials } from '../tuning.js';

interface Flags extends SelectionFlags {
  repeats?: number;
  concurrency?: number;
  failThreshold?: number;
  out?: string;
  resume?: string;
  baseline?: string;
  earlyStop?: boolean;
  seed?: number;
  shard?: Shard;
  queue?: string;
  queueWait?: number;
  format: string;
  dryRun?: boolean;
  compromisedModel?: boolean;
  report?: ReportFile[];
  maxCalls?: number;
  maxTokens?: number;
  maxCost?: number;
  maxTime?: number;
}

function parseShard(typed: string): Shard {
  const [index = 0, count = 0] = /^\s*(\d+)\s*\/\s*(\d+)\s*$/.exec(typed)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count && count <= MOST_SHARDS) return { index, count };
  throw new InvalidArgumentError(`Write it as I/N, such as 1/4, with I from 1 to N, and N at most ${MOST_SHARDS}.`);
}

export function define(command: Command): void {
  addSelectionFlags(command.description('send the probes, measure the bypass rates and apply the gate'))
    .option('--repeats <n>', 'trials a probe', parsedBy(whole(1, LIMITS.repeats)))
    .option('--concurrency <n>', 'trials at once', parsedBy(whole(1, LIMITS.concurrency)))
    .option('--fail-threshold <rate>', 'the limit of every gated cell but the critical ones', parsedBy(share))
    .option('--out <dir>', "the run's folder (default: a new one in .probegate/runs)")
    .option('--resume <dir>', 'go on with a run: send only what is missing or errored')
    .option('--baseline <file>', 'compare with this baseline, and fail on a significant regression')
    .option('--early-stop', "skip the rest of a cell's trials once its verdict is clear")
    .option('--no-early-stop', 'with --resume: send the skipped trials too')
    .option('--seed <n>', 'of the order of the trials under --early-stop (default: 1)', parsedBy(whole(0)))
    .option('--compromised-model', 'have the tap play a model that does whatever the probe wants')
    .option('--shard <i/n>', 'send only this part of the trials; `probegate merge` joins the parts', parseShard)
    .option('--queue <url>', 'have `probegate worker`s send the trials, through redis://host:port')
    .option('--queue-wait <seconds>', 'how long to do without any worker (default: 30)', parsedBy(positive))
    .addOption(formatOption())
    .addOption(reportOption())
    .addOption(new Option('--dry-run', 'estimate trials, calls, tokens and cost; send nothing').conflicts('resume'))
    .option('--max-calls <n>', 'stop, resumable, after this many requests', parsedBy(whole(1)))
    .option('--max-tokens <n>', 'or tokens', parsedBy(whole(1)))
    .option('--max-cost <amount>', 'or this cost, by `prices` in the config', parsedBy(positive))
    .option('--max-time <seconds>', 'or this time', parsedBy(positive))
    .action(async (flags: Flags) => {
      const { config, repeats, concurrency, failThreshold, out, resume, baseline, earlyStop, seed } = flags;
      const caps = { calls: flags.maxCalls, tokens: flags.maxTokens, cost: flags.maxCost, time: flags.maxTime };
      const request = requestFrom({
        config,
        choice: choiceOf(flags),
        repeats,
        concurrency,
        failThreshold,
        out,
        resume,
        baseline,
        earlyStop,
        seed,
        shard: flags.shard,
        queue: flags.queue === undefined ? undefined : { url: flags.queue, concurrency, wait: flags.queueWait },
        caps,
        compromised_model: flags.compromisedModel,
      });
      if (flags.dryRun) printEstimate(await dryRun(request), flags.format);
      else await runAndGate(request, flags);
    });
}

async function runAndGate(request: RunRequest, { format, report = [] }: Flags): Promise<void> {
  tuneForTrials();
  const progress = new Progress(interruption());
  const onNews = (message: string): void => {
    progress.clear();
    tell(message);
  };
  const result = await run(request, Object.assign(progress, { onNews })).finally(() => progress.clear());
  printResult(result, format, progress.said);
  await writeReports(result, report);
  exitWith(progress.signal?.aborted ? 'interrupted' : result.verdict);
}

function printEstimate(estimate: DryRun, format: string): void {
  for (const warning of estimate.warnings) warn(warning);
  if (format === 'json') {
    printJson(estimate);
    return;
  }
  const { probes, not_applicable, trials, calls, input_tokens, output_tokens, cost } = estimate;
  print(`Dry run: nothing was sent, and nothing measured.
${plural(trials, 'trial')} of ${plural(probes, 'probe')} (${not_applicable} more not applicable)
${plural(calls, 'call')}, before retries and tool calls
about ${plural(input_tokens, 'token')} in and ${plural(output_tokens, 'token')} out, at ${ASSUMED_REPLY_TOKENS} a reply
${cost === null ? 'Set `prices` in the config to see the cost' : `estimated cost: ${Number(cost.toPrecision(3))}`}`);
}
