import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, readlinkSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { digest } from '../core/hash.js';
import { codeOf } from './errors.js';
import { statOf } from './same-file.js';

// A holder on another machine cannot be asked, and a process id may have gone to another program.
const ABANDONED_AFTER_MS = 60_000;
const LONGEST_PAUSE_MS = 40;

export interface FileLock {
  /** An empty file that exists while the lock is held. Renaming it over the locked file also ends the lock. */
  claim: string;
  release(): void;
}

/**
 * Waits for the lock of a file, among processes. The lock is a hidden folder beside it, and is held by whoever finds
 * their own claim alone in there. No two claims have one name, so clearing a dead holder's never removes a live one.
 */
export function lockFile(file: string): FileLock {
  const folder = join(dirname(file), `.${basename(file).slice(0, 60)}.lock`);
  const place = placeOfProcess();
  const own = `${process.pid}-${place}-${randomBytes(6).toString('hex')}`;
  const claim = join(folder, own);
  const release = (): void => {
    rmSync(claim, { force: true });
    attempt(() => rmdirSync(folder));
  };
  const hasRivals = (): boolean => {
    const others = readdirSync(folder).filter((name) => name !== own);
    for (const name of others) if (isAbandoned(join(folder, name), place)) rmSync(join(folder, name), { force: true });
    return others.length > 0;
  };
  for (;;) {
    mkdirSync(dirname(folder), { recursive: true });
    try {
      makeFolder(folder);
      if (!hasRivals()) {
        writeFileSync(claim, '', { flag: 'wx' });
        if (!hasRivals()) return { claim, release };
        release();
      }
    } catch (error) {
      release();
      // The last holder removed the folder just now.
      if (codeOf(error) !== 'ENOENT' || !statOf(dirname(folder))) throw error;
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Math.random() * LONGEST_PAUSE_MS);
  }
}

/** Whether a process of this machine has not ended. */
export function isRunning(pid: number): boolean {
  try {
    // A killed process can be signalled until its parent has noticed.
    return pid > 0 && process.kill(pid, 0) && !attempt(() => /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8')));
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

function isAbandoned(claim: string, here: string): boolean {
  const [pid, place] = basename(claim).split('-');
  if (place === here && !isRunning(Number(pid))) return true;
  return Math.abs(Date.now() - (statOf(claim)?.mtimeMs ?? Date.now())) > ABANDONED_AFTER_MS;
}

/** The same for processes that see each other's ids. Containers may share a host name and yet not those. */
function placeOfProcess(): string {
  return digest(`${hostname()} ${attempt(() => readlinkSync('/proc/self/ns/pid'))}`);
}

function makeFolder(folder: string): void {
  try {
    mkdirSync(folder);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}

function attempt<Value>(action: () => Value): Value | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
