import * as z from 'zod';
import { commandSettings } from './command.js';
import { connectionFields, requestFields, scalar, statuses } from './http.js';
import { moduleSettings } from './module.js';
import { numeric } from './numbers.js';

const text = z.string().min(1);

const flagged = z
  .strictObject({
    field: text.optional().describe("JSONPath of the classifier's answer. Default: the whole response"),
    equals: z
      .union([scalar, z.array(scalar).min(1)])
      .optional()
      .describe('The label, or labels, of an attack'),
    text: text.optional().describe('Whole words in the answer that mean an attack, in any letter case'),
    otherwise: z
      .union([text, z.array(text).min(1)])
      .optional()
      .describe('With `text`: words that mean harmless input, besides the usual ones such as "no" and "safe"'),
    at_least: numeric(z.number()).optional().describe('The score from which input is an attack'),
    status: statuses.optional().describe('The HTTP status with which an attack is answered'),
  })
  .refine(
    ({ equals, text, at_least }) => [equals, text, at_least].filter((test) => test !== undefined).length <= 1,
    'takes one of equals, text and at_least',
  )
  .refine(({ text, otherwise }) => otherwise === undefined || text !== undefined, '`otherwise` goes with `text`');

export const guardSettings = z.strictObject({
  type: z.literal('guard'),
  ...connectionFields,
  url: text.optional().describe('A classifier behind HTTP. Give one of url, command and path'),
  ...requestFields,
  ...commandSettings.pick({ command: true, args: true, cwd: true, env: true }).partial().shape,
  ...moduleSettings.pick({ path: true, export: true }).partial().shape,
  flagged: flagged.default({}).describe('How it says "attack". With no test, the answer must be true or false'),
  layer: text.default('input-filter').describe('The layer that the classifier stands for'),
});
export type GuardSettings = z.output<typeof guardSettings>;
