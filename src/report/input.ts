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
  redacted: boolean;
}
