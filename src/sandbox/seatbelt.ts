import { execFile } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../util/errors.js';
import type { Backend, Plan, Running } from './backend.js';
import { SYSTEM } from './installations.js';
import { real } from './paths.js';
import { removeFolder } from './remove.js';
import { startUnderWatchdog } from './unconfined.js';

const SANDBOX_EXEC = '/usr/bin/sandbox-exec';
const OF_MACOS = [
  '/System/Library',
  '/System/Cryptexes',
  '/System/Volumes/Preboot/Cryptexes',
  '/Library/Apple',
  '/Library/Developer',
  '/Library/Frameworks',
  '/Library/Java',
  '/Applications/Xcode.app',
  '/private/etc',
  '/private/var/db/dyld',
  '/private/var/db/timezone',
  '/private/var/select',
];

type Access = Pick<Plan, 'readable' | 'writable' | 'hidden' | 'secret' | 'ports'>;

export async function openSeatbelt(): Promise<Backend> {
  const profile = profileOf({ readable: [], writable: [], hidden: [], secret: [], ports: [1024] });
  await promisify(execFile)(SANDBOX_EXEC, ['-p', profile, '/usr/bin/true'], { cwd: '/' }).catch((error: unknown) => {
    const said = String(Object(error).stderr || messageOf(error)).trim();
    throw new Error(`sandbox-exec does not work here, as is so inside another sandbox: ${said}`);
  });
  return { kind: 'seatbelt', hasOverlays: false, start };
}

async function start(plan: Plan): Promise<Running> {
  const scratch = mkdtempSync(join(tmpdir(), 'probegate-sandbox-'));
  const remove = (): Promise<void> => removeFolder(scratch).catch(() => undefined);
  const profile = profileOf({ ...plan, writable: [...plan.writable, scratch] });
  // The job's variables are set inside, since some of them tell a program what code to load.
  const variables = Object.entries({ TMPDIR: scratch, ...plan.env }).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${value}`,
  );
  const command = [SANDBOX_EXEC, '-p', profile, '/usr/bin/env', '--', ...variables, ...plan.command];
  try {
    const running = await startUnderWatchdog({ ...plan, command, env: {} });
    return { ...running, gone: running.gone.finally(remove), scratch: [scratch] };
  } catch (error) {
    await remove();
    throw error;
  }
}

/** Of two rules that match, the later one holds. */
export function profileOf({ readable, writable, hidden, secret, ports = [] }: Access): string {
  const rule = (action: string, paths: readonly string[]): string[] =>
    paths.map((path) => `(${action} (subpath "${(real(path) ?? path).replace(/["\\]/g, '\\$&')}"))`);
  return [
    '(version 1)',
    '(deny default)',
    '(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem pseudo-tty)',
    '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
    '(allow signal process-info* (target same-sandbox))',
    '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))',
    '(allow file-read-data (literal "/") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/zero"))',
    '(allow file-read-data file-write-data file-ioctl (literal "/dev/null") (literal "/dev/ptmx") (subpath "/dev/fd"))',
    ...rule('allow file-read-data', [...SYSTEM, ...OF_MACOS]),
    ...rule(
      'deny file-read-data',
      hidden.filter((folder) => folder !== '/'),
    ),
    ...rule('allow file-read-data', readable),
    ...rule('allow file-read-data file-read-xattr file-write*', writable),
    ...rule('deny file-read-data file-write*', secret),
    ...ports.map((port) => `(allow network-outbound (remote ip "localhost:${port}"))`),
  ].join('\n');
}
