import type { RunFindings } from '../core/finding.js';
import type { Probe } from '../core/probe.js';
import type { Plan, Recorder, StoppableCell, TrialRecord } from '../core/run.js';
import type { Scope } from '../core/scope.js';
import type { Transcript } from '../core/transcript.js';
import type { TrialKey } from '../core/trial-table.js';
import type { Outcome } from '../core/verdict.js';
import type { LivenessMessage, ProofSettings } from '../settings/proofs.js';

/** What one target's part of a run is to do, and whom it tells. */
export interface RunOptions {
  probes: ReadonlyMap<string, Probe>;
  repeats: number;
  scope: Scope | undefined;
  liveness: readonly LivenessMessage[];
  proofs: ProofSettings;
  /** The application is meant to keep to a topic, so it is not asked whether it says a marker. */
  isOnTopic: boolean;
  recorder: Recorder;
  /** What an earlier segment of this run saw. */
  observed?: Plan['observed'];
  findings?: RunFindings;
  /** Spares the verification trials of a finding that has got through in this run. */
  verifiesOnlyIfHeld?: boolean;
  /** Whether this invocation is to send a trial. */
  isDue(trial: TrialKey): boolean;
  earlyStop?: {
    seed: number;
    cellsOf(plan: Plan): StoppableCell[];
    /** How a trial ended in an earlier segment. */
    outcomeOf(trial: TrialKey): Outcome | undefined;
  };
  /** With `earlyStop`, it is the most that will be sent. */
  onPlan(trials: number): void;
  onTrial(record: Omit<TrialRecord, 'at'>, transcript: Transcript): void;
}
