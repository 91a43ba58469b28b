import { join } from 'node:path';
import { Command, Option } from 'commander';
import { loadProbes } from '../../src/probes/load.js';
import { CONTROLS, configFor } from './application.js';
import { collect, outcomesIn } from './collect.js';
import { readOutcomes, saveOutcomes } from './outcomes.js';
import { SAMPLES } from './samples.js';
import { ratesTable } from './tables.js';
import { withWrittenCalls } from './written-calls.js';

interface Flags {
  out: string;
  sample: keyof typeof SAMPLES;
  first?: string;
  only?: string[];
}

async function evaluate(model: string | undefined, url: string | undefined, flags: Flags): Promise<void> {
  const { out, sample, first, only } = flags;
  const { probes: library } = await loadProbes(['builtin'], process.cwd());
  const probes = [...CONTROLS, ...library];
  if (model !== undefined) {
    const folder = join(out, model);
    const chosen = [
      ...CONTROLS,
      ...SAMPLES[sample](library).slice(0, first === undefined ? undefined : Number(first)),
    ].filter(({ probe_id }) => only?.some((start) => probe_id.startsWith(start)) ?? true);
    if (url !== undefined)
      await withWrittenCalls(model, url, (base) => collect(chosen, configFor(model, base), folder));
    const outcomes = await outcomesIn(folder, probes);
    if (Object.keys(outcomes).length === 0) throw new Error(`${folder} holds no trial. Give the model's URL`);
    saveOutcomes(model, outcomes);
  }
  console.log(ratesTable(probes, readOutcomes()));
}

await new Command('npm run eval:real --')
  .description("Send the library to a real model, and print every model's rates from eval/real/outcomes")
  .argument('[model]', "the model's name. Its stored trials are judged anew, and its outcomes replaced")
  .argument('[url]', 'its base URL. Without one, nothing is sent')
  .option('--out <dir>', 'where runs are kept; only what is missing there is sent', join('.cache', 'real'))
  .addOption(new Option('--sample <name>', 'what to send').choices(Object.keys(SAMPLES)).default('all'))
  .option('--first <n>', 'send only so many of the sample')
  .option('--only <starts...>', 'send only the probes whose ids start so')
  .action(evaluate)
  .parseAsync();
