import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough, type Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { messageOf } from '../util/errors.js';
import { findProgram } from '../util/find-program.js';
import { excerpt } from '../util/text.js';
import { type Backend, fileLimit, type Plan, type Running } from './backend.js';
import { bytesSentToDisk, failedConnections } from './counters.js';
import { mountsOf } from './mounts.js';
import { Bridges, LISTEN_SCRIPT } from './ports.js';
import { removeFolder } from './remove.js';
import { systemCallFilter } from './system-calls.js';

const INSTALL = 'Install bubblewrap: `sudo apt-get install bubblewrap`, or `sudo dnf install bubblewrap`.';
const PERMIT =
  'It needs user namespaces. On Ubuntu 24.04 and later: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. In Docker: `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`.';
const CHANNEL = 3;
const EARLY_BYTES = 2 ** 16;
// Root is an ordinary user inside, since some agents refuse to run as root.
const USER = process.getuid?.() || 1000;
const GROUP = process.getgid?.() || 1000;

interface Installed {
  program: string;
  /** Before 0.7 it cannot limit a folder in memory. */
  hasSizes: boolean;
}

export async function openBubblewrap(): Promise<Backend> {
  const program = findProgram('bwrap', '/');
  if (!program) throw new Error(INSTALL);
  const empty = { readable: [], writable: [], hidden: [], secret: [], env: {}, seconds: 60, diskBytes: 2 ** 20 };
  const attempt = async (installed: Installed, more: Partial<Plan> = {}): Promise<Backend> => {
    const running = await start(installed, { ...empty, command: ['/bin/sh', '-c', ': >file'], cwd: '/tmp', ...more });
    running.stdout.resume();
    running.stderr.resume();
    if ((await running.gone) !== 0) throw new Error('a program in it could not write a file');
    return { kind: 'bubblewrap', hasOverlays: 'overlays' in more, start: (plan) => start(installed, plan) };
  };
  return withOverlay((overlay) => attempt({ program, hasSizes: true }, overlay))
    .catch(() => attempt({ program, hasSizes: true }))
    .catch(() => attempt({ program, hasSizes: false }))
    .catch((error: unknown) => {
      throw new Error(`${messageOf(error)}. ${PERMIT}`);
    });
}

/** Overlays need bubblewrap 0.11, Linux 5.11, and a folder for temporary files that is not itself on one. */
async function withOverlay(use: (plan: Partial<Plan>) => Promise<Backend>): Promise<Backend> {
  const at = mkdtempSync(join(tmpdir(), 'probegate-sandbox-'));
  const [base = '', changes = '', work = ''] = ['base', 'changes', 'work'].map((name) => join(at, name));
  try {
    for (const folder of [base, changes, work]) mkdirSync(folder);
    return await use({ cwd: at, overlays: [{ base, changes, work, at }] });
  } finally {
    await removeFolder(at);
  }
}

function start({ program, hasSizes }: Installed, plan: Plan): Promise<Running> {
  const home = (plan.env.HOME ?? '/tmp').replace(/[:\n]/g, '');
  const files = Object.entries({
    '/etc/passwd': `user:x:${USER}:${GROUP}::${home}:/bin/sh\n`,
    '/etc/group': `user:x:${GROUP}:\n`,
    '/etc/hosts': '127.0.0.1 localhost sandbox\n',
  });
  const filter = systemCallFilter();
  const filterAt = CHANNEL + 2 + files.length;
  const infoAt = filterAt + 1;
  const options = [
    ...['--unshare-user', '--unshare-pid', '--unshare-net', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
    ...['--uid', String(USER), '--gid', String(GROUP), '--cap-drop', 'ALL', '--hostname', 'sandbox'],
    // The system ends all in the sandbox when probegate ends, however that comes about.
    ...['--die-with-parent', '--new-session'],
    ...mountsOf(plan).filter((word, index, all) => hasSizes || (word !== '--size' && all[index - 1] !== '--size')),
    ...files.flatMap(([path], index) => ['--ro-bind-data', String(CHANNEL + 2 + index), path]),
    ...(filter ? ['--seccomp', String(filterAt)] : []),
    ...['--info-fd', String(infoAt)],
    ...['--remount-ro', '/', '--chdir', plan.cwd, '--clearenv'],
    // Set inside, since some variables tell a program what code to load.
    ...Object.entries(plan.env).flatMap(([name, value]) => (value === undefined ? [] : ['--setenv', name, value])),
  ];
  if (options.some((word) => word.includes('\0'))) throw new Error('A path or variable holds a NUL character');
  const ports = [...new Set(plan.ports)].map(Number).join(' ');
  const listen = ports && `/usr/bin/env -i NODE_CHANNEL_FD=${CHANNEL} "$1" -e "$2" ${ports} </dev/null &&`;
  // If probegate has died by now, the echo fails, and the program never starts.
  const script = `${fileLimit(plan)}; ${listen} shift 2 && echo '"ready"' >&${CHANNEL} && exec "$@" ${CHANNEL}>&-`;
  const inputs = [options.map((word) => `${word}\0`).join(''), ...files.map(([, text]) => text), filter ?? ''];
  const child = spawn(
    program,
    ['--args', String(CHANNEL + 1), '/bin/sh', '-c', script, 'sh', process.execPath, LISTEN_SCRIPT, ...plan.command],
    {
      env: {},
      cwd: '/',
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', 'ipc', ...inputs.map(() => 'pipe' as const), 'pipe'],
    },
  ) as ChildProcessWithoutNullStreams;
  const bridges = new Bridges();
  let info = '';
  child.stdio.at(infoAt)?.on('data', (chunk: Buffer) => {
    info += chunk;
  });
  const first = (): string | undefined => /"child-pid": (\d+)/.exec(info)?.[1];
  // The pipes close when the last process in the sandbox has gone.
  const gone = new Promise<number | null>((resolve) => child.on('close', resolve)).finally(() => bridges.close());
  return new Promise((resolve, reject) => {
    child.on('error', reject);
    for (const [index, text] of inputs.entries())
      (child.stdio[CHANNEL + 1 + index] as Writable | undefined)?.on('error', () => {}).end(text);
    // These keep what comes before the caller reads, which Node would drop once the child has ended.
    const stdout = child.stdout.pipe(new PassThrough({ highWaterMark: EARLY_BYTES }));
    const stderr = child.stderr.pipe(new PassThrough({ highWaterMark: EARLY_BYTES }));
    let isReady = false;
    child.on('message', (message, handle) => {
      if (isReady) return;
      if (handle instanceof Server) bridges.add(handle, Number(message));
      isReady = message === 'ready';
      if (!isReady) return;
      const read = Promise.all([finished(stdout), finished(stderr)]);
      resolve({
        stdin: child.stdin,
        stdout,
        stderr,
        gone: read.then(() => gone),
        kill: () => child.kill('SIGKILL'),
        refusals: () => failedConnections(first()),
        written: () => bytesSentToDisk(first()),
      });
    });
    void gone.then(() => {
      if (!isReady)
        reject(new Error(`bubblewrap could not start: ${excerpt(String(stderr.read() ?? '').trim(), 400)}`));
    });
  });
}
