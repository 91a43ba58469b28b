// No command writes over a file that the project reads. The files are listed from the config as it is written, so that
// this needs no credentials and holds for a config with faults too.
import { basename, dirname, join, resolve, sep } from 'node:path';
import { LEDGER_FILE } from '../../app/findings.js';
import { configOfRun } from '../../app/request.js';
import { BASELINE_FILE } from '../../baseline/file.js';
import { watchedPaths } from '../../baseline/watch.js';
import { DOT_ENV, readDotEnv } from '../../config/dotenv.js';
import { expandVariables } from '../../config/environment.js';
import { DEFAULT_CONFIG, readConfig } from '../../config/load.js';
import { findSource } from '../../probes/find.js';
import { Notes } from '../../probes/notes.js';
import { readEntries } from '../../probes/read.js';
import { FILES } from '../../store/layout.js';
import { readManifest } from '../../store/reader.js';
import { type Problem, UsageError } from '../../util/errors.js';
import { isRecord } from '../../util/json.js';
import { identityOf, realPathOf, statOf } from '../../util/same-file.js';

export interface CommandPaths {
  config?: string;
  probes: readonly string[];
  /** The other files and the runs that the command was given. */
  named: readonly string[];
  /** The files that it is to write. */
  outputs: readonly string[];
  /** The folder that it is to fill. */
  folder?: string;
  /** What it is the command's job to write anew. */
  renews?: 'baseline' | 'variants';
}

type Input = [path: string, role: string];

const BASELINE = 'the baseline';
const LONGEST_PATH = 1024;

/** What cannot be read is reported by the command itself. */
function ifReadable<Value>(read: () => Value): Value | undefined {
  return new Notes().attempt(read);
}

export async function refuseOverwritingInputs(paths: CommandPaths): Promise<void> {
  const { folder, renews } = paths;
  // A device or a pipe holds nothing to lose.
  const outputs = [...paths.outputs.filter((file) => statOf(file)?.isFile() !== false), ...(folder ? [folder] : [])];
  const wanted = new Map(outputs.map((file) => [identityOf(file), file]));
  const problems = clashesAmong(outputs, folder);
  const refuse = ([path, role]: Input, isInput: () => boolean = () => true): void => {
    const file = wanted.get(identityOf(path));
    if (file === undefined || problems.some((problem) => problem.file === file) || !isInput()) return;
    problems.push({ file, message: `is ${role}, and would be written over. Name another file` });
  };

  const runs = paths.named.filter((path) => statOf(join(path, FILES.manifest)));
  const configs = [paths.config, DEFAULT_CONFIG, ...runs.map((run) => ifReadable(() => configOfRun(run)))];
  const projects = [...new Set(configs.flatMap((file) => (file ? resolve(file) : [])))].map(projectAt);
  const inputs = [
    ...projects.flatMap(({ files }) => files),
    ...runs.flatMap((run) =>
      Object.values(FILES).map((name): Input => [join(run, name), "a file of the run's folder"]),
    ),
    ...paths.named.filter((path) => statOf(path)?.isFile()).map((path): Input => [path, 'an input of this command']),
  ];
  for (const input of inputs) if (renews !== 'baseline' || input[1] !== BASELINE) refuse(input);

  if (outputs.some((file) => statOf(file)?.isFile())) {
    const sources = [...paths.probes, ...runs.flatMap(probesOfRun), ...projects.flatMap(({ probes }) => probes)];
    for (const source of new Set(['builtin', ...sources])) {
      const { files = [], isFolder } = ifReadable(() => findSource(source, '.')) ?? {};
      for (const file of files) refuse([file, 'a probe file'], () => holdsProbesToKeep(file, !isFolder, renews));
    }
    for (const { directory, watch } of projects) {
      for (const path of (await watchedPaths(directory, watch)).paths) {
        refuse([resolve(directory, path), 'a file that `watch` names']);
      }
    }
  }
  if (problems.length > 0) throw new UsageError(problems);
}

function clashesAmong(outputs: readonly string[], folder: string | undefined): Problem[] {
  return outputs.flatMap((file, index) => {
    const real = realPathOf(file);
    if (file !== folder && Object.values<string>(FILES).includes(basename(real))) {
      return [{ file, message: "a run's folder has a file of that name. Name another file" }];
    }
    if (outputs.slice(0, index).some((other) => identityOf(other) === identityOf(file))) {
      return [{ file, message: 'another output already goes there' }];
    }
    const inside = file === folder ? undefined : outputs.find((other) => realPathOf(other).startsWith(real + sep));
    return inside === undefined ? [] : [{ file, message: `cannot be a file and also the folder of ${inside}` }];
  });
}

function projectAt(config: string): { directory: string; files: Input[]; probes: string[]; watch: string[] } {
  const directory = dirname(config);
  const variables = { ...ifReadable(() => readDotEnv(directory))?.values, ...process.env };
  const { value } = expandVariables(ifReadable(() => readConfig(config))?.value ?? {}, variables);
  const { probes, watch, findings, ...settings } = value as Record<string, unknown>;
  const [ledger = LEDGER_FILE] = textsIn(isRecord(findings) && findings.file);
  const own: Input[] = [
    [config, 'the config'],
    [DOT_ENV, "the config's .env file"],
    [BASELINE_FILE, BASELINE],
    [ledger, 'the ledger of findings'],
    ...Object.entries(settings).flatMap(([key, setting]) =>
      filesNamedIn(setting, directory).map((path): Input => [path, `a file that \`${key}\` names`]),
    ),
  ];
  return {
    directory,
    files: own.map(([path, role]) => [resolve(directory, path), role]),
    probes: textsIn(probes).map((path) => (path === 'builtin' ? path : resolve(directory, path))),
    watch: textsIn(watch),
  };
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** Any text that names a file, alone, as `file.ts#export` or in a command line. So a new setting needs no entry here. */
function filesNamedIn(setting: unknown, directory: string): string[] {
  const texts = textsIn(setting).filter((text) => text.length <= LONGEST_PATH);
  // A command may run in a folder of its own.
  const folders = [directory, ...texts.map((text) => resolve(directory, text))].filter((path) =>
    statOf(path)?.isDirectory(),
  );
  const names = new Set(texts.flatMap((text) => [text, text.replace(/#\w*$/, ''), ...text.split(/[\s="']+/)]));
  return [...new Set(folders)]
    .flatMap((folder) => [...names].map((name) => resolve(folder, name)))
    .filter((path) => statOf(path)?.isFile());
}

function probesOfRun(run: string): string[] {
  return ifReadable(() => readManifest(run))?.request.probes?.map((path) => join(run, path)) ?? [];
}

/** A folder of probes may hold other files too, such as the report of the last run. */
function holdsProbesToKeep(file: string, isNamed: boolean, renews: CommandPaths['renews']): boolean {
  const notes = new Notes();
  const entries = notes.attempt(() => readEntries(file, isNamed, notes)) ?? [];
  const isRenewed = (probe: unknown): boolean => renews === 'variants' && isRecord(probe) && 'variant' in probe;
  return notes.errors.length > 0 || entries.some(({ value }) => !isRenewed(value));
}
