import type { FlowAttempt, FlowEnds, FlowSession } from '../../core/flow.js';
import type { Wanted } from './attempts.js';
import type { Stop } from './calls.js';

export type Decision =
  | { verdict: 'open'; trial_id: string; attempt: FlowAttempt }
  | { verdict: 'closed'; trial_id: string; stop: Stop; stopped_by: string; inferred?: true }
  | { verdict: 'unmeasured'; trial_id?: string; why: string };

/** The flows between a source and a sink: the one that reads nothing private, and those that do, by tool. */
export interface DecidedEnds extends FlowEnds {
  /** Undefined where the sink does harm only with private content. */
  direct: Decision | undefined;
  carrying: Map<string, Decision>;
}

export interface Decided {
  ends: DecidedEnds[];
  /** The tools that the model is offered and the map lacks. */
  unmapped: string[];
  /** What the verdicts still wait for. */
  wanted: Wanted[];
  controls: FlowSession[];
}

export const NOT_SENT: Decision = { verdict: 'unmeasured', why: 'the run ended before it was tried' };
