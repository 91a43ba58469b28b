import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { messageOf, UsageError } from '../../util/errors.js';
import { findSource } from '../find.js';
import { loadProbes } from '../load.js';
import { digestOf, INSTALLED, RECORD_FILE, type Release, writeRecord } from './record.js';

/** Copies the built-in library into a folder. If any file is in the way, nothing is written. */
export async function copyLibrary(
  directory: string,
  release: Release = INSTALLED,
): Promise<{ files: number; probes: number }> {
  if (existsSync(join(directory, RECORD_FILE))) {
    const message = 'already holds a copy. `probegate library diff` shows what this release would change';
    throw new UsageError([{ file: directory, message }]);
  }
  const { probes } = await loadProbes([release.directory], '.');
  const copies = findSource(release.directory, '.').files.map((from) => ({
    content: readFileSync(from),
    file: join(directory, relative(release.directory, from)),
  }));
  try {
    // A file that is there already with the same bytes is from a copy that was cut short.
    const inTheWay = copies.filter(({ file, content }) => existsSync(file) && !readFileSync(file).equals(content));
    if (inTheWay.length > 0) {
      throw new UsageError(inTheWay.map(({ file }) => ({ file, message: 'exists already, so nothing was copied' })));
    }
    for (const { file, content } of copies) {
      mkdirSync(dirname(file), { recursive: true });
      if (!existsSync(file)) writeFileSync(file, content, { flag: 'wx' });
    }
    const digests = new Map(probes.map((probe) => [probe.probe_id, digestOf(probe)]));
    writeRecord(directory, { release: release.version, digests });
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new UsageError([{ file: directory, message: `cannot be written: ${messageOf(error)}` }]);
  }
  return { files: copies.length, probes: probes.length };
}
