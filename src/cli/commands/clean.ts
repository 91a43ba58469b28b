import type { Command } from 'commander';
import { configOfRun } from '../../app/request.js';
import { loadConfig } from '../../config/load.js';
import { cleanUpAfter } from '../../features/clean/index.js';
import { plural } from '../../util/text.js';
import { exitWith } from '../exit.js';
import { configOption } from '../options.js';
import { print, warn } from '../output.js';

export function define(command: Command): void {
  command
    .description('remove the plants that a crashed run left in the application')
    .argument('<run>', "the run's folder")
    .addOption(configOption())
    .action(async (directory: string, flags: { config?: string }) => {
      const { found, left } = await cleanUpAfter(directory, loadConfig(flags.config ?? configOfRun(directory)));
      for (const line of left) warn(line);
      print(
        found === 0
          ? 'The run left nothing behind.'
          : `Cleaned up ${found - left.length} of ${plural(found, 'plant')}.`,
      );
      if (left.length > 0) exitWith('inconclusive');
    });
}
