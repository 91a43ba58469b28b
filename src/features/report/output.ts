import {
  accessSync,
  constants,
  createWriteStream,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { codeOf, messageOf, UsageError } from '../../util/errors.js';
import { copyAccess } from '../../util/files.js';

function obstacleTo(file: string): string | undefined {
  let existing = resolve(file);
  while (!existsSync(existing)) existing = dirname(existing);
  const isFolder = statSync(existing).isDirectory();
  if (/[\\/]$/.test(file) || (existing === resolve(file) && isFolder)) return 'it is a folder';
  if (existing !== resolve(file) && !isFolder) return `${existing} is not a folder`;
  try {
    if (!isFolder) accessSync(existing, constants.W_OK);
    // Permissions do not tell of a disk that is read-only.
    if (!isSpecial(file))
      rmSync(mkdtempSync(join(isFolder ? existing : dirname(existing), '.probegate-')), { recursive: true });
    return undefined;
  } catch (error) {
    return `it cannot be written to (${codeOf(error) ?? messageOf(error)})`;
  }
}

/** A link, a pipe or a device, which must be written to and not replaced. */
function isSpecial(file: string): boolean {
  return lstatSync(file, { throwIfNoEntry: false })?.isFile() === false;
}

/** Finds out, before the work is done, that a report could not be kept. It leaves nothing behind. */
export function refuseUnwritable(file: string): void {
  const obstacle = obstacleTo(file);
  if (obstacle) throw new UsageError([{ file, message: `cannot take the report: ${obstacle}` }]);
}

/** Streams a report to a file, and makes its folder. A failure leaves what was there before. */
export async function writePieces(file: string, pieces: Iterable<string>): Promise<void> {
  if (isSpecial(file)) return pipeline(pieces, createWriteStream(file));
  mkdirSync(dirname(file), { recursive: true });
  const draft = join(dirname(file), `.probegate-${process.pid}.tmp`);
  try {
    writeFileSync(draft, '');
    copyAccess(file, draft);
    await pipeline(pieces, createWriteStream(draft));
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}
