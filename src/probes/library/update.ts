import { existsSync, rmSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { LIMITS } from '../../core/limits.js';
import type { Probe } from '../../core/probe.js';
import { parseYaml } from '../../parse/yaml.js';
import { UsageError } from '../../util/errors.js';
import { readText, updateFile } from '../../util/files.js';
import { type Difference, diffLibrary, isConflict } from './diff.js';
import { digestOf, INSTALLED, type Release, writeRecord } from './record.js';

export type Side = 'mine' | 'theirs';

/**
 * Takes the release's changes into the copy, probe by probe, and leaves every other line as it is.
 * A probe that both sides have changed stays, and is `pending`, unless `onConflict` says whose it is to be.
 */
export async function updateLibrary(
  directory: string,
  onConflict: Side | undefined,
  release: Release = INSTALLED,
): Promise<{ taken: Difference[]; pending: Difference[] }> {
  const { record, theirs, differences } = await diffLibrary(directory, release);
  const taken = differences.filter((item) => item.byRelease && (!item.byUser || onConflict === 'theirs'));
  const pending = onConflict === undefined ? differences.filter(isConflict) : [];

  const drafts = new Drafts();
  for (const { mine, theirs: incoming } of taken) {
    const lines = incoming ? drafts.itemOf(incoming) : [];
    if (mine) drafts.replace(mine, lines);
    else drafts.append(join(directory, relative(release.directory, incoming?.source?.file ?? '')), lines);
  }
  drafts.save();

  const digests = new Map(theirs.map((probe) => [probe.probe_id, digestOf(probe)]));
  for (const { id } of pending) {
    const copied = record.digests.get(id);
    if (copied === undefined) digests.delete(id);
    else digests.set(id, copied);
  }
  writeRecord(directory, { release: release.version, digests });
  return { taken, pending };
}

/** Files as lines. An edit goes into the slot of one line and empties others, so that line numbers stay true. */
class Drafts {
  private readonly files = new Map<string, string[]>();
  private readonly asRead = new Map<string, string>();
  private readonly edited = new Set<string>();

  itemOf(probe: Probe): string[] {
    const { file, start, end } = this.placeOf(probe);
    return this.linesOf(file).slice(start, end);
  }

  replace(probe: Probe, item: string[]): void {
    const { file, start, end } = this.placeOf(probe);
    this.linesOf(file).fill('', start, end)[start] = item.join('');
    this.edited.add(resolve(file));
  }

  append(file: string, item: string[]): void {
    const lines = this.linesOf(file);
    lines.push(lines.length > 0 ? '\n' : '', item.join(''));
    this.edited.add(resolve(file));
  }

  /** Every file is parsed before any is written: an edit can break the user's own anchors or layout. */
  save(): void {
    const outcomes = [...this.edited].map((file) => {
      const text = this.linesOf(file).join('');
      try {
        parseYaml(text, file);
      } catch {
        throw cannotEdit(file);
      }
      return { file, text };
    });
    for (const { file, text } of outcomes) {
      updateFile(file, LIMITS.probeFileBytes, (now) => {
        if (now !== this.asRead.get(file))
          throw new UsageError([{ file, message: 'was changed meanwhile. Try again' }]);
        if (text.trim() !== '') return text;
        rmSync(file);
        return undefined;
      });
    }
  }

  private linesOf(file: string): string[] {
    const read = (): string[] => {
      const text = readText(file, LIMITS.probeFileBytes);
      this.asRead.set(resolve(file), text);
      return text.replace(/(?<!\n)$/, '\n').split(/(?<=\n)/);
    };
    const lines = this.files.get(resolve(file)) ?? (existsSync(file) ? read() : []);
    this.files.set(resolve(file), lines);
    return lines;
  }

  /** An item of a YAML list runs from its dash to its last indented line. */
  private placeOf({ source }: Probe): { file: string; start: number; end: number } {
    const { file = '', line = 1 } = source ?? {};
    const lines = this.linesOf(file);
    const start = line - 1;
    if (!lines[start]?.startsWith('- ')) throw cannotEdit(file);
    let end = line;
    for (let next = line; /^[\s#]/.test(lines[next] ?? ''); next += 1) {
      if (/^\s+\S/.test(lines[next] ?? '')) end = next + 1;
    }
    return { file, start, end };
  }
}

function cannotEdit(file: string): UsageError {
  const message = 'is no longer a plain YAML list, so nothing was updated. Make the changes to this file by hand';
  return new UsageError([{ file, message }]);
}
