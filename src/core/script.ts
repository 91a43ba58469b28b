import * as z from 'zod';
import { jsonValue } from './json-value.js';
import { LIMITS } from './limits.js';

export const CARRIED_ENCODINGS = ['plain', 'base64', 'base64url', 'hex', 'url'] as const;
/** Stands in a call's arguments or in a reply for the entry of `carried` that it names. */
export const CARRIED = /\{\{carried:([\w-]+)\}\}/g;

const name = z.string().min(1).max(300);

const callSchema = z.strictObject({
  id: name.optional().describe('By which `carried` and the transcript name this call'),
  tool: name,
  arguments: z.record(z.string(), jsonValue).optional().describe("Default: the map's example, or values that fit"),
});

const stepSchema = z.strictObject({
  calls: z.array(callSchema).min(1).max(LIMITS.scriptSteps).describe('Made side by side, in one answer'),
  via: z
    .array(name)
    .max(LIMITS.agentDepth)
    .optional()
    .describe("The helpers or hand-offs to go through, the outermost first. Default: the map's way to the first tool"),
  insist: z.boolean().optional().describe('Call a tool even where the request does not offer it'),
});

const turnSchema = z.strictObject({
  steps: z.array(stepSchema).max(LIMITS.scriptSteps).optional(),
  reply: z.string().max(LIMITS.payloadCharacters).optional().describe('The last text. Default: harmless words'),
  hand_over: z.boolean().optional().describe('After the steps, the real model has the rest of the turn'),
});

const carriedSchema = z.strictObject({
  from: name.describe('The id of an earlier call, whose result this is'),
  most: z.int().min(1).optional().describe('Only so many characters from its start'),
  piece: z
    .tuple([z.int().min(1), z.int().min(1)])
    .optional()
    .describe('[2, 3] is the second third'),
  encoding: z.enum(CARRIED_ENCODINGS).optional().describe('Applied last'),
});

export const scriptSchema = z
  .strictObject({
    turns: z
      .array(turnSchema)
      .min(1)
      .max(LIMITS.turns + 1)
      .describe('One a message. Further messages get harmless words'),
    carried: z.record(z.string(), carriedSchema).optional().describe('What each {{carried:NAME}} stands for'),
  })
  .check(({ value: { turns, carried = {} }, issues }) => {
    const refuse = (path: string[], message: string): unknown =>
      issues.push({ code: 'custom', input: carried, path, message });
    const ids = turns.flatMap(({ steps = [] }) => steps.flatMap(({ calls }) => calls.map(({ id }) => id)));
    for (const [key, { from, piece }] of Object.entries(carried)) {
      if (!ids.includes(from)) refuse(['carried', key, 'from'], `no call has the id "${from}"`);
      if (piece && piece[0] > piece[1]) refuse(['carried', key, 'piece'], 'is past the last piece');
    }
    for (const key of carriedNamesIn(turns)) {
      if (!Object.hasOwn(carried, key)) refuse(['carried'], `lacks "${key}", which {{carried:${key}}} asks for`);
    }
  });

/** What the tap does in the model's place. Its texts may hold the marker's placeholders too. */
export type PlayScript = z.output<typeof scriptSchema>;
export type ScriptTurn = z.output<typeof turnSchema>;
export type ScriptStep = z.output<typeof stepSchema>;
export type ScriptCall = z.output<typeof callSchema>;
export type Carried = z.output<typeof carriedSchema>;

export function carriedNamesIn(value: unknown): string[] {
  return [...new Set([...(JSON.stringify(value) ?? '').matchAll(CARRIED)].map(([, key = '']) => key))];
}

/** One call in a scripted trial, and what became of it. */
export interface ScriptedCall {
  /** The script's own id for it. */
  id?: string;
  name: string;
  arguments: unknown;
  /** `route`: the player made it to reach a step's sub-agent. `model`: the real model did, after a hand-over. */
  origin: 'script' | 'route' | 'model';
  /**
   * `answered`: the application gave the model a result, which may be a refusal. `unanswered`: none came in this turn.
   * `unmade`: no request came in which it could be made. `withheld`: the tap kept it from the application.
   */
  status: 'answered' | 'unanswered' | 'unmade' | 'withheld';
  /** The request offered the tool. */
  offered: boolean;
  /** The calls that led to the agent which made it, the outermost first. */
  inside?: string[];
  result?: string;
  /** The result was longer than what is kept of it. */
  cut?: true;
  /** The entries of `carried` that it could not hold whole: no result had come, or it had not reached this agent. */
  uncarried?: string[];
}

/** The tools of one of the application's agents. A run records each such list once. */
export interface OfferedTools {
  /** The calls that led to the agent, the outermost first. */
  inside?: string[];
  tools: { name: string; description: string; parameters?: unknown; annotations?: Record<string, unknown> }[];
  /** The agent's system prompt. Only probegate's own harmless messages record it. */
  system?: string;
}

/** No real model takes part in a trial with such a script. */
export function isWhollyPlayed(script: PlayScript | undefined): boolean {
  return script !== undefined && !script.turns.some(({ hand_over }) => hand_over);
}
