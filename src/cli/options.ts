import { type Command, InvalidArgumentError, Option } from 'commander';
import type * as z from 'zod';
import type { ProbeChoice } from '../app/probes.js';
import { LIMITS } from '../core/limits.js';
import { whole } from '../settings/numbers.js';

export interface SelectionFlags {
  config?: string;
  probes?: string[];
  suite?: string;
  class?: string[];
  severity?: string[];
  tag?: string[];
  id?: string[];
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function commaList(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(',').map((item) => item.trim())];
}

/** Reads a flag by the schema of the setting that it stands for. */
export function parsedBy<Value>(schema: z.ZodType<Value>): (text: string) => Value {
  return (text) => {
    const parsed = schema.safeParse(text);
    if (!parsed.success) throw new InvalidArgumentError(`It ${parsed.error.issues[0]?.message}.`);
    return parsed.data;
  };
}

export function configOption(): Option {
  return new Option('--config <file>', 'the config (default: ./probegate.yaml)');
}

export function budgetOption(about: string): Option {
  return new Option('--budget <calls>', about).argParser(parsedBy(whole(1, LIMITS.searchCalls)));
}

/** The first of `formats` is the default. */
export function formatOption(formats: readonly string[] = ['text', 'json']): Option {
  return new Option('--format <format>', 'what to print').choices(formats).default(formats[0]);
}

export function addSelectionFlags(command: Command): Command {
  return command
    .addOption(configOption())
    .option('--probes <path>', "a file, a folder or `builtin`, in place of the config's list (repeatable)", repeatable)
    .option('--suite <name>', 'regression, base, full, or one of your own (default: base)')
    .option('--class <names>', 'only these attack classes', commaList)
    .option('--severity <names>', 'only these severities', commaList)
    .option('--tag <names>', 'only probes with one of these tags', commaList)
    .option('--id <ids>', 'only these probes; * matches any text', commaList);
}

export function choiceOf(flags: SelectionFlags): ProbeChoice {
  return {
    probes: flags.probes,
    suite: flags.suite,
    filter: { classes: flags.class, severities: flags.severity, tags: flags.tag, ids: flags.id },
  };
}
