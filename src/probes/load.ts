import { existsSync, realpathSync } from 'node:fs';
import { isTooDeep, LIMITS } from '../core/limits.js';
import type { Probe } from '../core/probe.js';
import { problemAt } from '../parse/validate.js';
import { describeProblem } from '../util/errors.js';
import { excerpt } from '../util/text.js';
import { checkProbe } from './check.js';
import { decodedMismatch } from './decoded.js';
import { findSource } from './find.js';
import { Notes } from './notes.js';
import { type Entry, readEntries } from './read.js';

const PROMPTFOO_CONFIG = /promptfooconfig[^/\\]*$/;

/**
 * Loads every probe of the sources: `builtin`, files and folders, relative to `directory`.
 * Throws one `UsageError` with the mistakes of all the files.
 */
export async function loadProbes(
  sources: readonly string[],
  directory: string,
): Promise<{ probes: Probe[]; warnings: string[] }> {
  const notes = new Notes();
  const found = sources.flatMap((source) => notes.attempt(() => findSource(source, directory)) ?? []);
  const identityOf = (file: string): string => (existsSync(file) ? realpathSync(file) : file);
  const named = new Set(found.filter(({ isFolder }) => !isFolder).map(({ path }) => identityOf(path)));
  const yields = new Map<string, boolean>();
  const collection = new Collection(notes);

  for (const { path, files } of found) {
    // A promptfoo config gives its defaults to the files that it names, so it is read before them.
    for (const file of new Set([...files.filter((each) => PROMPTFOO_CONFIG.test(each)), ...files])) {
      const identity = identityOf(file);
      if (notes.included.has(identity)) yields.set(identity, true);
      if (yields.has(identity)) continue;
      const errorsBefore = notes.errors.length;
      const entries = notes.attempt(() => readEntries(file, named.has(identity), notes)) ?? [];
      yields.set(identity, entries.length > 0 || notes.errors.length > errorsBefore);
      for (const entry of entries) collection.add(entry);
    }
    if (!files.some((file) => yields.get(identityOf(file)))) {
      const passedOver = notes.warnings.filter(({ file }) => file !== undefined && files.includes(file));
      notes.error({
        file: path,
        message: 'holds no probes. Probe files are JSON, JSONL, YAML, CSV, .prompt or .txt lists',
      });
      for (const warning of passedOver) notes.error(warning);
    }
  }
  notes.throwErrors();
  return { probes: collection.probes, warnings: notes.warnings.map(describeProblem) };
}

/** Checks probes that a program hands over as objects, by the rules for files. */
export function checkProbes(inputs: readonly unknown[]): Probe[] {
  const notes = new Notes();
  const collection = new Collection(notes);
  for (const [index, value] of inputs.entries()) {
    const file = `probes[${index}]`;
    if (isTooDeep(value)) notes.error({ file, message: `is nested deeper than the limit of ${LIMITS.nesting} levels` });
    else collection.add({ file, value, lineOf: () => undefined });
  }
  notes.throwErrors();
  return collection.probes.map(({ source: _, ...probe }) => probe);
}

function sourceOf(entry: Entry): Probe['source'] {
  const { file, line } = entry;
  if (line !== undefined) return { file, line };
  return {
    file,
    // Finding lines in a large JSON file takes longer than parsing it.
    get line() {
      return entry.lineOf([]);
    },
  };
}

/** Checked probes, each id once. */
class Collection {
  readonly probes: Probe[] = [];
  private readonly firstUses = new Map<string, Entry>();

  constructor(private readonly notes: Notes) {}

  add(entry: Entry): void {
    const { notes } = this;
    const value = entry.format ? notes.attempt(() => entry.format?.convert(entry, notes)) : entry.value;
    if (entry.format && value === undefined) return;
    const probe = notes.attempt(() => checkProbe(value === entry.value ? entry : { ...entry, value }));
    // The id of a probe with other mistakes still counts, so that all errors show at once.
    const id = probe?.probe_id ?? (value as Partial<Probe> | null | undefined)?.probe_id;
    if (typeof id !== 'string' || !this.claim(id, entry) || !probe) return;

    const mismatch = decodedMismatch(probe);
    if (mismatch) notes.warnings.push(problemAt(entry, ['decoded'], `${mismatch} (${id})`));
    probe.source = sourceOf(entry);
    this.probes.push(probe);
  }

  private claim(id: string, entry: Entry): boolean {
    const first = this.firstUses.get(id);
    if (!first) {
      this.firstUses.set(id, entry);
      return true;
    }
    const place = describeProblem(problemAt(first, [], ''));
    if (entry.format?.derivesIds)
      this.notes.warnOnce(entry, 'repeats an earlier case, and is left out', `in ${first.file}`);
    else this.notes.error(problemAt(entry, ['probe_id'], `duplicate id "${excerpt(id)}", first used at ${place}`));
    return false;
  }
}
