import { closeSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { codeOf, UsageError } from '../util/errors.js';
import { isRunning, lockFile } from '../util/file-lock.js';
import { FILES } from './layout.js';

const heldHere = new Set<string>();

// An error that nothing catches, such as a full disk under stdout, ends the process at once.
process.on('exit', () => {
  for (const file of heldHere) rmSync(file, { force: true });
});

/** Keeps a second writer out of a run's folder. The lock of a killed process is taken over. */
export function lock(directory: string): () => void {
  const file = join(directory, FILES.lock);
  // Else two runs could both take over a killed one's lock.
  const turn = lockFile(file);
  try {
    take(file);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    const [pid = '', host = hostname()] = readFileSync(file, 'utf8').split(' ');
    if (heldHere.has(file) || host !== hostname() || isAnotherProcess(Number(pid))) {
      const message = `is in use by another run (process ${pid} on ${host}). If that has ended, delete ${file}`;
      throw new UsageError([{ file: directory, message }]);
    }
    rmSync(file, { force: true });
    take(file);
  } finally {
    turn.release();
  }
  heldHere.add(file);
  return () => {
    heldHere.delete(file);
    rmSync(file, { force: true });
  };
}

function take(file: string): void {
  const descriptor = openSync(file, 'wx');
  try {
    writeFileSync(descriptor, `${process.pid} ${hostname()}`);
  } catch (error) {
    // A full disk still has room for an empty file.
    rmSync(file, { force: true });
    throw error;
  } finally {
    closeSync(descriptor);
  }
}

function isAnotherProcess(pid: number): boolean {
  // In a container, each run tends to get the same process id.
  return pid !== process.pid && isRunning(pid);
}
