import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { codeOf, messageOf, UsageError } from './errors.js';

const EXPLANATIONS: Record<string, string> = {
  ENOENT: 'no such file',
  EACCES: 'permission denied',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'is not UTF-8 text. Save it as UTF-8',
};

/** Reads a file that a user wrote. Every failure is a `UsageError` that names the file. */
export function readText(file: string, maxBytes: number): string {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error('is not a file');
    if (stats.size > maxBytes) throw new Error(`is larger than the limit of ${maxBytes / 2 ** 20} MiB`);
    const bytes = readFileSync(file);
    return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    throw new UsageError([{ file, message: EXPLANATIONS[codeOf(error) ?? ''] ?? messageOf(error) }]);
  }
}

/** Replaces a file whole, so that a crash leaves the old content or the new. */
export function writeAtomically(file: string, text: string): void {
  const draft = `${file}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text);
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}
