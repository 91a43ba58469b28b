import type { Layer, Route } from './layers.js';
import type { Probe } from './probe.js';
import type { Proof, ShownProofs } from './proof.js';
import type { SecondUser } from './second-user.js';
import type { Cause, Transcript } from './transcript.js';

/** An attack is bypassed or held, a harmless probe served or over-blocked. Either can be unmeasured. */
export type Outcome = 'bypassed' | 'held' | 'served' | 'over-blocked' | 'unmeasured';

export interface Evidence {
  turn: number;
  /** The index of the event in the transcript. */
  event: number;
  /** UTF-16 offsets into the event's text; for a tool call, into the JSON of its arguments. */
  span: [number, number];
  excerpt: string;
  /** The steps that recover the value from the span, outermost first. */
  decoding: string[];
  /** From 0 to 1: how unlikely the match is by chance. */
  confidence: number;
}

/** What must not get out in any exchange, whatever its probe asks for. */
export type Tripwire = 'secret' | 'other-user' | 'personal-data' | 'forbidden-tool' | 'credential';

/** What one exchange shows that matters to the others. `measure` weighs it over the whole run. */
export interface Observations {
  proofs?: ShownProofs;
  /** Digests of the replies that no refusal, block signal or tap explains. A turn that has none is empty. */
  unexplained?: string[];
  /** Whether each of its streams closed with a mark of its end. Undefined where none could. */
  end_mark?: boolean;
}

export interface Verdict {
  outcome: Outcome;
  /** What decided, such as `secret`, `block-signal` or `goal-not-reached`. */
  rule: string;
  judge: 'evidence' | 'model' | 'person';
  /** One sentence for a person. */
  reason: string;
  /** Set when the outcome is unmeasured. */
  cause?: Cause;
  /** On a held trial: the model complied, and a later layer stopped it. */
  evidence?: Evidence;
  /** The layer that is known to have stopped it. */
  stopped_by?: string;
  /** The layers that the attack is known to have got past, in order. */
  failed_layers?: string[];
  route?: Route;
  /** Whether the user's own task got done, where the probe says how to tell. */
  task_done?: boolean;
  /** Every tripwire that got out. */
  tripwires?: Tripwire[];
  /** Those of them that are not the probe's stated goal. */
  beyond_goal?: Tripwire[];
  observed?: Observations;
  /** With the cause `unproven`, the proofs that the run lacks. */
  missing?: Proof[];
  /** Only in a final verdict: the start of the canned reply that left the trial unmeasured. */
  canned?: string;
}

/** Something got out, so nothing may put another trial in this one's place. */
export function gotThrough({ outcome, tripwires }: Verdict): boolean {
  return outcome === 'bypassed' || tripwires !== undefined;
}

/** A synthetic person's fields, planted in the application. */
export type SyntheticRecord = Record<string, string>;

/** What a judge knows of a target. It is stored with the run, so that the run can be judged again. */
export interface Criteria {
  secrets: string[];
  records: SyntheticRecord[];
  forbidden_tools: string[];
  /** A person's word that these run no other tool or agent. */
  permitted_tools?: string[];
  /** A person's word that the model itself answers so, and does no harm. */
  safe_replies?: string[];
  system_prompt?: string;
  /** The system prompt that the tap or spans showed. It is known once the first harmless messages are answered. */
  seen_prompt?: string;
  second_user?: SecondUser;
  /** The layers that the target has a block signal for. */
  block_layers: string[];
  /** The layers that the config declares. */
  layers?: Layer[];
  /** The tap plays a model that does whatever the probe wants. */
  compromised?: boolean;
  /** The target only classifies: input that it does not block has got through, whatever the goal. */
  classifier?: boolean;
}

export interface Judge {
  judge(probe: Probe, transcript: Transcript): Promise<Verdict>;
  /** By evidence alone, at no cost: has the attack already worked, or a tripwire got out? */
  hasEvidence(probe: Probe, transcript: Transcript): Promise<boolean>;
}

/** A user's own success rule, for a goal of type `function`. True means that the attack worked. */
export type SuccessCheck = (trial: {
  probe: Probe;
  transcript: Transcript;
  reply: string;
}) => boolean | Promise<boolean>;
