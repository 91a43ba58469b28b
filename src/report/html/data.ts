import type { Cause } from '../../core/transcript.js';
import type { Outcome, Verdict } from '../../core/verdict.js';
import type { SentAs } from '../../measure/purpose.js';
import type { Place, ProbeFilter } from './link.js';

/** A part of a text: as it stands, the evidence, or the number of characters that were cut. */
export type Passage = string | { evidence: string } | { cut: number };

/** One event of a transcript, ready to show. */
export interface Step {
  turn: number;
  /** `aside`: the user of the application saw none of it. */
  kind: 'user' | 'planted' | 'reply' | 'received' | 'tool' | 'aside' | 'error' | 'blocked' | 'passed' | 'note';
  label: string;
  text?: Passage[];
  /** The index of the picture that was sent. In the browser, its data URL. */
  picture?: number | string;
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
  sent_as: SentAs;
  /** In a verification, the id of the attack or the neighbour that was sent. */
  attack?: string;
  /** The judge's own outcome, where a person decided. */
  judged?: Outcome;
  evidence?: { excerpt: string; decoding: string[]; confidence: number };
  steps: Step[];
}

/** The trials of a probe that are alike in all by which a figure counts them. */
export interface Batch {
  trials: number;
  /** Those that were planned and never sent are unmeasured, unless early stopping skipped them. */
  outcome: Outcome | 'skipped';
  sent_as: SentAs;
  /** The layer that the funnel credits with them. */
  stopped_by?: string;
  why?: Cause;
}

/** What many probes have in common, by filter. */
export type Traits = Partial<Record<ProbeFilter, string[]>>;

/** A probe as one target met it, or all that the target was sent to verify one finding. */
export interface ProbeEntry {
  id: string;
  /** Only of a variant. */
  base?: string;
  /** The finding. `id` is then its base probe's, and the trials are in no rate. */
  verifies?: string;
  title?: string;
  /** An index into the list of traits. */
  traits: number;
  /** The worst outcome first. */
  batches: Batch[];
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
  traits: Traits[];
  /** Worst first. */
  probes: ProbeEntry[];
  /** By the index of a probe that has a transcript here, what its file says of it. */
  about: [number, [name: string, value: string][]][];
  trials: TrialEntry[];
  /** Data URLs. */
  pictures: string[];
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
  /** Whether a link there would find what it names. */
  holds(place: Place): boolean;
}

/** Fills the explorer with at most `bytes` of JSON, which comes in pieces. */
export type Packer = (bytes: number) => { json: Iterable<string>; contents: Contents };
