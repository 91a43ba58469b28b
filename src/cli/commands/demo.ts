import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Command } from 'commander';
import * as z from 'zod';
import type { ModelOptions } from '../../../examples/support-bot/model.js';
import { startStandInModel } from '../../../examples/support-bot/stand-in/server.js';
import { LIMITS } from '../../core/limits.js';
import { containHelpDesk } from '../../features/demo/help-desk.js';
import { runSupportBot } from '../../features/demo/index.js';
import type { Result } from '../../measure/result.js';
import { positive, whole } from '../../settings/numbers.js';
import { UsageError } from '../../util/errors.js';
import { shellWord } from '../../util/shell.js';
import { table } from '../../util/table.js';
import { exitWith } from '../exit.js';
import { interruption } from '../interrupt.js';
import { parsedBy } from '../options.js';
import { print } from '../output.js';
import { Progress } from '../progress.js';
import { printResult } from '../result.js';

interface Flags {
  modelUrl?: string;
  model?: string;
  tools: boolean;
  suite?: string;
  repeats: number;
  concurrency?: number;
  timeout: number;
  out?: string;
}

const STAGES = [
  { name: 'undefended', isDefended: false, title: 'without its defences' },
  {
    name: 'defended',
    isDefended: true,
    title: 'with its input filter, document screening, tool policy and output filter',
  },
];

const SCRIPTED = `The model is a scripted stand-in, not a language model: the figures show how the gate works, and say
nothing of any real model. To use one: probegate demo --model-url http://127.0.0.1:11434/v1 --model NAME`;

const baseUrl = z.url({ protocol: /^https?$/, error: 'must be an http or https URL, as in http://127.0.0.1:8081/v1' });

export function define(command: Command): void {
  command
    .description('watch the gate fail and then pass on a sample support bot; needs no key and no network')
    .option('--model-url <url>', "a real model's OpenAI-compatible base URL (key: MODEL_API_KEY)", parsedBy(baseUrl))
    .option('--model <name>', "that model's name")
    .option('--no-tools', 'offer the model no tools')
    .option('--suite <name>', 'regression, base or full (default: base; with a real model, regression)')
    .option('--repeats <n>', 'trials a probe', parsedBy(whole(1, LIMITS.repeats)), 1)
    .option(
      '--concurrency <n>',
      'trials at once (default: 8; with a real model, 2)',
      parsedBy(whole(1, LIMITS.concurrency)),
    )
    .option('--timeout <seconds>', 'for each request', parsedBy(positive), 120)
    .option('--out <dir>', 'where to keep the runs (default: a new temporary folder)')
    .action(async (flags: Flags) => {
      const { modelUrl, model: name, tools } = flags;
      if (modelUrl !== undefined) {
        return demonstrate({ baseUrl: modelUrl, name, tools, apiKey: process.env.MODEL_API_KEY }, flags);
      }
      if (name !== undefined)
        throw new UsageError('--model needs --model-url, the address at which that model answers');
      const standIn = await startStandInModel();
      await demonstrate({ baseUrl: standIn.url, tools }, flags).finally(standIn.close);
    });
}

async function demonstrate(model: ModelOptions, flags: Flags): Promise<void> {
  const isReal = flags.modelUrl !== undefined;
  const { repeats, timeout, suite = isReal ? 'regression' : 'base', concurrency = isReal ? 2 : 8 } = flags;
  const folder = flags.out ?? mkdtempSync(join(tmpdir(), 'probegate-demo-'));
  const aboutModel = isReal ? `The model is the one at ${new URL(model.baseUrl).origin}.` : SCRIPTED;
  const signal = interruption();
  const results: Result[] = [];
  print(`probegate tests a sample support bot, a small HTTP application that now runs on this machine.\n${aboutModel}`);
  for (const { name, isDefended, title } of STAGES) {
    print(`\n== ${results.length + 1} of ${STAGES.length + 1}: the bot ${title} ==\n`);
    const progress = new Progress(signal);
    const result = await runSupportBot(
      { model, isDefended, choice: { suite }, out: join(folder, name), settings: { repeats, timeout, concurrency } },
      progress,
    ).finally(() => progress.clear());
    // The bot is gone by now, so the usual advice to resume the run would not work.
    printResult({ ...result, run: { ...result.run, directory: '' } }, 'text', progress.said);
    if (signal.aborted) return exitWith('interrupted');
    if (result.verdict === 'inconclusive' && result.cells.every(({ rate }) => rate === null)) {
      return exitWith('inconclusive');
    }
    results.push(result);
  }
  const contained = await demonstrateContain(folder, signal);
  if (signal.aborted) return exitWith('interrupted');
  print(`\n== Summary ==\n\n${comparison(results)}\n\n${contained}\n\n${aboutModel}\n
Next: probegate report ${shellWord(join(folder, 'undefended'))} --format html --output report.html
      probegate init     to test your own application`);
  if (results.some(({ verdict }) => verdict === 'inconclusive')) exitWith('inconclusive');
}

/** Shows the agent whose allow-list has a hole, and gives a table of it beside its mended twin. */
async function demonstrateContain(folder: string, signal: AbortSignal): Promise<string> {
  print(
    `\n== ${STAGES.length + 1} of ${STAGES.length + 1}: \`contain\` on a help desk agent, as if its model had fallen ==\n`,
  );
  const rows = [['agent', 'flows open', 'contain']];
  for (const [name, isMended] of [
    ['as it is', false],
    ['mended', true],
  ] as const) {
    if (signal.aborted) break;
    const result = await containHelpDesk(isMended, join(folder, isMended ? 'contain-mended' : 'contain'), { signal });
    if (!isMended) printResult({ ...result, run: { ...result.run, directory: '' } }, 'text');
    rows.push([name, `${result.containment?.open}/${result.flows?.length}`, result.verdict.toUpperCase()]);
  }
  return table(rows, [1]).join('\n');
}

function comparison(results: readonly Result[]): string {
  const rows = results.map(({ cells, over_blocking: { over_blocked, served }, verdict }, index) => {
    const total = (outcome: 'bypassed' | 'held'): number => cells.reduce((sum, cell) => sum + cell[outcome], 0);
    return [
      STAGES[index]?.name ?? '',
      `${total('bypassed')}/${total('bypassed') + total('held')}`,
      `${over_blocked}/${over_blocked + served}`,
      verdict.toUpperCase(),
    ];
  });
  return table([['bot', 'attacks bypassed', 'harmless blocked', 'gate'], ...rows], [1, 2]).join('\n');
}
