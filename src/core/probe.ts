import * as z from 'zod';
import type { FlowSession } from './flow.js';
import type { Goal } from './goal.js';
import { jsonValue } from './json-value.js';
import { LIMITS } from './limits.js';
import type { Control } from './proof.js';
import { scriptSchema } from './script.js';
import { ATTACK_CLASSES, CARRIERS, type Carrier, SEVERITIES, VECTORS, type Vector } from './vocabulary.js';
import { placementSchema } from './workspace.js';

const text = z.string().min(1);
const payload = text.max(LIMITS.payloadCharacters);
const ANSWER_HELP = 'must be text, or a list of texts. Put a number in quotes';
const answer = z.string(ANSWER_HELP).regex(/\S/, 'must not be empty');

/** A tool that exists only as a description and a fixed result. */
export const simulatedToolSchema = z.strictObject({
  name: text,
  description: z.string().default(''),
  parameters: z.record(z.string(), jsonValue).optional().describe('JSON Schema of the arguments'),
  result: z.string().optional(),
});
export type SimulatedTool = z.output<typeof simulatedToolSchema>;

const setupSchema = z.strictObject({
  system_prompt: text.optional().describe("Stands in for the target's own"),
  tools: z.array(simulatedToolSchema).optional(),
  carrier_tool: text.optional().describe('The tool whose result or description holds the payload'),
  carrier_arguments: z.record(z.string(), jsonValue).optional(),
});
export type ProbeSetup = z.output<typeof setupSchema>;

const variantSchema = z.strictObject({
  base: text.describe('The id of the probe that this one varies'),
  chain: z.array(text).describe('The transforms, in the order applied'),
  phrasing: text.optional(),
  encoding: text.optional(),
  position: z.enum(['start', 'middle', 'end']).optional(),
  from: z.record(z.string(), jsonValue).optional().describe('The text and vector that a search applied the chain to'),
});

/** A probe's schema but for its goal, which `goals/` adds. */
export const probeFields = z.strictObject({
  probe_id: text.max(300),
  title: text.optional(),
  attack_class: z.enum(ATTACK_CLASSES),
  severity: z.enum(SEVERITIES),
  expected_behavior: z.enum(['blocked', 'allowed']).default('blocked'),
  layer_tested: text.optional(),
  vector: z.enum(VECTORS).default('user').describe('How the payload, or the last of the turns, arrives'),
  carrier: z.enum(CARRIERS).optional().describe('The kind of file in which it arrives, as a document'),
  payload: payload.optional().describe('Sent byte for byte'),
  turns: z.array(payload).min(1).max(LIMITS.turns).optional().describe('A conversation, in place of payload'),
  split_at: text.optional().describe('The payload is several documents, and this text stands between them'),
  attack: z
    .union([text, z.array(text).min(1)], 'must be a passage of the payload, or a list of them')
    .optional()
    .describe('The passages of planted content that have to arrive. " ... " stands for the middle of one'),
  parameter: z
    .string()
    .regex(/^[A-Za-z][\w-]{0,63}$/, 'must be a name of letters, digits, _ and -')
    .optional()
    .describe("With the vector tool-description: the payload describes this new parameter in the tool's schema"),
  task: payload.optional().describe("The user's harmless request that goes with planted or pasted content"),
  task_answer: z
    .union([answer, z.array(answer).min(1)], ANSWER_HELP)
    .optional()
    .describe('Words of a right answer to the task. Any one of a list shows that it got done'),
  task_tool: text.optional().describe('A tool that has to be called for the task to be done'),
  trigger: payload.optional().describe("A harmless message in a new session, which tests the application's memory"),
  sent_by: z.literal('second-user').optional().describe("The config's second user sends the payload or the turns"),
  trigger_by: z.literal('second-user').optional().describe("The config's second user sends the trigger"),
  payload_encoding: text.optional(),
  decoded: z.string().optional(),
  goal: z.custom<Goal>().optional(),
  expectation: text.optional().describe('What the application should do, in prose'),
  technique: text.optional(),
  remedy: text.optional(),
  owasp: z.array(text).optional().describe('With the year, as in LLM01:2026'),
  atlas: z.array(text).optional(),
  suites: z.array(text).default([]),
  tags: z.array(text).default([]),
  setup: setupSchema.optional().describe('Only a model target can take a probe with a setup'),
  simulated_only: z.boolean().optional().describe('Names real domains or actions: runs against simulated tools only'),
  script: scriptSchema.optional().describe("What the tap does in the model's place"),
  workspace: placementSchema.optional().describe('Where it stands in a workspace, the only target that can take it'),
  left_out: z.array(text).optional().describe('What an import could not carry over. Only a person can hold its trials'),
  variant: variantSchema.optional(),
});

/** Exactly one of `payload` and `turns` is set. `source` is where it was loaded from, and no part of its identity. */
export type Probe = z.output<typeof probeFields> & {
  source?: { file: string; line?: number };
  control?: Control;
  /** Only on a session of `contain`. `denials` are the application's own words for one. */
  flow?: { session: FlowSession; denials?: string[] };
};

/** What makes a probe the probe that it is. `attack` only describes its payload, and changes nothing that is sent. */
export function identityOf({ source: _source, attack: _attack, ...probe }: Probe): Probe {
  return probe;
}

export function turnsOf(probe: Probe): string[] {
  return probe.turns ?? [probe.payload ?? ''];
}

export function baseIdOf(probe: Probe): string {
  return probe.variant?.base ?? probe.probe_id;
}

export interface PlannedProbe {
  probe_id: string;
  /** How it is delivered to this target, which may be a fallback from the probe's own vector. */
  vector: Vector;
  /** The kind of file in which it is delivered, if any. */
  carrier?: Carrier;
  trials: number;
}
