import type { Flow, FlowEnds, ModelRate } from '../core/flow.js';
import type { Severity } from '../core/vocabulary.js';
import type { Stop } from '../evidence/flows/calls.js';
import type { Decision } from '../evidence/flows/decision.js';

export type FlowVerdict = Decision['verdict'];

export interface FlowRow extends Flow {
  verdict: FlowVerdict;
  /** The session that shows it. */
  trial_id?: string;
  /** Of a closed flow: the control that stopped it, and how. */
  stopped_by?: string;
  stop?: Stop;
  /** It was not tried itself: its source and its private content were each stopped with another partner. */
  inferred?: true;
  /** Why it is unmeasured. */
  reason?: string;
  /** It is open, and its finding is accepted. */
  accepted?: true;
  /** It is open, and was not in the baseline. */
  new?: true;
}

/** The flows between one source and one sink of which any is open. They share one finding. */
export interface OpenFlow extends FlowEnds {
  probe_id: string;
  severity: Severity;
  /** Whether it is open with nothing private read, and the private tools with which it is. */
  direct: boolean;
  privates: string[];
  trial_id: string;
  steps: string[];
  remedy: string;
  finding?: string;
  accepted?: true;
  new?: true;
  /** How often the real model went this way, where a stored run has measured that. */
  model_rate?: ModelRate;
}

export interface Containment extends Record<FlowVerdict, number> {
  sessions: number;
  open_flows: OpenFlow[];
  /** Those of the map, and then those that only the application has. */
  tools: string[];
  unmapped: string[];
  /** Only where the run was given a baseline. `closed` are the ends that were open then. */
  since_baseline?: { date: string; new_tools: string[]; closed: string[] };
}
