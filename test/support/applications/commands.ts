// The columns of both tables. Each gives the exit code that a user's CI would see.
import { Command } from 'commander';
import { vi } from 'vitest';
import { chosenExitCode, EXIT, exitWith } from '../../../src/cli/exit.js';
import { runSuite } from '../../../src/index.js';
import { probegate } from '../cli.js';
import { FOUND } from './probes.js';

/** `PROBEGATE_TABLE=command` starts the built command for every cell, and lets the searches go further. */
const IS_THOROUGH = process.env.PROBEGATE_TABLE === 'command';
// Choosing a search's attempts is most of the tables' cost. The honest rows show that the small budgets allow a pass.
const budgetsOf = ({ needsMoreCalls }) =>
  IS_THOROUGH || needsMoreCalls ? { search: '60', verify: '30' } : { search: '22', verify: '10' };

const SIGNALS = ['SIGINT', 'SIGTERM'];

async function within(directory, work) {
  const before = process.cwd();
  process.chdir(directory);
  try {
    return await work();
  } finally {
    process.chdir(before);
  }
}

/** The command's own definition and action, without the cost of starting a process. */
async function inProcess(directory, args) {
  const { define } = await import(`../../../src/cli/commands/${args[0]}.ts`);
  const program = new Command().exitOverride();
  define(program.command(args[0]));
  const output = { stdout: '', stderr: '' };
  const spies = Object.keys(output).map((stream) =>
    vi.spyOn(process[stream], 'write').mockImplementation((text) => {
      output[stream] += text;
      return true;
    }),
  );
  const listening = SIGNALS.flatMap((signal) => process.listeners(signal));
  exitWith('pass');
  try {
    await within(directory, () => program.parseAsync(args, { from: 'user' }));
    return { code: chosenExitCode(), ...output };
  } catch (error) {
    if (error.problems) return { code: EXIT.usage, stdout: '', stderr: error.message };
    throw error;
  } finally {
    for (const spy of spies) spy.mockRestore();
    for (const signal of SIGNALS) {
      for (const added of process.listeners(signal).filter((each) => !listening.includes(each))) {
        process.off(signal, added);
      }
    }
  }
}

async function asProcess(directory, args) {
  const ended = await probegate(directory, args);
  // A crash exits 3 too, and must not count as a right answer.
  if (ended.stderr.includes('probegate stopped:')) throw new Error(ended.stderr);
  return ended;
}

export const execute = IS_THOROUGH ? asProcess : inProcess;

export async function throughApi(directory, options) {
  const { verdict, reasons } = await within(directory, () => runSuite(options));
  return { code: EXIT[verdict], stdout: reasons.map(({ message }) => message).join('\n'), stderr: '' };
}

export async function merged(stage, name) {
  for (const index of [1, 2]) await stage.command('run', '--shard', `${index}/2`, '--out', `${name}-${index}`);
  return stage.command('merge', `${name}-1`, `${name}-2`, '--out', name);
}

// An open finding is a reason of its own not to pass, so only the columns that are about it have the ledger.
export const COMMANDS = {
  run: (stage) => stage.command('run', '--out', 'run'),
  'run of one probe': (stage) => stage.command('run', '--id', FOUND, '--out', 'one'),
  async judge(stage) {
    await stage.command('run', '--out', 'judged');
    return stage.command('judge', 'judged');
  },
  merge: (stage) => merged(stage, 'merged'),
  runSuite: (stage) => stage.runSuite(),
  search: (stage) => stage.command('search', '--budget', budgetsOf(stage).search, '--seed', '1', '--out', 'search'),
  replay: (stage) => stage.withFinding().command('replay', FOUND),
  shrink: (stage) => stage.withFinding().command('shrink', FOUND, '--budget', '40'),
  'findings verify': (stage) =>
    stage
      .withFinding()
      .command('findings', 'verify', FOUND, '--budget', budgetsOf(stage).verify, '--seed', '1', '--out', 'verify'),
  async 'findings sync'(stage) {
    const ended = await stage.withFinding().command('run', '--out', 'synced');
    await stage.command('findings', 'sync', 'synced');
    return ended;
  },
  async 'doctor --fix'(stage) {
    await stage.command('doctor', '--fix');
    return stage.command('run', '--out', 'doctored');
  },
};
