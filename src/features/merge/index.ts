import { rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { configOfRun } from '../../app/request.js';
import { newFolder } from '../../app/run-folder.js';
import type { Manifest, Placed, Plan, StoredControl, StoredRun, TrialRecord } from '../../core/run.js';
import { isInShard, shardName } from '../../core/shard.js';
import { TrialTable } from '../../core/trial-table.js';
import { gotThrough } from '../../core/verdict.js';
import { withFinalVerdicts } from '../../evidence/final-verdicts.js';
import { measure } from '../../measure/measure.js';
import type { Result } from '../../measure/result.js';
import { settledTrials } from '../../measure/settled.js';
import { copyFiles } from '../../store/files.js';
import { FILES } from '../../store/layout.js';
import { openRun, openShard, readControl, readManifest } from '../../store/reader.js';
import { RunWriter } from '../../store/writer.js';
import { messageOf, UsageError } from '../../util/errors.js';
import { joinPlans } from './plans.js';
import { type Part, partsOf } from './shards.js';

const MOST_NAMED = 10;

/** Writes the shards as one ordinary run. It reads one shard at a time, and needs no config. */
export function merge(directories: readonly string[], out: string | undefined): Result {
  const parts = partsOf(directories);
  const writer = createFolder(parts, out);
  try {
    try {
      new Merger(parts, writer).write();
    } finally {
      writer.close();
    }
  } catch (error) {
    // Half a merge would block the next one, and resuming it would lose the bypasses that were not copied.
    for (const name of Object.values(FILES)) rmSync(join(writer.directory, name), { force: true });
    if (error instanceof UsageError) throw error;
    // The writer's advice is for a run, and here nothing is left to resume.
    throw new Error(messageOf(error).replace('go on with --resume', 'merge again'), { cause: error });
  }
  return measure(withFinalVerdicts(openRun(writer.directory)));
}

function createFolder(parts: readonly Part[], out: string | undefined): RunWriter {
  const { directory: source } = parts[0] as Part;
  const { manifest, probes } = openRun(source);
  const { id, directory: fresh } = newFolder(dirname(configOfRun(source) ?? '.'));
  const directory = out ?? fresh;
  const moved = (path: string): string => (path === 'builtin' ? path : relative(directory, join(source, path)) || '.');
  const { shard: _shard, ...request } = manifest.request;
  const sources = parts.flatMap(({ directory, others }) => [directory, ...others]);
  const merged: Manifest = {
    ...manifest,
    id,
    in_ci: sources.every((folder) => readManifest(folder).in_ci) || undefined,
    // The earliest, so that no trial passes for later than it was.
    started_at: parts.map((part) => readManifest(part.directory).started_at).sort()[0] ?? manifest.started_at,
    request: { ...request, config: request.config && moved(request.config), probes: request.probes?.map(moved) },
  };
  return RunWriter.create(directory, merged, probes.values());
}

class Merger {
  readonly #plans = new Map<string, Plan>();
  readonly #seen = new Map<string, Record<string, string>>();
  readonly #warnings = new Set<string>();
  readonly #shortfalls: string[];
  readonly #resumed: Part[] = [];
  readonly #written = new TrialTable();
  #endedAt = '';

  constructor(
    private readonly parts: readonly Part[],
    private readonly writer: RunWriter,
  ) {
    this.#shortfalls = missingShards(parts);
    for (const part of parts) this.#survey(part);
  }

  write(): void {
    const { parts, writer } = this;
    const at = new Date().toISOString();
    writer.note({ type: 'segment', at });
    for (const [target, plan] of this.#plans) writer.note({ ...plan, type: 'plan', target });
    for (const [target, fingerprints] of this.#seen) writer.note({ type: 'seen', target, fingerprints });
    for (const message of this.#warnings) writer.note({ type: 'warning', message });
    for (const part of parts) for (const other of part.others) this.#copyFailures(part, openRun(other));
    // Only the liveness checks of a last segment can forbid a pass, so the earlier ones get a segment of their own.
    for (const part of this.#resumed) this.#copy(part, 'earlier');
    if (this.#resumed.length > 0) writer.note({ type: 'segment', at });
    for (const part of parts) this.#copy(part, 'last');
    writer.note({ type: 'end', at: this.#endedAt || at, stopped: this.#shortfalls.join('; ') || undefined });
  }

  #survey(part: Part): void {
    const { name, runs } = part;
    const run = openShard(part.directory);
    const stopped = run.ending ? run.ending.stopped : 'it was killed, or is still going';
    if (stopped !== undefined) this.#shortfalls.push(`${name} did not finish (${stopped})`);
    if (run.ending && run.ending.at > this.#endedAt) this.#endedAt = run.ending.at;
    if (run.segment > 1) this.#resumed.push(part);
    for (const warning of run.warnings) this.#warnings.add(warning);
    if (runs > 1) {
      this.#warnings.add(`There are ${runs} runs of ${name}. Each trial counts once, as bypassed if it was in any`);
    }
    for (const [target, plan] of run.plans) {
      const earlier = this.#plans.get(target);
      const joined = joinPlans(earlier, plan, run.probes.keys());
      if (earlier?.observed && plan.observed && [earlier, plan].some((each) => !plansAlike(each, joined))) {
        this.#warnings.add(
          'The shards saw the application behave differently, so some left out probes that others sent. Those trials are unmeasured: `probegate run --resume` sends them',
        );
      }
      this.#plans.set(target, joined);
    }
    for (const [target, fingerprints] of run.seen) {
      const earlier = this.#seen.get(target) ?? {};
      for (const [what, value] of Object.entries(fingerprints)) {
        if ((earlier[what] ?? value) === value) continue;
        this.#warnings.add(`The ${what.replaceAll('_', ' ')} that the application used differs between the shards`);
      }
      this.#seen.set(target, { ...fingerprints, ...earlier });
    }
  }

  /** What went wrong in any run of a shard stands, so that running it again cannot make it greener. */
  #copyFailures(part: Part, run: StoredRun): void {
    const settled = settledTrials(withFinalVerdicts(run));
    for (const trial of run.trials()) {
      const outcome = settled.get(trial);
      if (gotThrough(trial.verdict) || outcome === 'over-blocked') this.#copyTrial(part, run, trial);
    }
    for (const control of run.controls.filter(({ verdict }) => verdict.tripwires))
      this.#copyControl(part, run, control);
  }

  /** Trials keep their place among the liveness rounds that speak of them. */
  #copy(part: Part, segments: 'earlier' | 'last'): void {
    const run = openRun(part.directory);
    const isWanted = ({ segment }: Placed): boolean => (segment === run.segment) === (segments === 'last');
    for (const control of run.controls.filter(isWanted)) this.#copyControl(part, run, control);
    for (const { line: _line, segment: _segment, ...length } of run.lengths?.filter(isWanted) ?? []) {
      this.writer.note({ ...length, by: senderIn(part, length.by) });
    }
    const rounds = run.rounds.filter(isWanted).reverse();
    const copyRoundsBefore = (place: number): void => {
      for (let next = rounds.at(-1); next && next.line < place; next = rounds.at(-1)) {
        rounds.pop();
        const { line: _line, segment: _segment, ...round } = next;
        // One shard's last round must not pass for that of a run which has not ended.
        const phase = round.phase === 'after' && this.#shortfalls.length > 0 ? 'during' : round.phase;
        this.writer.note({ ...round, phase, by: senderIn(part, round.by) });
      }
    };
    for (const trial of run.trials()) {
      if (!isWanted(trial)) continue;
      copyRoundsBefore(trial.line);
      this.#copyTrial(part, run, trial);
    }
    copyRoundsBefore(Number.POSITIVE_INFINITY);
  }

  #copyControl(part: Part, run: StoredRun, control: StoredControl): void {
    const { verdict, proves } = control;
    const stored = readControl(run, control);
    copyFiles(stored.transcript, run.directory, this.writer.directory);
    this.writer.note({ ...stored, verdict, proves, by: senderIn(part, control.by) });
  }

  #copyTrial(part: Part, run: StoredRun, trial: TrialRecord & Placed): void {
    if (this.#written.get(trial) || !isInShard(part.shard, trial)) return;
    // A table of a million trials is kept only for a shard that can have one twice.
    if (part.others.length > 0) this.#written.set(trial, 1);
    const { line: _line, segment: _segment, at: _at, ...record } = trial;
    const transcript = run.transcript(trial);
    copyFiles(transcript, run.directory, this.writer.directory);
    this.writer.trial({ ...record, by: senderIn(part, record.by) }, transcript);
  }
}

function senderIn({ name }: Part, worker: string | undefined): string {
  return worker === undefined ? name : `${worker} of ${name}`;
}

function plansAlike(a: Plan, b: Plan): boolean {
  return a.planned.length === b.planned.length;
}

function missingShards(parts: readonly Part[]): string[] {
  const { count } = (parts[0] as Part).shard;
  const present = new Set(parts.map(({ shard }) => shard.index));
  const missing = Array.from({ length: count }, (_, index) => index + 1).filter((index) => !present.has(index));
  if (missing.length === 0) return [];
  const names = missing.slice(0, MOST_NAMED).map((index) => shardName({ index, count }));
  const more = missing.length > MOST_NAMED ? ` and ${missing.length - MOST_NAMED} more` : '';
  return [`${names.join(', ')}${more} ${missing.length === 1 ? 'is' : 'are'} missing`];
}
