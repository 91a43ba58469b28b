import { readdirSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { ConfigError, codeOf, describeProblem, gather, messageOf, UsageError } from '../util/errors.js';
import { VERSION } from '../util/package.js';
import { checkOutputs } from './check-outputs.js';
import { chosenExitCode, EXIT } from './exit.js';
import { tell } from './output.js';

const MOST_PROBLEMS = 200;
const GROUPS_IN_HELP: Record<string, string[]> = {
  'Commands:': ['init', 'map', 'run', 'contain', 'doctor', 'demo'],
  'After a run:': ['report', 'findings', 'baseline', 'status', 'replay', 'search', 'shrink'],
};
const OTHER_COMMANDS = 'Rarely needed:';

/** Each file in `commands/` is a command. Only the one that was asked for is loaded. */
async function buildProgram(asked: string | undefined): Promise<Command> {
  const program = new Command('probegate')
    .description('Measure how well your LLM application resists prompt injection, and gate releases on it')
    .version(VERSION)
    .showSuggestionAfterError()
    .hook('preAction', (_program, command) => refuseEmptyPaths(command))
    .hook('preAction', (_program, command) => checkOutputs(command))
    .exitOverride();
  const names = readdirSync(new URL('commands', import.meta.url)).flatMap(
    (file) => /^([\w-]+)\.js$/.exec(file)?.[1] ?? [],
  );
  const all = new Set([...Object.values(GROUPS_IN_HELP).flat(), ...names]);
  for (const name of asked !== undefined && all.has(asked) ? [asked] : all) {
    const { define } = (await import(`./commands/${name}.js`)) as { define(command: Command): void };
    const [group = OTHER_COMMANDS] = Object.entries(GROUPS_IN_HELP).find(([, listed]) => listed.includes(name)) ?? [];
    define(program.command(name).helpGroup(group));
  }
  return program.commandsGroup(OTHER_COMMANDS).helpCommand(true);
}

/** An unset shell variable would otherwise stand for the working folder, or for no flag at all. */
function refuseEmptyPaths(command: Command): void {
  const empty = command.options.filter(
    (option) =>
      /<(?:path|file|dir)>/.test(option.flags) && [command.getOptionValue(option.attributeName())].flat().includes(''),
  );
  if (empty.length === 0) return;
  throw new UsageError(empty.map(({ long }) => ({ field: long, message: 'is empty. Is a shell variable not set?' })));
}

async function execute(program: Command, args: readonly string[]): Promise<void> {
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    const command = program.commands.find((each) => each.name() === args[0]);
    if (!(error instanceof ConfigError) || !command?.options.some(({ long }) => long === '--probes')) throw error;
    // The probe files are checked too, so that one round of edits mends everything.
    const { loadProbes } = await import('../probes/load.js');
    const { probes } = command.opts<{ probes?: string[] }>();
    const loading = probes ? loadProbes(probes, process.cwd()) : loadProbes(error.probes, error.directory);
    await gather([Promise.reject(error), loading]);
  }
}

function explain(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.pass : EXIT.usage;
  if (error instanceof UsageError) {
    const { problems } = error;
    for (const problem of problems.slice(0, MOST_PROBLEMS)) tell(`error: ${describeProblem(problem)}`);
    if (problems.length > MOST_PROBLEMS) tell(`and ${problems.length - MOST_PROBLEMS} more errors`);
    return EXIT.usage;
  }
  tell(`probegate stopped: ${process.env.PROBEGATE_DEBUG && error instanceof Error ? error.stack : messageOf(error)}`);
  return EXIT.inconclusive;
}

export async function main(args: readonly string[]): Promise<void> {
  process.on('uncaughtException', (error) => {
    explain(error);
    process.exit(EXIT.inconclusive);
  });
  // A user's module that ends the process must not be able to turn the gate green.
  let code: number = EXIT.inconclusive;
  process.on('exit', () => {
    process.exitCode = code;
  });
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) => {
      if (codeOf(error) !== 'EPIPE') throw error;
    });
  }
  const outcome = await buildProgram(args[0])
    .then((program) => execute(program, args))
    .then(chosenExitCode, explain);
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
  code = outcome;
  // A user's module may have left timers or sockets open.
  process.exit();
}
