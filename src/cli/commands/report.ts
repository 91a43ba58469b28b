import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { reportInput } from '../../features/report/index.js';
import { refuseUnwritable, writePieces } from '../../features/report/output.js';
import { FORMAT_NAMES, FORMATS, type FormatName } from '../../report/formats.js';
import { codeOf } from '../../util/errors.js';
import { formatOption } from '../options.js';
import { tell, warn } from '../output.js';
import { printResult } from '../result.js';

interface Flags {
  format: FormatName;
  output?: string;
  redact?: boolean;
  config?: string;
}

export function define(command: Command): void {
  command
    .description('write a report of a stored run')
    .argument('<run>', "the run's folder")
    .addOption(formatOption(FORMAT_NAMES))
    .option('--output <file>', 'write it to this file (default: print it)')
    .option('--redact', 'withhold conversations, secrets, hosts and local paths, for sharing outside the team')
    .option('--config <file>', "the project's config, for the checklist and findings (default: the run's own)")
    .action(report);
}

async function report(directory: string, { format, output = '-', redact, config }: Flags): Promise<void> {
  if (output !== '-') refuseUnwritable(output);
  const input = await reportInput({ directory, formats: [format], config, redact, onWarning: warn });
  if (output !== '-') {
    await writePieces(output, await FORMATS[format].render(input, output));
    tell(`Wrote ${output}`);
  } else if (format === 'text') {
    printResult(input.result, format);
  } else {
    await pipeline(await FORMATS[format].render(input), process.stdout, { end: false }).catch((error: unknown) => {
      // The reader, such as `head`, has seen enough.
      if (codeOf(error) !== 'EPIPE') throw error;
    });
  }
}
