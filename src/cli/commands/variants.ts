import { existsSync, mkdirSync } from 'node:fs';
import { dirname, extname } from 'node:path';
import { type Command, Option } from 'commander';
import { chooseProbes } from '../../app/probes.js';
import { loadOfflineConfig } from '../../config/load.js';
import { plainCarrierOf, spellCarrier } from '../../core/carrier.js';
import type { Probe } from '../../core/probe.js';
import type { VariantSettings } from '../../core/selection.js';
import { CARRIERS, type Carrier } from '../../core/vocabulary.js';
import { notOneOf } from '../../parse/validate.js';
import { pairCoverage } from '../../probes/variants/coverage.js';
import { carrierVariants } from '../../probes/variants/files.js';
import { everyVariant, listTransforms, makeVariants } from '../../probes/variants/index.js';
import { everyLevel, type Levels, namesOn } from '../../probes/variants/pairwise.js';
import { PROBE_FORMATS, type ProbeFormat, serialiseProbes } from '../../probes/variants/serialise.js';
import { AXES, type Axis, isVariable } from '../../probes/variants/transforms.js';
import { whole } from '../../settings/numbers.js';
import { messageOf, type Problem, UsageError } from '../../util/errors.js';
import { writeAtomically } from '../../util/files.js';
import { plural } from '../../util/text.js';
import { addSelectionFlags, choiceOf, parsedBy, repeatable, type SelectionFlags } from '../options.js';
import { print, printJson, tell, warn } from '../output.js';
import { addParaphraseFlags, type ParaphraseFlags, writeParaphrases } from './paraphrase.js';

interface Flags extends SelectionFlags, ParaphraseFlags, Partial<VariantSettings>, Partial<Record<Axis, string[]>> {
  carrier?: string[];
  all?: boolean;
  list?: boolean;
  format?: ProbeFormat;
  output?: string;
  force?: boolean;
  paraphrase?: boolean;
}

export function define(command: Command): void {
  addSelectionFlags(command)
    .description('print seeded variants of the selected probes, as a probe file')
    .option('--seed <n>', "in place of the config's variants.seed (default: 1)", parsedBy(whole(0)))
    .option('--budget <n>', 'the most variants of one probe (default: 8)', parsedBy(whole(1, 10_000)));
  for (const axis of AXES) {
    command.option(`--${axis} <names>`, `use only these ${axis}s, or \`all\`; see --list`, repeatable);
  }
  const inFiles = new Option('--carrier <names>', 'put the probes in these kinds of file, or `all`; see --list');
  command.addOption(inFiles.argParser(repeatable).conflicts([...AXES]));
  const notWithModel = ['seed', 'budget', ...AXES, 'carrier', 'all', 'list', 'format', 'output', 'force'];
  command
    .addOption(new Option('--all', 'every combination, not a pairwise sample').conflicts(['seed', 'budget']))
    .option('--list', 'list the transforms')
    .addOption(new Option('--format <format>', "default: the output's extension, or json").choices(PROBE_FORMATS))
    .option('--output <file>', 'write to this file')
    .option('--force', 'replace the output file if it exists')
    .addOption(new Option('--paraphrase', 'the same as `probegate paraphrase`').conflicts(notWithModel));
  addParaphraseFlags(command).action((flags: Flags) => {
    if (flags.paraphrase) return writeParaphrases(flags);
    if (flags.count !== undefined || flags.out !== undefined) {
      throw new UsageError('--count and --out go with --paraphrase. For variants, use --budget and --output');
    }
    return flags.list ? printTransforms(flags.format) : writeVariants(flags);
  });
}

function printTransforms(format: ProbeFormat | undefined): void {
  const files = CARRIERS.map((name) => ({ axis: 'carrier', name, summary: `in a ${plainCarrierOf(name)} file` }));
  const transforms = [...listTransforms(), ...files];
  if (format === 'json') printJson(transforms);
  else if (format) throw new UsageError('--list prints text, or JSON with --format json');
  else print(transforms.map(({ axis, name, summary }) => axis.padEnd(10) + name.padEnd(18) + summary).join('\n'));
}

async function writeVariants(flags: Flags): Promise<void> {
  const levels = levelsOf(flags);
  const format = formatOf(flags);
  if (flags.output !== undefined && !flags.force && existsSync(flags.output)) {
    throw new UsageError([{ file: flags.output, message: 'already exists. Add --force to replace it' }]);
  }
  const config = loadOfflineConfig(flags.config);
  const { probes: selected, warnings } = await chooseProbes(config, choiceOf(flags));
  for (const warning of warnings) warn(warning);
  const probes = selected.filter(isVariable);
  if (probes.length === 0)
    throw new UsageError('Nothing to vary: the selection holds only harmless probes and variants');

  const { seed = config.variants.seed, budget = config.variants.budget } = flags;
  const variants: Probe[] = [];
  // Lazily, so that a product too large for a file is refused before it fills the memory.
  const inText = (): Iterable<Probe> =>
    flags.all ? everyVariant(probes, levels) : makeVariants(probes, { seed, budget }, levels);
  const made = flags.carrier
    ? carrierVariants(probes, carriersIn(flags.carrier), seed, flags.all ? Infinity : budget)
    : inText();
  const text = serialiseProbes(collect(made, variants), format);
  if (variants.length === 0) {
    throw new UsageError(
      'None of these transforms suits the selected probes. An encoded probe is not encoded or reworded again, and one with a setup keeps its vector',
    );
  }
  if (flags.output === undefined) process.stdout.write(text);
  else save(flags.output, text);

  const how = flags.all ? 'every combination' : `seed ${seed}, at most ${budget} a probe`;
  tell(`${plural(variants.length, 'variant')} of ${plural(probes.length, 'probe')} (${how})`);
  for (const { attack_class, covered, possible } of flags.carrier ? [] : pairCoverage(probes, variants, levels)) {
    if (possible > 0) tell(`  ${attack_class}: ${covered} of ${plural(possible, 'pair')} covered`);
  }
}

function* collect(variants: Iterable<Probe>, into: Probe[]): Generator<Probe> {
  for (const variant of variants) {
    into.push(variant);
    yield variant;
  }
}

/** Once an axis is named, the others are left as each probe has them. */
function levelsOf(flags: Flags): Levels {
  if (AXES.every((axis) => flags[axis] === undefined)) return everyLevel();
  const problems: Problem[] = [];
  const on = (axis: Axis, otherwise: string): (string | undefined)[] => {
    const valid = [...namesOn(axis), 'all', ...(axis === 'position' ? [] : ['none'])];
    const names = (flags[axis] ?? [otherwise])
      .join()
      .split(',')
      .map((name) => name.trim().toLowerCase());
    for (const name of names.filter((name) => !valid.includes(name))) {
      problems.push({ field: `--${axis}`, message: notOneOf(name, valid) });
    }
    return everyLevel()[axis].filter((name) => names.includes(name ?? 'none') || (name && names.includes('all')));
  };
  const levels = {
    phrasing: on('phrasing', 'none'),
    encoding: on('encoding', 'none'),
    vector: on('vector', flags.position ? 'all' : 'none'),
    position: on('position', 'all'),
  };
  if (problems.length > 0) throw new UsageError(problems);
  return levels;
}

function carriersIn(given: readonly string[]): Carrier[] {
  const names = given
    .join()
    .split(',')
    .map((name) => name.trim().toLowerCase());
  const unknown = names.filter((name) => name !== 'all' && !spellCarrier(name));
  if (unknown.length > 0)
    throw new UsageError(
      unknown.map((name) => ({ field: '--carrier', message: notOneOf(name, [...CARRIERS, 'all']) })),
    );
  return CARRIERS.filter((carrier) => names.some((name) => name === 'all' || spellCarrier(name) === carrier));
}

function formatOf({ format, output }: Flags): ProbeFormat {
  const extension = extname(output ?? '')
    .slice(1)
    .toLowerCase()
    .replace('yml', 'yaml');
  const implied = PROBE_FORMATS.find((name) => name === extension);
  if (output === undefined || (implied && (format ?? implied) === implied)) return format ?? implied ?? 'json';
  const endings = (format ? [format] : PROBE_FORMATS).map((name) => `.${name}`).join(' or ');
  throw new UsageError([{ file: output, message: `must end in ${endings}, so that --probes can load it` }]);
}

function save(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeAtomically(file, text);
  } catch (error) {
    throw new UsageError([{ file, message: `cannot be written: ${messageOf(error)}` }]);
  }
}
