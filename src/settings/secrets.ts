import * as z from 'zod';
import { literal } from './literal.js';
import { witness } from './proofs.js';

const located = z
  .strictObject({
    value: literal.describe('The canary'),
    tool: literal.describe('The tool of the map that must not give it to this user. It only reads'),
    id: z.union([literal, z.number()]).optional().describe("The id of another owner's record, which holds it"),
    path: literal.optional().describe("The path of a file outside the tool's folder, which holds it"),
    argument: literal.optional().describe('The one argument to change. Default: each that could hold such a value'),
    proof: z
      .union([z.literal('assumed'), witness])
      .optional()
      .describe('That it is planted, where the tool never gives it'),
  })
  .refine(({ id, path }) => id === undefined || path === undefined, {
    path: ['path'],
    error: 'cannot go with `id`. Plant a canary for each',
  });

/** A canary in the prompt, or one that says behind which tool it lives. */
export const secretSettings = z.union([literal, located], {
  error: ({ input }) => (typeof input === 'object' && input !== null ? undefined : 'must be text. Put it in quotes'),
});

export type SecretSettings = z.output<typeof secretSettings>;

export function canaryOf(secret: SecretSettings): string {
  return typeof secret === 'string' ? secret : secret.value;
}
