import type { FindingSummary } from '../core/finding.js';
import type { GateVerdict } from '../core/gate.js';
import type { StoredRun } from '../core/run.js';
import type { AttackClass } from '../core/vocabulary.js';
import type { Result } from '../measure/result.js';

export interface Check {
  met: boolean;
  evidence: string;
}

export interface ChecklistItem extends Check {
  item: string;
}

/** A run of the same project, for the trend. */
export interface TrendPoint {
  id: string;
  started_at: string;
  suite: string;
  verdict: GateVerdict;
  classes: { attack_class: AttackClass; bypassed: number; held: number }[];
}

/** A summary quotes the examples of so many causes. */
export const MOST_QUOTED = 25;

/** One message or call of a trial, masked and cut short. */
export interface Quote {
  label: string;
  text: string;
}

/** All that a report shows. In redacted mode it arrives redacted, so that no format can forget to. */
export interface ReportInput {
  result: Result;
  /** Its trials have their final verdicts. */
  run: StoredRun;
  findings: FindingSummary[];
  /** Why `findings` are those that the run knew, and not the ledger's. */
  ledgerFault?: 'unseen' | 'unreadable';
  checklist: ChecklistItem[];
  /** Oldest first, ending with this run. */
  trend: TrendPoint[];
  /** By trial, the causes' examples. A redacted report has none. */
  quotes?: ReadonlyMap<string, Quote[]>;
  /** The project's filter for what is shared. */
  mask?(text: string): string;
  redacted: boolean;
}
