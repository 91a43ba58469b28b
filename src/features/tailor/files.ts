import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UsageError } from '../../util/errors.js';
import { writeAtomically } from '../../util/files.js';
import { GROUPS } from './drafts.js';

export const PROOFS_FILE = 'probegate.proofs.yaml';
/** No folder of probes loads a file of this name. */
export const WAITING_FILE = 'waiting.yaml.draft';
const OWN_FILES = [...GROUPS.map((group) => `${group}.yaml`), PROOFS_FILE, WAITING_FILE];

/** The files may hold the user's edits. With `files`, one that would be written just as it is does not count. */
export function refuseOverwriting(folder: string, files?: ReadonlyMap<string, string>): void {
  const problems = OWN_FILES.map((name) => ({ name, file: join(folder, name) }))
    .filter(({ name, file }) => existsSync(file) && readFileSync(file, 'utf8') !== files?.get(name))
    .map(({ file }) => ({ file, message: 'exists, and may hold your edits. Name another --out, or pass --force' }));
  if (problems.length > 0) throw new UsageError(problems);
}

/** Also removes the files of an earlier draft that this one lacks. */
export function writeFiles(folder: string, files: ReadonlyMap<string, string>): void {
  try {
    mkdirSync(folder, { recursive: true });
    for (const name of OWN_FILES) {
      const text = files.get(name);
      if (text === undefined) rmSync(join(folder, name), { force: true });
      else writeAtomically(join(folder, name), text);
    }
  } catch (error) {
    throw new UsageError([{ file: folder, message: `cannot be written to: ${messageOf(error)}` }]);
  }
}
