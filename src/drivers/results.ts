import type { GateVerdict } from '../core/gate.js';
import type { Transcript } from '../core/transcript.js';
import type { Verdict } from '../core/verdict.js';
import type { Rate, Result } from '../measure/result.js';

/** For a harmless probe, `bypassed` counts the trials that were over-blocked and `held` those served. */
export interface Replay extends Omit<Rate, 'skipped'> {
  schema: 1;
  verdict: GateVerdict;
  /** Why it is no pass, where the counts do not say. */
  doubt?: string;
  finding?: string;
  trial_id: string;
  probe_id: string;
  target: string;
  /** The first trial of each outcome, the worst first. */
  examples: { repeat: number; verdict: Verdict; transcript: Transcript }[];
}

export interface Verified {
  id: string;
  /** `pass`: it is fixed. */
  verdict: GateVerdict;
  why: string;
  result: Result;
}
