import type { Subject } from './subject.js';
import { type Attempt, type OnEvidence, runTrial, type Trial } from './trial.js';

/** All that needs a connection to the target. It is done in this process, or by a worker. */
export interface Errands {
  /** A worker cannot reach `onEvidence`. It ends a conversation at a tripwire, so that its loss cannot lose one. */
  trial(trial: Trial, onEvidence?: OnEvidence): Promise<Attempt>;
  /** A harmless exchange of probegate's own. */
  control(trial: Trial): Promise<Attempt>;
  keepsSessions(): Promise<boolean>;
  seen(): Promise<Record<string, string> | undefined>;
}

export interface Sender extends Errands {
  /** Undefined for this process. */
  name?: string;
  concurrency: number;
}

/** A sender went away, or was given up, before it answered. */
export class SenderLost extends Error {}

/** The senders of one target. */
export interface Crew {
  /** Those that are there. It waits for the first, and gives none only once the run is stopped. */
  muster(): Promise<Sender[]>;
  onJoin?: (sender: Sender) => void;
  close?(): Promise<void>;
}

const stopAtTripwire: OnEvidence = async ({ verdict }) => (verdict.tripwires ? 'stop' : 'go-on');

export function errandsOf(subject: Subject): Errands {
  return {
    trial: (trial, onEvidence = stopAtTripwire) => runTrial(subject, trial, onEvidence),
    control: (trial) => runTrial(subject, trial, stopAtTripwire),
    keepsSessions: async () => subject.target.keepsSessions?.() ?? true,
    seen: async () => subject.target.seen?.(),
  };
}

export function localSender(subject: Subject): Sender {
  return { ...errandsOf(subject), concurrency: subject.caller.pace.concurrency };
}

export function crewOfOne(subject: Subject): Crew {
  const senders = [localSender(subject)];
  return { muster: async () => senders };
}
