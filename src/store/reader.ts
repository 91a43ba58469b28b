import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../core/limits.js';
import type { Probe } from '../core/probe.js';
import type {
  ControlRecord,
  Ending,
  JournalRecord,
  LengthRecord,
  LivenessRound,
  Manifest,
  Placed,
  Plan,
  StoredControl,
  StoredRun,
  TrialRecord,
} from '../core/run.js';
import { noteSearch, plannedIn, type StoredSearch } from '../core/search.js';
import { partOf } from '../core/shard.js';
import type { Transcript } from '../core/transcript.js';
import { TrialTable } from '../core/trial-table.js';
import { UsageError } from '../util/errors.js';
import { readText } from '../util/files.js';
import { isRecord } from '../util/json.js';
import { readStoredFile } from './files.js';
import { FILES, MOST_KEPT_BYTES, type Revision, RUN_FORMAT, type Written } from './layout.js';
import { readLines, readSlice } from './lines.js';
import { migrateManifest, migrateRun } from './migrate/run.js';

const TORN = 'The last line of the journal was cut short by a crash. Its trial counts as not run';

function parse<Value>(text: string, file: string, line?: number): Value {
  try {
    const value: unknown = JSON.parse(text);
    if (isRecord(value)) return value as Value;
  } catch {
    // Reported below, without the hostile text that a syntax error would quote.
  }
  throw new UsageError([{ file, line, message: 'is damaged: it is not as probegate wrote it' }]);
}

export function readManifest(directory: string): Manifest {
  const file = join(directory, FILES.manifest);
  if (!existsSync(file)) {
    throw new UsageError([{ file: directory, message: `is not a run's folder: it has no ${FILES.manifest}` }]);
  }
  const manifest = parse<Manifest>(readText(file, LIMITS.probeFileBytes), file);
  if (manifest.format > RUN_FORMAT) {
    const message = `is of the newer format ${manifest.format}; this release reads up to format ${RUN_FORMAT}. Upgrade probegate`;
    throw new UsageError([{ file, message }]);
  }
  if (!(manifest.format >= 1) || !Array.isArray(manifest.targets)) {
    throw new UsageError([{ file, message: 'is not the manifest of a probegate run' }]);
  }
  return migrateManifest(manifest);
}

function present(file: string): string {
  if (!existsSync(file)) throw new UsageError([{ file, message: "is missing from the run's folder" }]);
  return file;
}

function* readRecords<Value>(
  file: string,
  known: readonly (Value | undefined)[] = [],
  onTorn?: () => void,
): Generator<{ record: Value; line: number; text: string }> {
  let line = 0;
  for (const text of readLines(present(file), onTorn)) {
    line += 1;
    yield { record: known[line - 1] ?? parse<Value>(text, file, line), line, text };
  }
}

function readProbes(directory: string): Map<string, Probe> {
  const probes = new Map<string, Probe>();
  for (const { record } of readRecords<Probe>(join(directory, FILES.probes))) probes.set(record.probe_id, record);
  return probes;
}

function placed(record: TrialRecord, line: number, segment: number): TrialRecord & Placed {
  return Object.assign(record, { line, segment });
}

function* trialsIn(journal: string): Generator<TrialRecord & Placed> {
  let segment = 0;
  for (const { record, line } of readRecords<JournalRecord>(journal)) {
    if (record.type === 'segment') segment += 1;
    if (record.type === 'trial') yield placed(record, line, segment);
  }
}

function withoutDate({ revised_at: _revisedAt, ...record }: Revision): TrialRecord {
  return record;
}

export function readControl({ directory }: StoredRun, { at }: StoredControl): ControlRecord {
  const journal = join(directory, FILES.journal);
  return parse<ControlRecord>(readSlice(journal, at), journal);
}

/** Opens a run for reading. A large run's trials stay on disk, and only the line of each one's latest record is kept. */
export function openRun(directory: string, written?: Written): StoredRun {
  const run = openShard(directory, written);
  const { shard } = run.manifest.request;
  return { ...run, plans: new Map([...run.plans].map(([target, plan]) => [target, partOf(plan, target, shard)])) };
}

/** As `openRun`, with the plans of the whole run that a shard is part of. */
export function openShard(directory: string, written?: Written): StoredRun {
  const manifest = readManifest(directory);
  const journal = join(directory, FILES.journal);
  const transcripts = join(directory, FILES.transcripts);
  const probes = written?.probes ?? readProbes(directory);

  const plans = new Map<string, Plan>();
  const rounds: (LivenessRound & Placed)[] = [];
  const controls = new Map<string, StoredControl>();
  const lengths: (LengthRecord & Placed)[] = [];
  const warnings = new Set<string>();
  const seen = new Map<string, Record<string, string>>();
  const searches = new Map<string, StoredSearch>();
  const latest = new TrialTable();
  let segment = 0;
  let ending: Ending | undefined;
  /** By the line of a trial's record, where its latest revision is. */
  const revisions = new Map<number, [number, number]>();
  let offset = 0;
  let transcriptsEnd = 0;
  let kept: (TrialRecord & Placed)[] | undefined = [];
  for (const { record, line, text } of readRecords<JournalRecord>(journal, written?.trials, () => warnings.add(TORN))) {
    const length = Buffer.byteLength(text) + 1;
    offset += length;
    if (record.type === 'trial') {
      const revised = 'revised_at' in record ? latest.get(record) : undefined;
      transcriptsEnd = Math.max(transcriptsEnd, record.at[0] + record.at[1]);
      if (revised === undefined) latest.set(record, line);
      else revisions.set(revised, [offset - length, length]);
      if (offset > MOST_KEPT_BYTES) kept = undefined;
      kept?.push(placed(record, line, segment));
    } else if (record.type === 'control') {
      const { transcript: _transcript, ...control } = record;
      const first = controls.get(control.id) ?? { line, segment };
      controls.set(control.id, { ...control, line: first.line, segment: first.segment, at: [offset - length, length] });
    } else if (record.type === 'plan') plans.set(record.target, record);
    else if (record.type === 'liveness') rounds.push({ ...record, line, segment });
    else if (record.type === 'length') lengths.push({ ...record, line, segment });
    else if (record.type === 'prompt') notePrompt(manifest, record);
    else if (record.type === 'warning') warnings.add(record.message);
    else if (record.type === 'seen') seen.set(record.target, { ...seen.get(record.target), ...record.fingerprints });
    else if (record.type === 'end') ending = record;
    else if (record.type === 'segment') [segment, ending] = [segment + 1, undefined];
    else noteSearch(searches, record);
  }
  for (const [target, plan] of (manifest.request.search ?? manifest.request.contain) ? plans : []) {
    plans.set(target, { ...plan, planned: plannedIn(searches.get(target) ?? { rounds: [] }) });
  }

  return migrateRun({
    directory,
    manifest,
    probes,
    plans,
    searches,
    rounds,
    controls: [...controls.values()],
    lengths,
    warnings: [...warnings],
    seen,
    segment,
    ending,
    transcriptsEnd,
    *trials() {
      for (const trial of kept ?? trialsIn(journal)) {
        const { line, segment } = trial;
        if (latest.get(trial) !== line) continue;
        // A revision stands where the trial was sent, since the liveness checks around that place speak of it.
        const revision = revisions.get(line);
        yield revision
          ? placed(withoutDate(parse<Revision>(readSlice(journal, revision), journal)), line, segment)
          : trial;
      }
    },
    file: (sent) => readStoredFile(directory, sent),
    transcript: (trial) =>
      parse<{ transcript: Transcript }>(readSlice(present(transcripts), trial.at), transcripts).transcript,
  });
}

function notePrompt({ targets }: Manifest, { target, text }: { target: string; text: string }): void {
  for (const { name, criteria } of targets) if (name === target) criteria.seen_prompt ??= text;
}
