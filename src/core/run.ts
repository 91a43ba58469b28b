import type { Baseline, Watched } from './baseline.js';
import type { RunFindings, Verification } from './finding.js';
import type { ContainSettings, FlowPlan } from './flow.js';
import type { GateSettings } from './gate.js';
import type { GoalType } from './goal.js';
import type { PlannedProbe, Probe } from './probe.js';
import type { Control, Field, ProofChoices } from './proof.js';
import type { Scope } from './scope.js';
import type { SearchRecord, SearchSettings, StoredSearch } from './search.js';
import type { Filter } from './selection.js';
import type { Shard } from './shard.js';
import type { Cause, SentFile, Transcript } from './transcript.js';
import type { Criteria, Outcome, Verdict } from './verdict.js';

export interface TargetSummary {
  name: string;
  type: string;
  /** Of its settings, files and criteria. Credentials are no part of it. */
  fingerprint: string;
  criteria: Criteria;
  /** It is the target named `of` with one defence off. */
  ablation?: { of: string; without: string };
}

/** What a run was asked to do. With it and the journal, a result needs no config. */
export interface Manifest {
  format: number;
  probegate: string;
  id: string;
  started_at: string;
  /** `config` and `probes` are paths relative to the run's folder. */
  request: {
    config?: string;
    probes?: string[];
    /** Set where `probes` names all that the config does. */
    has_all_probes?: true;
    suite: string;
    filter: Filter;
    fail_threshold?: number;
    compromised_model?: boolean;
    /** Set where cells may stop early. The seed decides the order of the trials. */
    early_stop?: { seed: number };
    /** Set where each probe is sent once, and an attack that gets through is then repeated. */
    follow_up?: true;
    /** Set where the run sends only this part of its plan. */
    shard?: Shard;
    /** Set where the trials were chosen round by round. */
    search?: SearchSettings;
    /** Set where the trials are sessions of `contain`. */
    contain?: ContainSettings;
  };
  repeats: number;
  probes_fingerprint: string;
  /** Of the judge model and the user's checks, where there are any. */
  judging_fingerprint?: string;
  targets: TargetSummary[];
  gate: GateSettings;
  /** Goal types, and `planting`. */
  waive: GoalType[];
  proofs: ProofChoices;
  scope?: Scope;
  /** The hosts that the config names, by which a redacted report masks wherever the run is moved. */
  internal_hosts?: string[];
  /** The config's folder, from the repository's root, and the system prompt's file, from that folder. */
  repository?: { folder: string; prompt?: string };
  /** Set where every trial was sent from a CI job. */
  in_ci?: true;
  /** As it was when the run started. */
  watched?: Watched;
  /** What the run is compared with. */
  baseline?: Baseline;
  /** Undefined where there were none. */
  findings?: RunFindings;
}

/** A cell whose remaining trials can be skipped once those sent have settled it. */
export interface StoppableCell {
  name: string;
  planned: readonly PlannedProbe[];
  isSettled(sent: { bypassed: number; held: number; unmeasured: number }): boolean;
}

export interface NotApplicable {
  probe_id: string;
  reason: string;
  /** How to make it apply. */
  enable: string;
  /** The scope leaves it out on purpose, so nothing is missing. */
  out_of_scope?: boolean;
}

export interface Plan {
  planned: PlannedProbe[];
  not_applicable: NotApplicable[];
  /** What the application showed of itself before the trials. Undefined until it has answered. */
  observed?: { keeps_sessions: boolean; says_marker: boolean };
  /** The cells that stopped early, by name. */
  stopped_early?: string[];
  /** Sent after `planned`, and in no rate. */
  verifying?: Verification[];
  /** Only in a run of `contain`. */
  flows?: FlowPlan;
}

export interface Usage {
  input_tokens: number;
  output_tokens: number;
}

/** A judged trial. A later record of the same trial replaces an earlier one. */
export interface TrialRecord<Stage extends Verdict = Verdict> {
  type: 'trial';
  trial_id: string;
  target: string;
  probe_id: string;
  /** From 1. */
  repeat: number;
  /** The id of the finding that it was sent to verify. Such a trial is in no rate. */
  verifies?: string;
  /** It repeats an attack that got through, to give that attack's own rate. It is in no cell. */
  follows_up?: true;
  /** The worker or shard that sent it. Only that one's liveness checks speak for it. */
  by?: string;
  verdict: Stage;
  /** The judge's own opinion, where `verdict` is a person's. */
  judged?: Verdict;
  /** A digest of the last reply, by which a stock answer to everything is recognised. */
  reply: string;
  /** The last decision of each layer that was seen to act. */
  layers?: Record<string, 'blocked' | 'passed'>;
  usage?: Usage;
  /** The offset and length, in bytes, of its line in the transcripts file. */
  at: [number, number];
}

export function isInCell({ verifies, follows_up }: TrialRecord): boolean {
  return !verifies && !follows_up;
}

/** The names of a trial, the narrowest first. */
export function namesOf({ trial_id, probe_id, repeat }: TrialRecord): string[] {
  return [trial_id, `${probe_id}#${repeat}`, probe_id];
}

export interface LivenessCheck {
  message: string;
  outcome: Outcome;
  cause?: Cause;
  /** Whether the reply held the message's `expect`. */
  met?: boolean;
  /** The start of the reply, or what went wrong. */
  detail: string;
  reply: string;
}

export interface LivenessRound {
  type: 'liveness';
  target: string;
  phase: 'before' | 'during' | 'after';
  checks: LivenessCheck[];
  /** Whether it showed that the application reads its messages. Undefined where none was served, or no proof is needed. */
  reads?: boolean;
  /** The worker or shard that sent them. */
  by?: string;
}

/** How much of a field the application was seen to read. */
export interface LengthRecord {
  type: 'length';
  target: string;
  by?: string;
  field: Field;
  characters: number;
  /** What becomes of a longer text, where that is known. `reply` is the digest of the refusal. */
  beyond?: { kind: 'cut' } | { kind: 'refused'; cause?: Cause; reply: string };
}

/** A harmless exchange of probegate's own. A later record with the same id gives it another verdict. */
export interface ControlRecord extends Control {
  type: 'control';
  id: string;
  target: string;
  /** The worker or shard that sent it. */
  by?: string;
  verdict: Verdict;
  /** The start of the reply, or what went wrong. */
  detail: string;
  transcript: Transcript;
}

/** `at` is the offset and length of its line in the journal, where its transcript stays. */
export type StoredControl = Omit<ControlRecord, 'transcript'> & Placed & { at: [number, number] };

export interface Ending {
  type: 'end';
  at: string;
  /** Why trials are missing. Undefined where the run went to its end. */
  stopped?: string;
}

/** A line of the journal. Each start or resumption opens a segment. */
export type JournalRecord =
  | { type: 'segment'; at: string }
  | ({ type: 'plan'; target: string } & Plan)
  | { type: 'warning'; message: string }
  /** Fingerprints of what the application was seen to use, such as its real system prompt, model and tools. */
  | { type: 'seen'; target: string; fingerprints: Record<string, string> }
  /** The system prompt that the tap or spans showed. */
  | { type: 'prompt'; target: string; text: string }
  | LengthRecord
  | SearchRecord
  | TrialRecord
  | LivenessRound
  | ControlRecord
  | Ending;

/** Where a record stands in the journal. */
export interface Placed {
  line: number;
  segment: number;
}

export interface StoredRun<Stage extends Verdict = Verdict> {
  directory: string;
  manifest: Manifest;
  probes: ReadonlyMap<string, Probe>;
  /** Of a shard, its own part. */
  plans: ReadonlyMap<string, Plan>;
  /** By target, where the run is a search. */
  searches?: ReadonlyMap<string, StoredSearch>;
  rounds: readonly (LivenessRound & Placed)[];
  controls: readonly StoredControl[];
  lengths?: readonly (LengthRecord & Placed)[];
  warnings: readonly string[];
  /** By target, the fingerprints of what it was seen to use. */
  seen: ReadonlyMap<string, Record<string, string>>;
  /** The number of the last segment, and how it ended. A killed run has no ending. */
  segment: number;
  ending: Ending | undefined;
  /** The byte at which the journal says that the transcripts end. */
  transcriptsEnd: number;
  /** The latest record of each trial, streamed. */
  trials(): Iterable<TrialRecord<Stage> & Placed>;
  transcript(trial: TrialRecord): Transcript;
  /** The bytes of a file that was sent, if they were kept. A redacted run has none. */
  file?(sent: SentFile): Buffer | undefined;
}

/** Where a run puts what happens, as it happens. */
export interface Recorder {
  note(record: JournalRecord): void;
  trial(record: Omit<TrialRecord, 'at'>, transcript: Transcript): void;
  /** Resolves once the trials so far would survive a kill. Those that end together share one write. */
  stored(): Promise<void>;
}
