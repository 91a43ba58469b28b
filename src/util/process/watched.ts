import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn as spawnPlain } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { packagePath } from '../package.js';
import { FAMILY_VARIABLE, Family } from './family.js';

// A process that could not be stopped may hold the pipes open.
const LAST_OUTPUT_MS = 500;

export interface Launch {
  /** A line for the shell, or a program and its arguments. */
  command: string | readonly string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Without it, the caller reads the child's streams. */
  onOutput?(text: string): void;
}

export interface Started {
  child: ChildProcessWithoutNullStreams;
  /** Resolves, with how, when the program fails, or when it and all its children have ended. */
  ended: Promise<string>;
  /** The program has failed, and `ended` only waits for its last output. */
  hasFailed(): boolean;
  /** Stops it and its children, and waits for that. */
  stop(): Promise<void>;
}

/** Starts a program that does not outlive this process, however that ends. */
export async function startWatched({ command, cwd, env, onOutput }: Launch): Promise<Started> {
  const id = randomUUID();
  const family = new Family(id);
  const watchdog = await startWatchdog(id);
  const allGone = once(watchdog, 'exit');
  const [program = '', ...args] = typeof command === 'string' ? [command] : command;
  let child: ChildProcessWithoutNullStreams;
  try {
    child = spawn(program, args, {
      cwd,
      env: { ...env, [FAMILY_VARIABLE]: id },
      shell: typeof command === 'string',
      // In a group of its own, Ctrl-C does not reach it before probegate has cleaned up through it.
      detached: process.platform !== 'win32',
      windowsHide: true,
      // Its input stays open, since some development servers end with it.
      stdio: 'pipe',
    }) as ChildProcessWithoutNullStreams;
  } catch (error) {
    watchdog.stdin?.end();
    throw error;
  }
  family.leader = child.pid;
  watchdog.stdin?.write(`${child.pid ?? ''}\n`);
  if (onOutput) for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', onOutput);
  // After a crash the next command may follow at once, and must find the port free.
  const stopNow = (): void => family.stop();
  process.on('exit', stopNow);

  const closed = new Promise((resolve) => child.on('close', resolve));
  const drained = (): Promise<unknown> => Promise.race([closed, setTimeout(LAST_OUTPUT_MS, 0, { ref: false })]);
  const ended = new Promise<string>((resolve) => {
    child.on('error', (error) => resolve(`could not be started: ${error.message}`));
    child.on('exit', async (code, signal) => {
      // A script may leave the server running behind it.
      if (code === 0 && family.members().length > 0) await allGone;
      await drained();
      resolve(`ended with ${signal ?? `exit code ${code}`}`);
    });
  });
  const stop = async (): Promise<void> => {
    watchdog.stdin?.end();
    await allGone;
    // The watchdog itself may have been killed.
    stopNow();
    process.off('exit', stopNow);
    await drained();
    for (const stream of child.stdio) stream?.destroy();
  };
  return { child, ended, stop, hasFailed: () => Boolean(child.exitCode ?? child.signalCode) };
}

async function startWatchdog(id: string): Promise<ChildProcess> {
  const { NODE_OPTIONS: _ofTheUser, ...env } = process.env;
  const watchdog = spawnPlain(process.execPath, [packagePath('dist/bundle/util/process/watchdog.js'), id], {
    env,
    detached: true,
    windowsHide: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  watchdog.stdin.on('error', () => {});
  await new Promise((resolve, reject) => {
    watchdog.stdout.once('data', resolve);
    watchdog.on('error', reject).on('exit', () => reject(new Error("The application's watchdog did not start")));
  });
  return watchdog;
}
