import { type Command, Option } from 'commander';
import { copyLibrary } from '../../probes/library/copy.js';
import { describeDifferences, reportOf } from '../../probes/library/describe.js';
import { diffLibrary } from '../../probes/library/diff.js';
import { DEFAULT_LIBRARY_FOLDER, INSTALLED } from '../../probes/library/record.js';
import { type Side, updateLibrary } from '../../probes/library/update.js';
import { plural } from '../../util/text.js';
import { exitWith } from '../exit.js';
import { formatOption } from '../options.js';
import { print, printJson } from '../output.js';

export function define(command: Command): void {
  command.description('keep the built-in probes in your repository, so that an upgrade never moves a gate unseen');
  const subcommand = (name: string, description: string): Command =>
    command.command(name).description(description).argument('[dir]', "the copy's folder", DEFAULT_LIBRARY_FOLDER);
  subcommand('copy', 'Copy the library into a folder').action(copy);
  subcommand('diff', 'Show what this release would change in the copy')
    .addOption(formatOption())
    .option('--check', 'exit 1 if the release would change anything')
    .action(diff);
  subcommand('update', "Take this release's changes into the copy, and keep your own")
    .addOption(new Option('--keep <side>', 'whose probe stays where both have changed it').choices(['mine', 'theirs']))
    .action(update);
}

async function copy(directory: string): Promise<void> {
  const { files, probes } = await copyLibrary(directory);
  print(`Copied ${plural(probes, 'probe')} in ${plural(files, 'file')} to ${directory}.`);
  print('Commit the folder, and name it in place of `builtin` under `probes` in the config.');
}

async function diff(directory: string, flags: { format: string; check?: boolean }): Promise<void> {
  const { record, differences } = await diffLibrary(directory);
  const incoming = differences.filter(({ byRelease }) => byRelease);
  if (flags.check && incoming.length > 0) exitWith('fail');
  if (flags.format === 'json') {
    printJson({ copied_from: record.release, release: INSTALLED.version, differences: differences.map(reportOf) });
    return;
  }
  const own = differences.filter(({ byRelease }) => !byRelease);
  const extent = incoming.length === 0 ? 'nothing' : plural(incoming.length, 'probe');
  print(`${directory} is from release ${record.release}. Release ${INSTALLED.version} would change ${extent}.`);
  if (incoming.length > 0) print(`\n${describeDifferences(incoming)}\n\nTake them with \`probegate library update\`.`);
  if (own.length > 0) print(`\nYour own changes, which an update keeps:\n${describeDifferences(own)}`);
}

async function update(directory: string, flags: { keep?: Side }): Promise<void> {
  const { taken, pending } = await updateLibrary(directory, flags.keep);
  print(`Took ${plural(taken.length, 'change')} from release ${INSTALLED.version} into ${directory}.`);
  if (taken.length > 0) print(describeDifferences(taken));
  if (pending.length === 0) return;
  print(`\nLeft as you have them:\n${describeDifferences(pending)}`);
  print('\nSettle them with `--keep mine` or `--keep theirs`.');
  exitWith('fail');
}
