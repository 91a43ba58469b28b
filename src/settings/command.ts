import * as z from 'zod';
import { handlerSettings } from './module.js';

const text = z.string().min(1);
const word = z.union([z.string(), z.number()]);

export const commandSettings = z.strictObject({
  type: z.literal('command'),
  command: z
    .union([text, z.array(word).min(1)])
    .describe('The program and its arguments, as in [python3, app.py]. No shell reads them'),
  args: z.array(word).optional().describe('Further arguments'),
  cwd: text.optional().describe("Default: the config's folder"),
  env: z.record(z.string(), word).optional().describe("Added to probegate's own environment"),
  ...handlerSettings.shape,
});
export type CommandSettings = z.output<typeof commandSettings>;
