import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Probe } from '../core/probe.js';
import type { JournalRecord, Manifest, Placed, Recorder, TrialRecord } from '../core/run.js';
import type { Transcript } from '../core/transcript.js';
import { messageOf, UsageError } from '../util/errors.js';
import { writeAtomically } from '../util/files.js';
import { storeFiles } from './files.js';
import { ignoreInGit } from './ignore.js';
import { FILES, MOST_KEPT_BYTES, type Revision, RUN_FORMAT, type Written } from './layout.js';
import { LineFile } from './lines.js';
import { lock } from './lock.js';

const MOST_WAITING_BYTES = 1 << 18;

/** The one writer of a run's folder. Opening an existing run drops a line that a crash tore. */
export class RunWriter implements Recorder {
  readonly #unlock: () => void;
  readonly #transcripts: LineFile;
  readonly #journal: LineFile;
  #written: { probes: Map<string, Probe>; trials: (TrialRecord | undefined)[] } | undefined;
  #storing: Promise<void> | undefined;

  constructor(readonly directory: string) {
    this.#unlock = lock(directory);
    try {
      this.#transcripts = new LineFile(join(directory, FILES.transcripts));
      this.#journal = new LineFile(join(directory, FILES.journal));
    } catch (error) {
      this.#unlock();
      throw error;
    }
  }

  static create(directory: string, manifest: Omit<Manifest, 'format'>, probes: Iterable<Probe>): RunWriter {
    try {
      mkdirSync(directory, { recursive: true });
    } catch (error) {
      throw new UsageError([{ file: directory, message: `cannot be the run's folder: ${messageOf(error)}` }]);
    }
    refuseUsedFolder(directory);
    const writer = new RunWriter(directory);
    try {
      ignoreInGit(directory);
      writer.#written = { probes: new Map(), trials: [] };
      const snapshot = new LineFile(join(directory, FILES.probes));
      for (const probe of probes) {
        snapshot.append(probe);
        writer.#written.probes.set(probe.probe_id, probe);
        if (snapshot.waiting > MOST_WAITING_BYTES) snapshot.flush();
      }
      snapshot.flush();
      snapshot.close();
      // Last, so that a folder with a manifest is whole.
      writer.writeManifest(manifest);
      return writer;
    } catch (error) {
      writer.close();
      for (const name of Object.values(FILES)) rmSync(join(directory, name), { force: true });
      throw error;
    }
  }

  /** Undefined for a run that was there before. */
  get written(): Written | undefined {
    return this.#written;
  }

  writeManifest(manifest: Omit<Manifest, 'format'>): void {
    // A merged run's manifest comes from a shard, which may be of an earlier format.
    const text = JSON.stringify(Object.assign({ format: RUN_FORMAT }, manifest, { format: RUN_FORMAT }), null, 2);
    writeAtomically(join(this.directory, FILES.manifest), `${text}\n`);
  }

  /** For a search, whose probes are not known when it starts. */
  addProbe(probe: Probe): void {
    const snapshot = new LineFile(join(this.directory, FILES.probes));
    try {
      snapshot.append(probe);
      snapshot.flush();
      this.#written?.probes.set(probe.probe_id, probe);
    } finally {
      snapshot.close();
    }
  }

  note(record: JournalRecord): void {
    const isControl = record.type === 'control';
    this.#append(isControl ? { ...record, transcript: storeFiles(this.directory, record.transcript) } : record);
    this.#flush();
  }

  trial(record: Omit<TrialRecord, 'at'>, sent: Transcript): void {
    const transcript = storeFiles(this.directory, sent);
    const { trial_id, target, probe_id, repeat } = record;
    const at = this.#transcripts.append({ trial_id, target, probe_id, repeat, transcript });
    const stored = Object.assign({}, record, { at });
    this.#append(stored, stored);
    if (this.#transcripts.waiting > MOST_WAITING_BYTES) this.#flush();
  }

  stored(): Promise<void> {
    this.#storing ??= setImmediate().then(() => {
      this.#storing = undefined;
      this.#flush();
    });
    return this.#storing;
  }

  /** Stores a trial that was read from this run again, with other verdicts. Its transcript stays as it is. */
  revise({ line: _line, segment: _segment, ...record }: TrialRecord & Placed): void {
    this.#append({ ...record, revised_at: new Date().toISOString() } satisfies Revision);
    this.#flush();
  }

  close(): void {
    try {
      this.#flush();
    } finally {
      this.#transcripts.close();
      this.#journal.close();
      this.#unlock();
    }
  }

  #append(record: JournalRecord | Revision, trial?: TrialRecord): void {
    this.#journal.append(record);
    // An excerpt in a verdict is a slice, which keeps its whole reply in memory.
    if (Math.max(this.#journal.size, this.#transcripts.size) <= MOST_KEPT_BYTES) this.#written?.trials.push(trial);
    else this.#written?.trials.splice(0);
  }

  // Transcripts first, so that the journal never points past their end.
  #flush(): void {
    this.#transcripts.flush();
    this.#journal.flush();
  }
}

function refuseUsedFolder(directory: string): void {
  const found = Object.values(FILES).find((name) => existsSync(join(directory, name)));
  if (found === undefined) return;
  const message = existsSync(join(directory, FILES.journal))
    ? `already holds another run. Name a new folder, or go on with --resume ${directory}`
    : `already holds a file named ${found}. Name a new folder`;
  throw new UsageError([{ file: directory, message }]);
}
