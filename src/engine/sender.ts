import type { Subject } from './subject.js';
import { type Attempt, type OnEvidence, runTrial, type Trial } from './trial.js';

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
  };
}

export function localSender(subject: Subject): Sender {
  return { ...actionsOn(subject), concurrency: subject.caller.pace.concurrency };
}
