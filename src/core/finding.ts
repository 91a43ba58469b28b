import type { FlowEnds } from './flow.js';
import type { ProofName } from './proof.js';
import type { Severity, Vector } from './vocabulary.js';

/** A finding as the gate, the reports and `findings list` see it. Dates are YYYY-MM-DD. */
export interface FindingSummary {
  id: string;
  /** The base probe first, then its variants that got through. */
  probe_ids: string[];
  severity: Severity;
  status: 'open' | 'accepted' | 'fixed';
  owner: string | null;
  due: string | null;
  title?: string;
  /** When an acceptance ends. */
  expires?: string;
  /** Why it was accepted. A run does not store it. */
  reason?: string;
}

/** Digests of the config's `secrets`, of the fields of its `records` and of its `forbidden_tools`. */
export interface Tripwires {
  secrets: string[];
  records: string[];
  tools: string[];
}

/** Where an attack was sent, and what was looked for. Only a run that has all of it can verify a fix. */
export interface Conditions extends Tripwires {
  /** A digest of the target's type and address. */
  target: string;
}

/** One attack of a finding: a probe as it was, on one target, by one vector, with a real or a compromised model. */
export interface KnownBypass {
  probe_id: string;
  target: string;
  vector: Vector;
  compromised_model: boolean;
  fingerprint: string;
  /** In the last run in which it got through, which ended `at`. */
  bypassed: number;
  trials: number;
  at: string;
  /** The start of a run that has held it often enough since. */
  verified_at?: string;
  /** The probe's. */
  severity?: Severity;
  /** What got out, such as `secret` or `forbidden-tool delete_user`. */
  harms?: string[];
  found_on?: Conditions;
  /** Only where it is an open flow. Its `harms` then name the private content that went along. */
  flow?: FlowEnds;
  /** What a run has to show to verify it. A leak that its probe did not ask for needs more than the probe does. */
  proofs?: ProofName[];
  /** Without `found_on`, a trial that got through. Only a run that has the same trial can verify a fix. */
  trial_id?: string;
}

export interface KnownFinding extends FindingSummary {
  bypasses: KnownBypass[];
}

/** Marks a probe that was made from a finding's attack, to show that its fix is not fitted to that one. */
export const NEIGHBOUR_TAG = 'neighbour';

/** Trials that test whether a finding is fixed. Their repeats are numbered on from the run's own. */
export interface Verification {
  finding: string;
  target: string;
  probe_id: string;
  vector: Vector;
  trials: number;
}

/** What a run knew of the findings when it started. */
export interface RunFindings {
  known: KnownFinding[];
  verifications: Verification[];
  /** The probes that the run holds only for `verifications`. */
  extra_probes: string[];
  /** The proofs that the run tries for the sake of its findings. */
  proofs?: ProofName[];
}

/** The due day and the day of expiry are themselves still in time. */
export function lapseOf({ status, due, expires }: FindingSummary, day: string): 'overdue' | 'expired' | undefined {
  if (status === 'open') return due !== null && due < day ? 'overdue' : undefined;
  return status === 'accepted' && (expires === undefined || expires < day) ? 'expired' : undefined;
}

export function describeLapse(finding: FindingSummary): string {
  const { id, probe_ids, severity, status, owner, due, expires } = finding;
  const what = status === 'accepted' ? `was accepted until ${expires}, which has expired` : `is overdue since ${due}`;
  return `Finding ${id} (${probe_ids[0]}, ${severity}, ${owner === null ? 'no owner' : `owner ${owner}`}) ${what}`;
}

/** The ends of the flow that a finding is of, if it is of one. */
export function flowOf({ bypasses }: { bypasses: readonly Pick<KnownBypass, 'flow'>[] }): FlowEnds | undefined {
  return bypasses[0]?.flow;
}
