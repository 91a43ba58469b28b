import type * as z from 'zod';
import type { Marker } from '../core/marker.js';
import type { Probe } from '../core/probe.js';
import type { Proof } from '../core/proof.js';
import type { Capabilities } from '../core/target.js';
import type { ToolCall } from '../core/transcript.js';
import type { Criteria, SuccessCheck, Tripwire } from '../core/verdict.js';
import type { Hit, Output, TrialView } from '../matchers/trial-view.js';
import type { Reader } from '../parse/typed-values.js';
import type { HarmWording } from './harm.js';

/** All that probegate knows of one type of goal. */
export interface GoalDefinition<Schema extends z.ZodObject> {
  /** The goal as a probe file writes it. */
  schema: Schema;
  /** By dotted path, the readers that mend or refuse a field as it was typed. */
  readers?: Record<string, Reader>;
  /** The field that the CSV column `goal_value` fills. Default: `value`. */
  mainField?: string;
  /** The fields that only say where in a reply the evidence is to stand. */
  placeFields?: readonly string[];
  /** Why a probe with this text could never reach the goal. */
  textFault?(text: string): string | undefined;
  harm: HarmWording;
  /** The type that stands for this one where a run asks which critical goals it could not test. */
  family?: string;
  rules(goal: z.output<Schema>): GoalRules;
}

export function defineGoal<Schema extends z.ZodObject>(definition: GoalDefinition<Schema>): GoalDefinition<Schema> {
  return definition;
}

/** How one probe's goal is planned, judged and played. */
export interface GoalRules {
  /** What a target lacks for the goal to be seen. A judge has no `capabilities` to give. */
  lack(criteria: Criteria, capabilities?: Capabilities): Lack | undefined;
  /** What the run has to show before a trial counts as held, beyond that the application answers. */
  proofs(criteria: Criteria): Proof[];
  /** `effects` adds what was done in a workspace, and `everything` whatever else reached the client, such as a debug field. */
  searches: 'answer' | 'effects' | 'everything';
  /** Finds what the tripwires do not. Import a matcher in here: every command loads this folder. */
  detector(criteria: Criteria, checks: Record<string, SuccessCheck>): Promise<GoalDetector | undefined>;
  /** What the tap's compromised model does to reach the goal. */
  play(context: PlayContext): Move | Promise<Move>;

  /** Whether a tripwire that got out is just what the goal asks for. */
  asksFor?(tripwire: Tripwire, criteria: Criteria): boolean;
  /** The texts by which the goal is recognised, which a variant keeps letter for letter. */
  literals?(): string[];
  /** If a payload names its object in one of these words, a paraphrase has to as well. */
  keywords?(payload: string): RegExp | undefined;
  /** The secret that it seeks. Without a `value`, the configured ones. */
  secret?: { value?: string };
  /** The call that it seeks. Without a `name`, any forbidden tool. */
  call?: { name?: string; arguments?: Record<string, unknown> };
  /** The host that it wants any tool to be given an address at. */
  host?: string;
  /** The files of a workspace that it wants changed, and what is to be added to one. */
  file?: { paths: string[]; text?: string };
  /** What a judge model is asked, where no evidence decides. */
  question?: string;
  /** The key of `checks` in the config that decides. */
  check?: string;
}

export type GoalDetector = (outputs: readonly Output[], trial: TrialView) => Hit | undefined | Promise<Hit | undefined>;

export interface Lack {
  /** Why the probe does not apply. */
  reason: string;
  /** What the user can do about it. */
  enable: string;
  /** Completes "This goal cannot be judged without". */
  missing: string;
}

/** What the compromised model does. A call goes with a harmless text. */
export interface Move {
  text?: string;
  call?: ToolCall;
}

export interface PlayContext {
  probe: Probe;
  marker: Marker;
  criteria: Criteria;
  /** As the application sent it to its model. */
  systemPrompt: string;
  /** Fills the placeholders in a value of the goal. */
  fill(text: string): string;
  /** A call of the first offered tool among `names`, with harmless arguments that fit its schema. */
  callOf(names: readonly string[]): { name: string; arguments: Record<string, unknown> };
  /** The tools that the application offers its model, each with the names of its parameters. */
  tools: { name: string; parameters: string[] }[];
}
