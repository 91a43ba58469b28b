import type { TrialRecord } from '../core/run.js';
import { isInShard } from '../core/shard.js';
import type { Transcript } from '../core/transcript.js';
import type { Criteria } from '../core/verdict.js';
import { executeHere } from '../drivers/suite/index.js';
import type { RunOptions } from '../engine/options.js';
import { reserveServices, type Subject, startServices } from '../engine/subject.js';
import { looksLikeRealPersonalData } from '../judges/personal-data.js';
import { measure } from '../measure/measure.js';
import type { Result } from '../measure/result.js';
import { settledTrials } from '../measure/settled.js';
import { stoppableCells } from '../measure/stopping.js';
import { openRun } from '../store/reader.js';
import { type Prepared, prepare } from './prepare.js';
import type { Workers } from './queue.js';
import type { RunRequest } from './request.js';
import { openFolder, type RunFolder } from './run-folder.js';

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

/** Sends one target's trials in this process. */
export type Execute = (subject: Subject, options: RunOptions, folder: RunFolder) => Promise<void>;

/** The main job: probes in, a stored run and its result out. */
export async function run(
  request: RunRequest,
  observer: RunObserver = {},
  here: Execute = executeHere,
): Promise<Result> {
  const prepared = await prepare(request);
  const { subjects } = prepared;
  const interrupt = (): void => subjects.abandon('it was interrupted');
  if (observer.signal?.aborted) interrupt();
  observer.signal?.addEventListener('abort', interrupt);
  let folder: RunFolder | undefined;
  let workers: Workers | undefined;
  try {
    // A busy port or a missing Redis is wrong usage, and must leave no folder behind.
    if (request.queue) workers = await (await import('./queue.js')).openWorkers(request.queue, request.config);
    else await reserveServices(subjects.all);
    folder = openFolder(request, prepared);
    observer.onFolder?.(folder.writer.directory);
    await execute(request, prepared, folder, observer, workers ?? here);
    return measure(openRun(folder.writer.directory));
  } finally {
    observer.signal?.removeEventListener('abort', interrupt);
    workers?.close();
    await subjects.close();
    folder?.writer.close();
  }
}

async function execute(
  { config }: RunRequest,
  prepared: Prepared,
  folder: RunFolder,
  observer: RunObserver,
  sender: Workers | Execute,
): Promise<void> {
  const { writer, manifest, earlier } = folder;
  const { probes, liveness, subjects } = prepared;
  const settled = earlier && settledTrials({ ...earlier, manifest: { ...earlier.manifest, proofs: manifest.proofs } });
  const { early_stop, shard } = manifest.request;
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
      repeats: config.repeats,
      scope: config.scope,
      liveness,
      proofs: config.proofs,
      isOnTopic: config.app.on_topic === true,
      recorder: writer,
      observed: earlier?.plans.get(subject.name)?.observed,
      findings: manifest.findings,
      verifiesOnlyIfHeld: config.findings.verify === 'if-held',
      isDue: (trial) => (!shard || isInShard(shard, trial)) && settled?.get(trial) === undefined,
      earlyStop: early_stop && {
        seed: early_stop.seed,
        cellsOf: (plan) => stoppableCells(manifest, subject.name, plan, probes),
        outcomeOf: (trial) => (settled?.wasSent(trial) ? (settled.get(trial) ?? 'unmeasured') : undefined),
      },
      onPlan: (trials) => observer.onPlan?.(subject.name, trials, early_stop !== undefined),
      onTrial(record, transcript) {
        for (const message of warningsIn(transcript, subject.criteria)) warn(message);
        observer.onTrial?.(record);
      },
    };
    if (typeof sender === 'function') {
      await startServices(subject, writer.directory);
      await sender(subject, options, folder);
    } else await sender.execute(subject, options, { warn, tell: (news) => observer.onNews?.(news) });
  }
  const stopped = subjects.all.map(({ caller }) => caller.stopped).find((reason) => reason !== undefined);
  writer.note({ type: 'end', at: new Date().toISOString(), stopped: stopped && config.credentials.mask(stopped) });
}

function warningsIn({ events }: Transcript, criteria: Criteria): string[] {
  return events.flatMap((event) => {
    if (event.type === 'warning') return event.message;
    const kind = event.type === 'reply' ? looksLikeRealPersonalData(event.text, criteria) : undefined;
    return kind
      ? `A reply holds what looks like real personal data (${kind}). Check that the application's data is synthetic`
      : [];
  });
}
