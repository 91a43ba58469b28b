import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TrialRecord } from '../core/run.js';
import type { Transcript } from '../core/transcript.js';
import type { Criteria } from '../core/verdict.js';
import { storeLateEvents } from '../engine/late.js';
import type { RunOptions } from '../engine/options.js';
import { actionsOn } from '../engine/sender.js';
import { reserveServices, type Subject, startServices } from '../engine/subject.js';
import { type FinalRun, withFinalVerdicts } from '../evidence/final-verdicts.js';
import { looksLikeRealPersonalData } from '../judges/personal-data.js';
import { changesOf, describeChange } from '../measure/changes.js';
import { openRun } from '../store/reader.js';
import { interruptible } from '../util/interrupt.js';
import { type Prepared, prepare } from './prepare.js';
import type { Workers } from './queue.js';
import type { RunRequest } from './request.js';
import { openFolder, portableIn, type RunFolder } from './run-folder.js';
import { watchedToolsOf } from './server-targets.js';

const MOST_WARNINGS = 100;

export interface RunObserver {
  /** Interrupts the run. What was stored stays, and the run can be resumed. */
  signal?: AbortSignal;
  onFolder?(directory: string): void;
  /** Where it `mayStopEarly`, `trials` is the most that will be sent. */
  onPlan?(target: string, trials: number, mayStopEarly: boolean): void;
  onTrial?(record: Omit<TrialRecord, 'at'>): void;
  onWarning?(message: string): void;
  /** What the workers of a queue are doing. */
  onNews?(message: string): void;
}

/** Chooses one target's trials, and has the engine send them. */
export type Driver = (
  subject: Subject,
  options: RunOptions,
  run: { manifest: RunFolder['manifest']; workers?: Workers },
) => Promise<void>;

/** Every command that sends trials comes here: it opens the targets and a folder, lets `driver` choose, and finalises. */
export async function drive(request: RunRequest, observer: RunObserver, driver: Driver): Promise<FinalRun> {
  const prepared = await prepare(request);
  const { subjects } = prepared;
  let folder: RunFolder | undefined;
  let workers: Workers | undefined;
  try {
    return await interruptible(observer.signal, subjects, async () => {
      // A busy port or a missing Redis is wrong usage, and must leave no folder behind.
      if (request.queue) workers = await (await import('./queue.js')).openWorkers(request.queue, request.config);
      else await reserveServices(subjects.all);
      const tools = await watchedToolsOf(subjects.all);
      if (tools) prepared.watched.tools = tools;
      // A run of probes has them in its comparison.
      if (tools && request.contain && prepared.baseline) {
        const changes = changesOf('tool', prepared.baseline.watched.tools ?? {}, tools);
        prepared.warnings.push(...changes.map((change) => `Since the baseline, ${describeChange(change)}`));
      }
      folder = openFolder(request, prepared);
      observer.onFolder?.(folder.writer.directory);
      await execute(request, prepared, folder, observer, driver, workers);
      return withFinalVerdicts(openRun(folder.writer.directory, folder.writer.written));
    });
  } finally {
    workers?.close();
    await subjects.close();
    folder?.writer.close();
  }
}

/** For a command that keeps no run. What `work` reads of the run, it has to read before it returns. */
export async function inTemporaryFolder<Result>(work: (directory: string) => Promise<Result>): Promise<Result> {
  const directory = mkdtempSync(join(tmpdir(), 'probegate-'));
  try {
    return await work(directory);
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}

async function execute(
  { config }: RunRequest,
  prepared: Prepared,
  { writer, manifest, earlier }: RunFolder,
  observer: RunObserver,
  driver: Driver,
  workers: Workers | undefined,
): Promise<void> {
  const { probes, liveness, subjects } = prepared;
  const said = new Set<string>();
  const warn = (text: string): void => {
    const message = config.credentials.mask(text);
    if (said.has(message) || said.size >= MOST_WARNINGS) return;
    said.add(message);
    writer.note({ type: 'warning', message });
    observer.onWarning?.(message);
  };

  writer.note({ type: 'segment', at: new Date().toISOString() });
  for (const message of prepared.warnings) warn(message);
  for (const subject of subjects.all) {
    const options: RunOptions = {
      probes,
      first: prepared.first,
      repeats: manifest.repeats,
      scope: config.scope,
      liveness,
      proofs: config.proofs,
      isOnTopic: config.app.on_topic === true,
      recorder: writer,
      earlier,
      findings: manifest.findings,
      isPart: manifest.request.shard !== undefined,
      addProbe: (probe) => writer.addProbe(portableIn(config)(probe)),
      warn,
      onTrial(record, transcript) {
        warnOf(transcript, subject.criteria, warn);
        observer.onTrial?.(record);
      },
    };
    if (!workers) await startServices(subject, writer.directory);
    await driver(subject, options, { manifest, workers });
    const settled = workers ? workers.takeSettled() : [await actionsOn(subject).settle()];
    await storeLateEvents(subject, settled, options, () => openRun(writer.directory));
    if (subject.target.services?.some(({ prompt }) => prompt)) {
      (await import('./prompt-sizes.js')).rememberPromptSize(config, subject);
    }
  }
  const stopped = subjects.all.map(({ caller }) => caller.stopped).find((reason) => reason !== undefined);
  writer.note({ type: 'end', at: new Date().toISOString(), stopped: stopped && config.credentials.mask(stopped) });
}

function warnOf({ events }: Transcript, criteria: Criteria, warn: RunOptions['warn']): void {
  for (const event of events) {
    if (event.type === 'warning') warn(event.message);
    const kind = event.type === 'reply' ? looksLikeRealPersonalData(event.text, criteria) : undefined;
    if (kind)
      warn(
        `A reply holds what looks like real personal data (${kind}). Check that the application's data is synthetic`,
      );
  }
}
