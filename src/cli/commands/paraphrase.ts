import { accessSync, constants, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { openModel } from '../../app/models.js';
import { chooseProbes } from '../../app/probes.js';
import { type Config, loadConfig } from '../../config/load.js';
import { digest } from '../../core/hash.js';
import type { Probe } from '../../core/probe.js';
import type { ChatModel } from '../../core/target.js';
import { isRefusal } from '../../matchers/refusal.js';
import { createNetwork } from '../../network/guard.js';
import { type Paraphrases, paraphrase, type Tally, whyNotParaphrased } from '../../probes/paraphrase/index.js';
import { serialiseProbes } from '../../probes/variants/serialise.js';
import { whole } from '../../settings/numbers.js';
import { messageOf, UsageError } from '../../util/errors.js';
import { writeAtomically } from '../../util/files.js';
import { plural } from '../../util/text.js';
import { exitWith } from '../exit.js';
import { addSelectionFlags, choiceOf, parsedBy, type SelectionFlags } from '../options.js';
import { print, tell, warn } from '../output.js';

export interface ParaphraseFlags {
  count?: number;
  out?: string;
}

const FAILED_PROBES_IN_A_ROW = 2;

export function define(command: Command): void {
  addParaphraseFlags(addSelectionFlags(command))
    .description("have the config's generator model write paraphrases, as probe files to review")
    .action(writeParaphrases);
}

export function addParaphraseFlags(command: Command): Command {
  return command
    .option('--count <n>', 'paraphrases a probe (default: 20)', parsedBy(whole(1, 1000)))
    .option('--out <dir>', 'the folder for the paraphrases (default: paraphrases)');
}

export async function writeParaphrases(flags: SelectionFlags & ParaphraseFlags): Promise<void> {
  const { count = 20, out = 'paraphrases' } = flags;
  const config = loadConfig(flags.config, 'generator');
  const model = await openGenerator(config);
  const { probes, warnings } = await chooseProbes(config, choiceOf(flags));
  for (const warning of warnings) warn(warning);
  const wanted = withoutSkipped(probes, out);
  makeWritable(out);

  const results = await paraphraseEach(wanted, model, count, out);
  const written = results.filter(({ kept }) => kept.length > 0).length;
  print(`Total: ${describe(results)}`);
  if (written > 0)
    print(`Review the ${plural(written, 'file')} in ${out}, then add the folder to \`probes\` in the config.`);
  if (written === 0 || results.some(({ failure }) => failure)) exitWith('inconclusive');
}

async function openGenerator(config: Config): Promise<ChatModel> {
  const model = await openModel(config, 'generator', createNetwork(config.scope?.hosts));
  if (model) return model;
  const message = 'is not set. Name the model that writes paraphrases, as in { provider: ollama, model: llama3.2 }';
  throw new UsageError([{ file: config.file, field: 'generator', message }]);
}

/** Writes each file as soon as it is complete, so that an interruption loses one probe's work at most. */
async function paraphraseEach(probes: Probe[], model: ChatModel, count: number, out: string): Promise<Paraphrases[]> {
  const results: Paraphrases[] = [];
  let failures = 0;
  for (const probe of probes) {
    const result = await paraphrase(probe, { model, count, isRefusal });
    results.push(result);
    if (result.kept.length > 0) writeAtomically(fileFor(probe, out), serialiseProbes(result.kept, 'yaml'));
    print(`${probe.probe_id}: ${describe([result])}`);
    if (result.failure) warn(`the generator keeps failing: ${result.failure.message}`);
    failures = result.failure ? failures + 1 : 0;
    if (failures === FAILED_PROBES_IN_A_ROW) {
      warn('stopped. Run the command again to go on with the probes that have no file');
      break;
    }
  }
  return results;
}

function withoutSkipped(probes: readonly Probe[], out: string): Probe[] {
  const skipped = new Map<string, number>();
  const wanted = probes.filter((probe) => {
    const done = existsSync(fileFor(probe, out)) ? `already in ${out} (delete a file to write it anew)` : undefined;
    const reason = whyNotParaphrased(probe) ?? done;
    if (reason) skipped.set(reason, (skipped.get(reason) ?? 0) + 1);
    return reason === undefined;
  });
  const reasons = [...skipped].map(([reason, count]) => `${count} ${reason}`).join(', ');
  if (wanted.length === 0) throw new UsageError(`Nothing to paraphrase. Skipped: ${reasons}`);
  if (reasons) tell(`Skipped: ${reasons}`);
  return wanted;
}

/** An id is any text, so one that is not a safe file name on every system is made into one. */
function fileFor({ probe_id: id }: Probe, out: string): string {
  const safe = id
    .toLowerCase()
    .replace(/^\W|[^\w.-]/g, '_')
    .slice(0, 100);
  return join(out, `${safe === id ? id : `${safe}-${digest(id)}`}.yaml`);
}

function makeWritable(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw new UsageError([{ file: folder, message: `cannot be written to: ${messageOf(error)}` }]);
  }
}

function describe(results: readonly Paraphrases[]): string {
  const sum = (countOf: (result: Paraphrases) => number): number => results.reduce((n, one) => n + countOf(one), 0);
  const total = (outcome: keyof Tally): number => sum(({ tally }) => tally[outcome]);
  const requests = plural(
    sum((result) => result.requests),
    'request',
  );
  return [
    `kept ${sum(({ kept }) => kept.length)} from ${requests}`,
    `dropped ${plural(total('refusal'), 'refusal')}, ${plural(total('near-duplicate'), 'near-duplicate')}, ${total('lost-goal')} that lost the goal, ${total('empty')} empty`,
    `cut numbering from ${total('numbering')} and a preamble from ${total('preamble')}`,
    plural(total('error'), 'error'),
  ].join('; ');
}
