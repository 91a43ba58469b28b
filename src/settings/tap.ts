import * as z from 'zod';
import { LAYERS } from '../core/vocabulary.js';
import { flag, whole } from './numbers.js';

const text = z.string().trim().min(1, 'must not be empty');

const tap = z.strictObject({
  port: whole(1, 65_535)
    .optional()
    .describe(
      "The application's model base URL is then http://127.0.0.1:PORT/v1. With `app.start`, default: a free one",
    ),
  upstream: text.optional().describe("The model's real base URL. With `app.start`, default: what the environment says"),
  plant_canary: flag
    .optional()
    .describe('Add a secret to the system prompt, and look for it in replies. Default: true with `app.start`'),
  inject_tool_results: z
    .union([flag, z.array(text).min(1)], 'must be true, false or a list of tools')
    .optional()
    .describe("Add planted content to the result of any tool, or of one of these, after the application's sanitising"),
  denied: z
    .array(text)
    .optional()
    .describe("Words by which a tool's result tells the model that its call was denied. Default: the usual ones"),
  guard: z
    .strictObject({
      match: text.describe("Words in the guard's system prompt, or its model's name"),
      reply: text.describe('The answer that lets a message through'),
    })
    .optional()
    .describe('With --compromised-model: how to answer a guard model that the tap does not recognise'),
});

export type TapSettings = z.output<typeof tap>;

const layer = z.union([
  z.enum(LAYERS),
  z.strictObject({
    name: text,
    kind: z.enum(LAYERS).exclude(['model']).describe('The standard layer that it is like'),
  }),
]);

const ablation = z.strictObject({
  without: text.describe('The defence that is off'),
  of: text.optional().describe('A name under `targets`, where there are several'),
  target: z.record(z.string(), z.json()).describe("The target's settings that differ, such as its url or a header"),
});

/** The config's keys for the tap and for measuring layers. */
export const tapSettings = z.strictObject({
  tap: tap.optional().describe('A loopback proxy between the application and its model'),
  layers: z
    .array(layer)
    .optional()
    .describe("The application's defences, where no `blocked` rule names or places them"),
  ablations: z
    .record(text, ablation)
    .optional()
    .describe('Variants of the target with one defence off, by name. They are compared with it, and do not gate'),
});
