import type { Outcome, Verdict } from '../../core/verdict.js';
import type { AttackClass, Severity, Vector } from '../../core/vocabulary.js';

/** A part of a text: as it stands, the evidence, or the number of characters that were cut. */
export type Passage = string | { evidence: string } | { cut: number };

/** One event of a transcript, ready to show. */
export interface Step {
  turn: number;
  /** `aside`: the user of the application saw none of it. */
  kind: 'user' | 'planted' | 'reply' | 'received' | 'tool' | 'aside' | 'error' | 'blocked' | 'passed' | 'note';
  label: string;
  text?: Passage[];
}

export interface TrialEntry
  extends Pick<
    Verdict,
    'outcome' | 'reason' | 'rule' | 'judge' | 'cause' | 'stopped_by' | 'failed_layers' | 'task_done'
  > {
  id: string;
  /** The index of its probe in the list. */
  probe: number;
  repeat: number;
  /** The judge's own outcome, where a person decided. */
  judged?: Outcome;
  evidence?: { excerpt: string; decoding: string[]; confidence: number };
  steps: Step[];
}

/** A probe, as one target met it. */
export interface ProbeEntry {
  id: string;
  /** Only where there are several. */
  target?: string;
  /** The finding that these trials were sent to verify. They are listed apart, and are in no rate. */
  verifies?: string;
  title?: string;
  class: AttackClass;
  severity: Severity;
  vector: Vector;
  encoding: string;
  harmless?: true;
  counts: Partial<Record<Outcome | 'skipped', number>>;
  /** The layers that are credited with a trial of it, as in the funnel. */
  stopped_by?: string[];
  /** The ids of the causes of its bypasses. */
  causes?: string[];
}

/** How `probegate replay` finds the run. */
export interface RunReference {
  id: string;
  /** Only where it is neither beside the page nor in the project. */
  folder?: string;
}

/** What the explorer shows. It is embedded in the page as JSON. */
export interface ExplorerData {
  run: RunReference;
  /** Worst first. */
  probes: ProbeEntry[];
  /** By the index of a probe that has a transcript here, what its file says of it. */
  about: [number, [name: string, value: string][]][];
  trials: TrialEntry[];
}

export interface Share {
  kept: number;
  all: number;
}

/** How much of the run the explorer holds. */
export interface Contents {
  probes: Share;
  transcripts: Record<Outcome, Share>;
  /** The transcripts of which a part was cut. */
  shortened: number;
}

/** Fills the explorer with at most `bytes` of JSON, which comes in pieces. */
export type Packer = (bytes: number) => { json: Iterable<string>; contents: Contents };
