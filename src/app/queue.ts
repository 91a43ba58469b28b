import type { Config } from '../config/load.js';
import { fingerprint } from '../core/hash.js';
import type { Settled } from '../engine/sender.js';
import type { Subject } from '../engine/subject.js';
import type { TargetRun } from '../engine/target-run.js';
import { createNetwork } from '../network/guard.js';
import { Coordinator, type CoordinatorOptions } from '../queue/coordinator.js';
import { DistributedRun } from '../queue/distribute.js';
import { addressOf, type Connection, connect } from '../queue/redis.js';
import { VERSION } from '../util/package.js';
import { judgingFingerprint } from './judging.js';
import type { RunRequest } from './request.js';

const DEFAULT_WAIT_SECONDS = 30;

/** The workers of a queue, as a run sees them. */
export interface Workers {
  execute(run: TargetRun, subject: Subject, log: Pick<CoordinatorOptions, 'tell' | 'warn'>): Promise<void>;
  /** What they learnt after the trials of the last `execute` were judged. */
  takeSettled(): Settled[];
  close(): void;
}

export async function openWorkers(queue: NonNullable<RunRequest['queue']>, config: Config): Promise<Workers> {
  const { url, concurrency, wait: waitSeconds = DEFAULT_WAIT_SECONDS } = queue;
  const connection = await openQueue(url, config);
  // The cap is on the calls to all targets together.
  const calls = { most: config.caps.calls, made: 0 };
  let settled: Settled[] = [];
  return {
    async execute(run, subject, log) {
      const terms = termsOf(subject, config);
      const coordinator = new Coordinator(connection, {
        ...log,
        terms,
        caller: subject.caller,
        calls,
        concurrency,
        waitSeconds,
      });
      settled = await new DistributedRun(run, coordinator).execute().finally(() => coordinator.close());
    },
    takeSettled: () => settled.splice(0),
    close: () => connection.redis.disconnect(),
  };
}

/** Call it once the targets are open: a password that is masked by then could change their fingerprints. */
export function openQueue(url: string, config: Config): Promise<Connection> {
  const address = addressOf(url, createNetwork(config.scope?.hosts));
  config.credentials.add(address.password);
  return connect(address, config.directory);
}

/** A worker and a coordinator agree on all that decides a verdict, or do not work together. */
export function termsOf({ name, fingerprint: target }: Subject, config: Config): string {
  return fingerprint([VERSION, name, target, judgingFingerprint(config), config.compromised_model === true]);
}
