import { type Command, Option } from 'commander';
import { loadConfig } from '../../config/load.js';
import { LIMITS } from '../../core/limits.js';
import { work } from '../../features/worker/index.js';
import { whole } from '../../settings/numbers.js';
import { interruption } from '../interrupt.js';
import { configOption, parsedBy } from '../options.js';
import { tell } from '../output.js';

interface Flags {
  queue: string;
  config?: string;
  concurrency?: number;
  compromisedModel?: boolean;
}

export function define(command: Command): void {
  command
    .description('carry out the trials of `run --queue`, with this config and these credentials, until stopped')
    .addOption(new Option('--queue <url>', 'redis://host:port').env('PROBEGATE_QUEUE').makeOptionMandatory())
    .addOption(configOption())
    .option('--concurrency <n>', 'trials at once', parsedBy(whole(1, LIMITS.concurrency)))
    .option('--compromised-model', 'serve runs that have this flag')
    .action(async (flags: Flags) => {
      const config = loadConfig(flags.config);
      const { concurrency = config.concurrency, compromisedModel: compromised_model } = flags;
      await work(flags.queue, { ...config, concurrency, compromised_model }, { signal: interruption(), tell });
    });
}
