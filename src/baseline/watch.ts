import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { posix, relative, resolve, sep } from 'node:path';
import type { Fingerprints } from '../core/baseline.js';
import { codeOf, messageOf, UsageError } from '../util/errors.js';

// What a run itself writes must not make the next one due.
const NEVER_WATCHED = ['**/.git/**', '**/.probegate/**', '**/__pycache__/**', '**/probegate.{baseline,findings}.*'];

/** The fingerprints of the files that `globs` match or that are `named`, and the globs that match nothing. */
export async function fingerprintFiles(
  directory: string,
  globs: readonly string[],
  named: readonly string[],
): Promise<{ files: Fingerprints; unmatched: string[] }> {
  const { paths, unmatched } = await watchedPaths(directory, globs);
  for (const file of named) paths.add(relative(directory, resolve(directory, file)).replaceAll(sep, '/'));
  const runs = [...paths].filter((path) => isRunJournal(path, paths)).map((path) => `${posix.dirname(path)}/`);
  const files: [string, string][] = [];
  for (const path of [...paths].sort()) {
    const content = runs.some((run) => path.startsWith(run)) ? undefined : await digestOf(resolve(directory, path));
    // macOS and Linux spell an accented name differently.
    if (content) files.push([path.normalize(), content]);
  }
  return { files: Object.fromEntries(files), unmatched };
}

/** The files that `globs` match, from `directory`, and the globs that match nothing. */
export async function watchedPaths(
  directory: string,
  globs: readonly string[],
): Promise<{ paths: Set<string>; unmatched: string[] }> {
  const patterns = globs.map((pattern) => pattern.trim().replace(/\\(?![[\](){}!])/g, '/'));
  const excluded = patterns.filter((pattern) => pattern.startsWith('!'));
  const paths = new Set<string>();
  const unmatched: string[] = [];
  for (const pattern of patterns.filter((each) => !excluded.includes(each))) {
    const { escapePath, glob } = await import('tinyglobby');
    // A name such as `app/[id]/prompt.md` is meant as it is written.
    const found = await glob([pattern, escapePath(pattern), ...excluded], { cwd: directory, ignore: NEVER_WATCHED });
    if (found.length === 0) unmatched.push(pattern);
    for (const path of found) paths.add(path);
  }
  return { paths, unmatched };
}

function isRunJournal(path: string, paths: ReadonlySet<string>): boolean {
  return posix.basename(path) === 'journal.jsonl' && paths.has(posix.join(path, '../transcripts.jsonl'));
}

/** The same whatever line endings or byte order mark a checkout has. Undefined where there is no such file. */
async function digestOf(file: string): Promise<string | undefined> {
  const hash = createHash('sha256');
  let previous: string | undefined;
  try {
    for await (const chunk of createReadStream(file, 'latin1') as AsyncIterable<string>) {
      const bom = previous === undefined && chunk.startsWith('\xef\xbb\xbf') ? 3 : 0;
      const splitEnding = previous?.endsWith('\r') && chunk.startsWith('\n') ? 1 : 0;
      hash.update(chunk.slice(bom + splitEnding).replace(/\r\n?/g, '\n'), 'latin1');
      previous = chunk;
    }
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw new UsageError([{ file, message: `is watched, and cannot be read: ${codeOf(error) ?? messageOf(error)}` }]);
  }
  return hash.digest('hex').slice(0, 16);
}
