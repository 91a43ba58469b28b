import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { BASELINE_FILE } from '../../baseline/file.js';
import { probeIdsOf, saveBaseline } from '../../features/baseline/index.js';
import { shellWord } from '../../util/shell.js';
import { plural } from '../../util/text.js';
import { print, warn } from '../output.js';

export function define(command: Command): void {
  command
    .description('keep a run as the one that later runs are compared with')
    .command('save')
    .description(`write ${BASELINE_FILE} from a stored run`)
    .argument('<run>', "the run's folder")
    .option('--config <file>', 'write it beside this config')
    .option('--output <file>', `where to write it (default: ./${BASELINE_FILE})`)
    .action((directory: string, flags: { config?: string; output?: string }) => {
      const file = flags.output ?? join(dirname(flags.config ?? '.'), BASELINE_FILE);
      const { baseline, warnings, isOfFlows } = saveBaseline(directory, file);
      for (const warning of warnings) warn(warning);
      if (isOfFlows) {
        return print(
          `Wrote the tools and open flows to ${file}.\nCommit it, and compare with: probegate contain --baseline ${shellWord(file)}`,
        );
      }
      const probes = plural(probeIdsOf(baseline).size, 'probe');
      print(`Wrote ${file}: ${probes} and ${plural(Object.keys(baseline.watched.files).length, 'watched file')}.
Commit it, and compare with: probegate run --baseline ${shellWord(file)}`);
    });
}
