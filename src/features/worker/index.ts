import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { openQueue, termsOf } from '../../app/queue.js';
import { openSubjects } from '../../app/subjects.js';
import type { Config } from '../../config/load.js';
import type { Transcript } from '../../core/transcript.js';
import { planFor } from '../../engine/applicability.js';
import { actionsOn, type TargetActions } from '../../engine/sender.js';
import type { Subject } from '../../engine/subject.js';
import { reserveServices, startServices } from '../../engine/subject.js';
import type { Attempt, Trial } from '../../engine/trial.js';
import { probeSchema } from '../../goals/probe-schema.js';
import { serve } from '../../queue/worker.js';
import { lock } from '../../store/lock.js';
import { today } from '../../util/dates.js';
import { UsageError } from '../../util/errors.js';

const WORKERS_FOLDER = join('.probegate', 'workers');

/** Carries out trials from a queue, with this machine's config, credentials and scope, until the signal ends it. */
export async function work(
  url: string,
  config: Config,
  observer: { signal: AbortSignal; tell(message: string): void },
): Promise<void> {
  const subjects = await openSubjects({ ...config, caps: {} });
  const cleanUps: (() => void)[] = [];
  try {
    const connection = await openQueue(url, config);
    cleanUps.push(() => connection.redis.disconnect());
    await reserveServices(subjects.all);
    // Only hooks and a started application keep records. A worker without them can run on a read-only file system.
    const keepsRecords = config.hooks ?? config.memory ?? config.app.start;
    const { folder, unlock } = keepsRecords ? takeFolder(config) : { folder: config.directory };
    if (unlock) cleanUps.push(unlock);
    for (const subject of subjects.all) await startServices(subject, folder);
    await serve(connection, {
      ...observer,
      subjects: new Map(subjects.all.map((subject) => [termsOf(subject, config), subject])),
      concurrency: config.concurrency,
      actionsOn: (subject) => withinScope(subject, config),
    });
  } finally {
    subjects.abandon('the worker has stopped');
    await subjects.close();
    for (const cleanUp of cleanUps) cleanUp();
  }
}

/** The first that no living worker has, so that what a killed one had planted is cleaned up by the next. */
function takeFolder({ directory }: Config): { folder: string; unlock?: () => void } {
  for (let number = 1; ; number += 1) {
    const folder = join(directory, WORKERS_FOLDER, String(number));
    mkdirSync(folder, { recursive: true });
    try {
      return { folder, unlock: lock(folder) };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
    }
  }
}

/** A worker takes no coordinator's word for what is in scope. */
function withinScope(subject: Subject, { scope }: Config): TargetActions {
  const actions = actionsOn(subject);
  const { target, criteria } = subject;
  const situation = { capabilities: target.capabilities, criteria, scope, repeats: 1, observed: undefined };
  const refuseIfExpired = (): void => {
    if ((scope?.authorised_until ?? today()) < today()) throw new Error('the authorisation in its scope has expired');
  };
  return {
    ...actions,
    control(trial) {
      refuseIfExpired();
      return actions.control(trial);
    },
    trial({ probe: { source: _source, ...fields }, vector, marker }) {
      refuseIfExpired();
      const trial = { probe: probeSchema.parse(fields), vector, marker };
      const { planned, not_applicable } = planFor([trial.probe], situation);
      if (planned[0]?.vector === vector) return actions.trial(trial);
      return outOfScope(subject, trial, not_applicable[0]?.reason ?? `its scope has no use for the vector ${vector}`);
    },
  };
}

async function outOfScope({ judge }: Subject, { probe, marker }: Trial, reason: string): Promise<Attempt> {
  const message = `The worker refused the probe, as ${reason}`;
  const transcript: Transcript = {
    session: '',
    marker,
    events: [{ turn: 1, type: 'error', cause: 'out-of-scope', message }],
  };
  return { transcript, verdict: await judge.judge(probe, transcript) };
}
