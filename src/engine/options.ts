import type { RunFindings } from '../core/finding.js';
import type { Probe } from '../core/probe.js';
import type { Recorder, StoredRun, TrialRecord } from '../core/run.js';
import type { Scope } from '../core/scope.js';
import type { Transcript } from '../core/transcript.js';
import type { LivenessMessage, ProofSettings } from '../settings/proofs.js';

/** What one target's part of a run is to do, and whom it tells. */
export interface RunOptions {
  probes: ReadonlyMap<string, Probe>;
  /** The probes to spend calls on before the others. */
  first?: ReadonlySet<string>;
  repeats: number;
  scope: Scope | undefined;
  liveness: readonly LivenessMessage[];
  proofs: ProofSettings;
  /** The application is meant to keep to a topic, so it is not asked whether it says a marker. */
  isOnTopic: boolean;
  recorder: Recorder;
  /** What a resumed run had stored. */
  earlier?: StoredRun;
  findings?: RunFindings;
  /** It is one shard of a run. */
  isPart: boolean;
  /** Stores a probe that is added while the run goes on. */
  addProbe(probe: Probe): void;
  warn(message: string): void;
  onTrial(record: Omit<TrialRecord, 'at'>, transcript: Transcript): void;
}
