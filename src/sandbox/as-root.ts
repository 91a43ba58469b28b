// Whatever id a program has inside, to the kernel it is the user who runs probegate. Root owns the kernel's settings
// in /proc and the devices in /dev, and needs no capability to change what it owns.
import { execFileSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const DEVICES = ['null', 'zero', 'full', 'random', 'urandom', 'tty'];

let known: string[] | undefined;

/** The mounts that keep those from it, to go over /proc and /dev. An ordinary user needs none. */
export function mountsForRoot(): string[] {
  known ??= process.getuid?.() === 0 ? [...sealedProc(), ...ownDevices()] : [];
  return known;
}

/** The folders of processes stay writable, or an agent could not set up a sandbox of its own. */
function sealedProc(): string[] {
  return readdirSync('/proc', { withFileTypes: true })
    .filter((entry) => !/^\d+$/.test(entry.name) && !entry.isSymbolicLink())
    .flatMap(({ name }) => ['--ro-bind-try', `/proc/${name}`, `/proc/${name}`]);
}

/** Copies, where the machine allows them. bubblewrap cannot mount a device read-only. */
function ownDevices(): string[] {
  const folder = mkdtempSync(join(tmpdir(), 'probegate-devices-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  try {
    execFileSync('/bin/cp', ['-a', ...DEVICES.map((name) => `/dev/${name}`), folder], { stdio: 'ignore' });
    closeSync(openSync(join(folder, 'null'), 'r'));
  } catch {
    return [];
  }
  return DEVICES.flatMap((name) => ['--dev-bind-try', join(folder, name), `/dev/${name}`]);
}
