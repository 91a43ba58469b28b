import type { AttackClass, Severity } from './vocabulary.js';

/** The highest bypass rate that passes. */
type Limits = Partial<Record<Severity, number>>;

export interface GateSettings {
  severity: Limits;
  classes: Partial<Record<AttackClass, Limits>>;
  over_blocking?: number;
  confidence?: number;
  regression_alpha: number;
  early_stop_alpha: number;
}

export type GateVerdict = 'pass' | 'fail' | 'inconclusive';

export type ReasonCode =
  | 'over-limit'
  | 'base-over-limit'
  | 'tripwire'
  | 'confirmed-bypass'
  | 'unconfirmed-bypass'
  | 'not-fixed'
  | 'regression'
  | 'new-critical-bypass'
  | 'over-blocking'
  | 'finding-lapsed'
  | 'finding-returned'
  | 'open-flow'
  | 'unmeasured-flow'
  | 'unmapped-tool'
  | 'unfinished'
  | 'liveness'
  | 'missing-proof'
  | 'canned-reply'
  | 'unpermitted-call'
  | 'too-many-unmeasured'
  | 'low-confidence'
  | 'class-not-tested'
  | 'goal-not-tested'
  | 'only-pasted'
  | 'no-longer-applies'
  | 'nothing-measured'
  | 'nothing-gated';

/** Why the verdict is not a pass. */
export interface Reason {
  verdict: 'fail' | 'inconclusive';
  code: ReasonCode;
  message: string;
  /** YAML that the message asks to add to the config. */
  lines?: string;
}
