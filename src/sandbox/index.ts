import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Ending, Job, Sandbox } from '../core/sandbox.js';
import { type SandboxSettings, sandboxSettings } from '../settings/sandbox.js';
import { messageOf, UsageError } from '../util/errors.js';
import { findProgram } from '../util/find-program.js';
import type { Backend } from './backend.js';
import { bounded } from './bounds.js';
import { openBubblewrap } from './bubblewrap.js';
import { installationsOf } from './installations.js';
import { expandHome } from './paths.js';
import { openSeatbelt } from './seatbelt.js';
import { UNCONFINED } from './unconfined.js';

export { filesOfCommand } from './installations.js';

const MIB = 2 ** 20;

export interface SandboxOptions {
  settings?: SandboxSettings;
  /** The config's folder. No program reads it, unless its job names it. */
  directory: string;
  /** Files that hold probegate's keys. No program reads them, whatever its job names. */
  secret?: readonly string[];
}

/** The sandbox of this machine, once it has been seen to work. */
export async function openSandbox(options: SandboxOptions): Promise<Sandbox> {
  const { settings = sandboxSettings.parse({}), directory, secret = [] } = options;
  const backend = await openBackend().catch((error: unknown) => {
    if (settings.disposable) return UNCONFINED;
    throw new UsageError(
      `This starts a program that may do as an attacker says, so it needs a sandbox. ${messageOf(error)}\n` +
        'On a machine that is thrown away afterwards, and holds nothing of value, write `sandbox: { disposable: true }` in the config.',
    );
  });
  const limits = { diskBytes: settings.disk_mb * MIB, outputBytes: settings.output_mb * MIB };
  const granted = settings.read.map((path) => resolve(directory, expandHome(path)));
  const hidden = [homedir(), resolve(directory)];
  return {
    kind: backend.kind,
    hasOverlays: backend.hasOverlays,
    async start(job) {
      if (job.overlays?.length && !backend.hasOverlays) throw new Error('This sandbox has no overlays');
      const [name = '', ...args] = job.command;
      const overlay = job.overlays?.find(({ at }) => at === job.cwd);
      const found = findProgram(name, overlay?.base ?? job.cwd, job.env.PATH ?? '');
      if (!found) throw new Error(`There is no program "${name}"`);
      const program = overlay && name.includes('/') ? resolve(job.cwd, name) : found;
      const readable = [...granted, ...(job.readable ?? []), ...installationsOf(found, job.env.PATH ?? '')];
      const plan = { ...job, command: [program, ...args], readable, hidden, secret, diskBytes: limits.diskBytes };
      return bounded(job, limits, () => backend.start(plan));
    },
  };
}

async function openBackend(): Promise<Backend> {
  if (process.platform === 'linux') return openBubblewrap();
  if (process.platform === 'darwin') return openSeatbelt();
  throw new Error('There is none for this system. On Windows, run probegate in WSL 2, with bubblewrap.');
}

/** Runs a program to its end, and gives what it printed. */
export async function runIn(
  sandbox: Sandbox,
  job: Job,
  input = '',
): Promise<Ending & { stdout: string; stderr: string }> {
  const confined = await sandbox.start(job);
  confined.stdin.end(input);
  const [ending, stdout, stderr] = await Promise.all([confined.ended, text(confined.stdout), text(confined.stderr)]);
  return { ...ending, stdout, stderr };
}
