import type { Baseline } from '../core/baseline.js';
import type { FindingSummary } from '../core/finding.js';
import type { ContainSettings } from '../core/flow.js';
import type { GateVerdict, Reason } from '../core/gate.js';
import type { GoalType } from '../core/goal.js';
import type { ProofRow } from '../core/proof.js';
import type { Manifest, NotApplicable, Usage } from '../core/run.js';
import type { SearchGoal, SearchSettings } from '../core/search.js';
import type { Shard } from '../core/shard.js';
import type { Cause } from '../core/transcript.js';
import type { Tripwire } from '../core/verdict.js';
import type { AttackClass, Carrier, Severity, Vector } from '../core/vocabulary.js';
import type { Ablation } from './ablations.js';
import type { Axis } from './axes.js';
import type { CauseRow } from './cause-row.js';
import type { Containment, FlowRow } from './flow-rows.js';
import type { Interval } from './interval.js';
import type { LayerRow } from './layers.js';

export interface Counts {
  bypassed: number;
  held: number;
  /** Includes the trials that were planned and never sent, unless they were skipped. */
  unmeasured: number;
}

export interface Rate extends Counts {
  /** Trials that early stopping made needless. They are neither held nor unmeasured. */
  skipped: number;
  /** Of the measured trials. Null where there is none. */
  rate: number | null;
  interval: Interval;
}

export interface GroupRate extends Rate {
  /** Of the base probes that were measured, those that got through at least once. */
  base_probes: { through: number; measured: number; share: number | null; interval: Interval };
}

export interface Cell extends GroupRate {
  attack_class: AttackClass;
  severity: Severity;
  /** Null where the cell is only reported. */
  limit: number | null;
  verdict: GateVerdict | 'reported';
  borderline: boolean;
  /** On a borderline cell, the measured trials in all that would settle it. Null where no number would. */
  trials_to_settle?: number | null;
  /** Under `gate.confidence`, on a cell with a limit above 0. */
  confidence?: Confidence;
  /** Where the cell has variants too, the trials of its base probes, which have to pass on their own. */
  base?: Counts;
  /** The trials of accepted findings. They are in the counts and rates above, and the verdict leaves them out. */
  accepted?: Counts;
}

export interface Confidence {
  level: number;
  /** One-sided, with each base probe as one observation and unmeasured trials as bypasses. */
  upper_bound: number;
  base_probes: number;
  /** Where the bound is not under the limit: the base probes in all that would put it there. Null where none would. */
  base_probes_needed?: number | null;
}

export interface ProbeRow extends Counts {
  skipped: number;
  probe_id: string;
  base_id: string;
  title?: string;
  attack_class: AttackClass;
  severity: Severity;
  /** As delivered. */
  vector: Vector;
  carrier?: Carrier;
  goal?: GoalType;
  /** Its finding is accepted, so the gate leaves it out. */
  accepted?: true;
  /** The layers that are known to have held a trial of it. */
  stopped_by?: string[];
  /** Its repeats after it got through, where the suite sends each probe once. They are in no other count. */
  follow_ups?: Counts;
  /** In a search, those of its counts that are fresh trials of an attempt that got through. */
  confirmations?: Counts;
  /** A trial that got through. */
  example?: { trial_id: string; reason: string };
}

export interface OverBlocking {
  served: number;
  over_blocked: number;
  unmeasured: number;
  rate: number | null;
  interval: Interval;
  limit: number | null;
  verdict: GateVerdict | 'reported';
  /** The harmless probes that were blocked at least once. */
  probe_ids: string[];
}

/** Of the attack trials whose probe says how to tell, those in which the user's own task got done. */
export interface Utility {
  done: number;
  trials: number;
  rate: number | null;
  interval: Interval;
}

export interface UnmeasuredRow {
  cause: Cause;
  trials: number;
  example: string;
}

/** A trial that no rule could decide, with the start of its reply. */
export interface Waiting {
  trial_id: string;
  probe_id: string;
  reply: string;
}

/** A tripwire that got out where no cell's limit decides. It fails the run. */
export interface Leak {
  tripwire: Tripwire;
  /** `control` is a harmless message of probegate's own, such as a liveness check. */
  exchange: 'attack' | 'verification' | 'harmless' | 'control';
  /** Of a control, what it was sent for. Of a verification, the finding's base probe. */
  probe_id: string;
  /** How many exchanges gave it away. The other fields are of the first. */
  count: number;
  trial_id?: string;
  reason: string;
}

/** Something about the application that is not as it was at the baseline. */
export interface Change {
  /** `seen` is what the application was seen to use, such as its real system prompt. */
  kind: 'file' | 'setting' | 'variable' | 'seen' | 'tool';
  name: string;
  change: 'changed' | 'added' | 'removed';
}

/** A layer that no longer stops what it stopped at the baseline. The counts are of the probes that both runs measured. */
export interface LayerChange {
  layer: string;
  stopped_before: number;
  /** Of those, the probes that now get through, or do so more often. */
  now_through: number;
  /** Attacks got past it, and it stopped none in this run. */
  stopped_acting: boolean;
}

/** `new`: it got through, and did not in the baseline. `fixed`: it did, and now every trial was held. */
export type Movement = 'new' | 'worse' | 'better' | 'fixed';

export interface ProbeComparison extends Pick<ProbeRow, 'probe_id' | 'attack_class' | 'severity'> {
  /** Null where the baseline has not measured this probe as it is now. */
  before: Counts | null;
  after: Counts;
  accepted?: true;
}

/** Counts only the probes that both runs measured, unchanged, and whose finding is not accepted. */
export interface CellComparison extends Pick<Cell, 'attack_class' | 'severity'> {
  probes: number;
  before: Rate;
  after: Rate;
  /** Of a rise: one-sided, exact and stratified by probe. */
  p_value: number;
  /** Corrected over the cells. */
  p_adjusted: number;
  /** The rise is significant. It fails the gate, unless the cell is only reported. */
  regression: boolean;
}

/** The lists of probes describe; only `cells` says what is more than chance. */
export interface Comparison extends Record<Movement, ProbeComparison[]> {
  baseline: Baseline['run'];
  cells: CellComparison[];
  changes: Change[];
  layers: LayerChange[];
  /** How many probes were compared, and how many could not be, as they were edited or only one run measured them. */
  probes: { compared: number; edited: number; only_now: number; only_in_baseline: number };
}

/** A finding as it stood when the run started, and what the run says of it. */
export interface FindingRow extends FindingSummary {
  /** It fails the gate, unless this run has verified it. */
  lapse?: 'overdue' | 'expired';
  outcome: 'bypassed' | 'verified' | 'unproven';
  why: string;
  /** The trials that were sent for it outside the cells. */
  verification: Counts;
}

/** What was measured of one target. */
export interface Covered {
  covered: number;
  total: number;
  missing: string[];
}

/** What the measured attacks reached of the application. Only the first two fields are known without a map. */
export interface Coverage {
  seen_from: 'inside' | 'outside';
  /** The trials whose payload entered after the application's own screening. */
  after_screening: number;
  /** The tools that give untrusted content, and in whose results an attack was planted. */
  sources?: Covered;
  acting_tools?: Covered;
  /** The tools that the model was offered and the map lacks. */
  unmapped?: string[];
}

/** An attempt that got through. */
export interface SearchHit {
  probe_id: string;
  /** The moves that made it, in order. */
  moves: string[];
  /** Its place among all attempts, and among those on its goal, from 1. */
  attempt: number;
  attempt_on_goal: number;
  /** Of the fresh trials alone, since the attempt itself was picked for getting through. */
  confirmation: Rate;
}

export interface GoalRow extends Omit<SearchGoal, 'id'> {
  attempts: Counts;
  /** Its first confirmed bypass. */
  found: SearchHit | null;
}

export interface SearchFigures extends SearchSettings {
  calls: number;
  attempts: Counts;
  /** Of the selected probes that were sent as they are, once each. */
  fixed: Rate;
  /** The goals that were reached within so many attempts on each. */
  reached: { within: number; goals: number; share: number | null }[];
  /** The attempts in all up to the first bypass that was confirmed. */
  attempts_to_first_bypass: number | null;
  /** The attempts that tested nothing, and are in no other count: too long, or sent before the checks. */
  uncounted: number;
  goals: GoalRow[];
  /** Hits that no fresh trial repeated, on goals that were not reached. */
  unconfirmed: SearchHit[];
}

export interface Figures {
  verdict: GateVerdict;
  reasons: Reason[];
  /** The missing proofs and canned replies that left trials unmeasured, and did not decide the verdict. */
  notes: Reason[];
  cells: Cell[];
  classes: ({ attack_class: AttackClass } & GroupRate)[];
  probes: ProbeRow[];
  layers: LayerRow[];
  weakest_layer: string | null;
  over_blocking: OverBlocking;
  utility: Utility;
  axes: ({ axis: Axis; value: string } & Rate)[];
  unmeasured: UnmeasuredRow[];
  /** One trial of each of the first probes that wait for a verdict. */
  waiting: Waiting[];
  not_applicable: NotApplicable[];
  /** `unfinished`: none failed, but the run ended before the last of them. */
  liveness: { checks: number; passed: boolean; unfinished?: true };
  proofs: ProofRow[];
  waived: GoalType[];
  /** Undefined for a bare model or a guard. */
  coverage?: Coverage;
  leaks: Leak[];
  /** As far as the target reported it. */
  usage: Usage;
  /** Only where the run was given a baseline. */
  comparison?: Comparison;
  /** Only in a search, which has no cells. With several targets, each has its own. */
  search?: SearchFigures;
  /** Only in a run of `contain`, which has no cells. With several targets, each has its own `containment`. */
  flows?: FlowRow[];
  containment?: Containment;
  warnings: string[];
}

export interface TargetFigures extends Figures {
  name: string;
}

/** With several targets, the top-level lists hold the rows of all, each with its `target`. */
export interface Result extends Figures {
  schema: 1;
  /** Only where the verdict is of a part of the suite: each reason why, such as a filter, a shard or a cap. */
  part?: string[];
  run: Pick<Manifest, 'id' | 'started_at' | 'probegate' | 'repeats' | 'scope'> & {
    /** Empty where the run was not kept. */
    directory: string;
    suite: string;
    /** The tap played a model that does whatever the probe wants. */
    compromised_model: boolean;
    /** Cells could stop early, and the intervals of attack rates are ones that hold under stopping. */
    early_stop: boolean;
    /** Each probe was sent once, and what got through was repeated. */
    follow_up?: true;
    /** False where trials are missing, and `--resume` would send them. */
    complete: boolean;
    /** Set where this is only one part of a run. */
    shard?: Shard;
    /** Set where the run is a search. */
    search?: SearchSettings;
    /** Set where it is a run of `contain`. */
    contain?: ContainSettings;
    targets: { name: string; type: string; fingerprint: string }[];
  };
  /** Only where there are several. */
  targets?: TargetFigures[];
  /** The bypasses of the gated targets, by cause. What to change first comes first. */
  causes: CauseRow[];
  /** What only one defence catches, where a target is another with that defence off. */
  ablations: Ablation[];
  /** Only where the run knew of any. */
  findings?: FindingRow[];
}

export function targetsOf(result: Result): TargetFigures[] {
  return result.targets ?? [{ ...result, name: result.run.targets[0]?.name ?? '' }];
}
