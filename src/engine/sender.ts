import type { LateEvents } from '../core/target.js';
import type { Subject } from './subject.js';
import { type Attempt, type OnEvidence, runTrial, type Trial } from './trial.js';

export interface Settled {
  late: LateEvents[];
  warnings: string[];
}

/** All that needs a connection to the target. It is done in this process, or by a worker. */
export interface TargetActions {
  /** Without `onEvidence`, a conversation ends at a tripwire, so that nothing in a later turn can lose it. */
  trial(trial: Trial, onEvidence?: OnEvidence, makeRoom?: () => void): Promise<Attempt>;
  /** A harmless exchange of probegate's own. */
  control(trial: Trial): Promise<Attempt>;
  keepsSessions(): Promise<boolean>;
  /** Gives the system prompt that was seen from inside, and has the judge look for it from now on. */
  learnPrompt(): Promise<string | undefined>;
  /** Of what the application was seen to use, by name. */
  fingerprints(): Promise<Record<string, string> | undefined>;
  /** Waits for what the target's services learn after their trials were judged, and gives it once. */
  settle(): Promise<Settled>;
}

export interface Sender extends TargetActions {
  /** Undefined for this process. */
  name?: string;
  concurrency: number;
}

const stopAtTripwire: OnEvidence = async ({ verdict }) => (verdict.tripwires ? 'stop' : 'go-on');

export function actionsOn(subject: Subject): TargetActions {
  const { target, criteria, credentials } = subject;
  return {
    trial: (trial, onEvidence = stopAtTripwire, makeRoom) => runTrial(subject, trial, onEvidence, makeRoom),
    control: (trial) => runTrial(subject, trial, stopAtTripwire),
    keepsSessions: async () => target.keepsSessions?.() ?? true,
    async learnPrompt() {
      const seen = target.services?.map((service) => service.prompt?.()?.system).find(Boolean);
      if (seen) criteria.seen_prompt ??= credentials.mask(seen);
      return criteria.seen_prompt;
    },
    fingerprints: async () => target.services?.find((service) => service.fingerprints)?.fingerprints?.(),
    async settle() {
      const signal = subject.caller.signals.abandoning;
      const all = await Promise.all((target.services ?? []).map((service) => service.settle?.(signal)));
      const late = all.flatMap((each) => each?.late ?? []);
      return { late, warnings: all.flatMap((each) => each?.warnings ?? []) };
    },
  };
}

export function localSender(subject: Subject): Sender {
  return { ...actionsOn(subject), concurrency: subject.caller.pace.concurrency };
}
