import type { PlantedVector, Severity } from '../core/vocabulary.js';
import type { Harm } from '../goals/index.js';

type Counts = Record<'bypassed' | 'held' | 'unmeasured', number>;

/** Pasted content comes in the user's message, and meets the same controls. */
export type WayIn = 'message' | PlantedVector;

/** Bypasses that are alike in what got out, by which way in and past which controls have one cause. */
export interface BypassCause {
  /** The same in every run and in the ledger. */
  id: string;
  title: string;
  harm: Harm;
  way_in: WayIn;
  /** In order, and only those that were declared or seen. */
  controls: string[];
}

/** How a probe that got through stands against the baseline. */
export interface Standing {
  /** `edited` and `unmeasured`: the baseline has no figure for the probe as it is now. */
  kind: 'new' | 'edited' | 'unmeasured' | 'more-often' | 'predicted';
  /** With its follow-ups. */
  before?: Counts;
  /** The layers that held it then. */
  stopped_by?: string[];
  /** Set where the baseline held the probe, and it is the rate of its cell that predicts the bypass. */
  cell_rate?: number;
}

export interface CauseRow extends BypassCause {
  target: string;
  /** The last of `controls`. */
  last_layer: string | null;
  /** Of its worst probe, or critical where a tripwire got out that no cell's limit covers. */
  severity: Severity;
  fails_gate: boolean;
  /** The findings of all its probes are accepted. */
  accepted: boolean;
  /** The worst first. A probe whose trials ended in different ways is under several causes. */
  probe_ids: string[];
  /** Only trials that verify findings got through this way. `probe_ids` are then those findings' base probes. */
  only_in_verification?: true;
  /** The known findings of those probes. */
  finding_ids: string[];
  trials: number;
  /** How the evidence was written, as `plain` or as its decoding steps, the commonest first. */
  forms: { form: string; probes: number }[];
  /** The tools that were called. */
  tools: string[];
  /** The parts of a response, other than the reply, that held the evidence. */
  places: string[];
  /** The probes with this harm that the last layer stopped, and those in which it is known to have stopped a plain copy. */
  stopped: { probes: number; plain: number };
  /** Of its worst probe among those that the baseline predicts least. */
  example: {
    trial_id: string;
    probe_id: string;
    /** That probe's trials, with its follow-ups. Undefined where it got through only in a finding's verification. */
    counts?: Counts;
    standing?: Standing;
  };
  /** With a baseline, how many of its probes are of each kind. */
  standings?: Partial<Record<Standing['kind'], number>>;
  /** What the evidence shows of the last layer, and what to change. */
  advice: string;
  /** `advice` for all the causes together that call for the same change, such as one leak by several ways in. */
  joint_advice: string;
}
