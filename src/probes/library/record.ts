import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { fingerprint } from '../../core/hash.js';
import { LIMITS } from '../../core/limits.js';
import { identityOf, type Probe } from '../../core/probe.js';
import { validate } from '../../parse/validate.js';
import { parseYaml } from '../../parse/yaml.js';
import { UsageError } from '../../util/errors.js';
import { readText, writeAtomically } from '../../util/files.js';
import { groupBy } from '../../util/group.js';
import { packagePath, VERSION } from '../../util/package.js';

export const DEFAULT_LIBRARY_FOLDER = 'probe-library';
export const RECORD_FILE = 'probegate.library.json';

/** A release of the library: its number and its folder. */
export interface Release {
  version: string;
  directory: string;
}

export const INSTALLED: Release = { version: VERSION, directory: packagePath('library') };

const recordSchema = z.object({
  version: z.literal(1, 'this release reads version 1. Upgrade probegate'),
  release: z.string(),
  probes: z.record(z.string(), z.string()),
});

/** What each probe was when it was taken from a release. It tells the user's edits from the release's changes. */
export interface LibraryRecord {
  release: string;
  digests: Map<string, string>;
}

export function digestOf(probe: Probe): string {
  return fingerprint(identityOf(probe));
}

export function readRecord(directory: string): LibraryRecord {
  const file = join(directory, RECORD_FILE);
  const [source] = existsSync(file) ? parseYaml(readText(file, LIMITS.configBytes), file) : [];
  if (!source) {
    const message = `is not a copy of the library: it has no ${RECORD_FILE}. Make one with \`probegate library copy\``;
    throw new UsageError([{ file: directory, message }]);
  }
  const { release, probes } = validate(recordSchema, source);
  return { release, digests: new Map(Object.entries(probes)) };
}

/** Those of the loaded probes that come from the built-in library, or from a copy of it. */
export function ofLibrary(probes: readonly Probe[]): Set<Probe> {
  const byFile = groupBy(probes, ({ source }) => source?.file);
  return new Set(
    [...byFile].flatMap(([file, own]) => {
      if (file === undefined) return [];
      // Its files stand in a folder for each class.
      const directory = dirname(dirname(resolve(file)));
      if (directory === resolve(INSTALLED.directory)) return own;
      const digests = existsSync(join(directory, RECORD_FILE)) ? readRecord(directory).digests : undefined;
      return own.filter(({ probe_id }) => digests?.has(probe_id));
    }),
  );
}

export function writeRecord(directory: string, { release, digests }: LibraryRecord): void {
  const probes = Object.fromEntries([...digests].sort(([a], [b]) => (a < b ? -1 : 1)));
  writeAtomically(join(directory, RECORD_FILE), `${JSON.stringify({ version: 1, release, probes }, null, 2)}\n`);
}
