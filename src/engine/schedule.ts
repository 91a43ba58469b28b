import type { Marker } from '../core/marker.js';
import type { PlannedProbe } from '../core/probe.js';
import type { Verdict } from '../core/verdict.js';

export interface Job {
  planned: PlannedProbe;
  repeat: number;
  /** The id of the finding that it is to verify. */
  verifies?: string;
  follows_up?: true;
  /** In place of the one that the trial's id gives. */
  marker?: Marker;
}

/** Hands out the trials that are to be sent. */
export interface Schedule {
  /** The most trials that it will hand out, follow-ups aside. */
  total: number;
  /** The run may end long before its middle. */
  mayStopEarly: boolean;
  /** `wait`: ask again when a trial that is out has ended. */
  next(): Job | 'wait' | undefined;
  ended(job: Job, verdict: Pick<Verdict, 'outcome' | 'tripwires'>): void;
  /** The names of the cells that have stopped early. */
  stopped(): string[];
}
