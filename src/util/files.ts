import {
  chmodSync,
  chownSync,
  closeSync,
  existsSync,
  fsyncSync,
  openSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { codeOf, messageOf, UsageError } from './errors.js';
import { type FileLock, lockFile } from './file-lock.js';
import { realPathOf, statOf } from './same-file.js';

const EXPLANATIONS: Record<string, string> = {
  ENOENT: 'no such file',
  EACCES: 'permission denied',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'is not UTF-8 text. Save it as UTF-8',
};

const ENCODINGS_BY_MARK: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** Reads a file that a user wrote. Every failure is a `UsageError` that names the file. */
export function readText(file: string, maxBytes: number, { fatal } = { fatal: true }): string {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error('is not a file');
    if (stats.size > maxBytes) throw new Error(`is larger than the limit of ${maxBytes / 2 ** 20} MiB`);
    const bytes = readFileSync(file);
    return new TextDecoder(ENCODINGS_BY_MARK[bytes.toString('hex', 0, 2)] ?? 'utf-8', { fatal }).decode(bytes);
  } catch (error) {
    throw new UsageError([{ file, message: EXPLANATIONS[codeOf(error) ?? ''] ?? messageOf(error) }]);
  }
}

/**
 * Writes what `change` makes of a file's text, under a lock, so that no other writer's change is lost. `change` gets
 * undefined where there is no file, may be called again, and gives undefined to leave the file as it is.
 */
export function updateFile(
  file: string,
  maxBytes: number,
  change: (text: string | undefined) => string | undefined,
): void {
  const read = (): string | undefined => (existsSync(file) ? readText(file, maxBytes) : undefined);
  const writing = <Value>(action: () => Value): Value => {
    try {
      return action();
    } catch (error) {
      throw new UsageError([{ file, message: `cannot be written: ${codeOf(error) ?? messageOf(error)}` }]);
    }
  };
  const real = realPathOf(file);
  for (;;) {
    let lock: FileLock;
    try {
      lock = writing(() => lockFile(real));
    } catch (error) {
      // A read-only folder is no obstacle where there is nothing to write.
      if (change(read()) === undefined) return;
      throw error;
    }
    try {
      const before = read();
      const after = change(before);
      if (after === undefined || after === before) return;
      if (Buffer.byteLength(after) > maxBytes) {
        throw new UsageError([{ file, message: `cannot be written: it would be over ${maxBytes / 2 ** 20} MiB` }]);
      }
      // An editor takes no lock, and a holder that stalled has lost it.
      if (read() !== before || !existsSync(lock.claim)) continue;
      writing(() => commit(lock.claim, real, after));
      return;
    } finally {
      lock.release();
    }
  }
}

/** Replaces a file whole, so that a crash leaves the old content or the new. Links, mode and owner stay. */
export function writeAtomically(file: string, text: string): void {
  // A pipe or a device is written to, and not replaced.
  if (statOf(file)?.isFile() === false) {
    writeFileSync(file, text);
    return;
  }
  const real = realPathOf(file);
  const lock = lockFile(real);
  try {
    commit(lock.claim, real, text);
  } finally {
    lock.release();
  }
}

/** Gives a draft the mode and owner of the file that it is to replace. False where the owner cannot be given. */
export function copyAccess(file: string, draft: string): boolean {
  const old = statOf(file);
  if (!old) return true;
  const made = statSync(draft);
  try {
    chmodSync(draft, old.mode & 0o777);
    if (made.uid !== old.uid || made.gid !== old.gid) chownSync(draft, old.uid, old.gid);
    return true;
  } catch {
    return false;
  }
}

function commit(draft: string, file: string, text: string): void {
  const old = statOf(file);
  const descriptor = openSync(draft, 'r+');
  let isAlike: boolean;
  try {
    // Before the text, which others may not be allowed to read.
    isAlike = copyAccess(file, draft);
    writeFileSync(descriptor, text);
    if (old) fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
  // Another user's file, one with hard links and one mounted into a container stay themselves only if written in place.
  try {
    if (isAlike && (old?.nlink ?? 1) === 1) renameSync(draft, file);
    else writeFileSync(file, text);
  } catch (error) {
    if (codeOf(error) === 'EBUSY') writeFileSync(file, text);
    else if (codeOf(error) === 'EACCES') renameSync(draft, file);
    else throw error;
  }
}

/** Follows links. False too for a text that is no possible path, such as a word of a command. */
export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
