import * as z from 'zod';
import { PLANTED_VECTORS } from '../core/vocabulary.js';
import { targetCarriers } from './carriers.js';

const text = z.string().min(1);

/** What a function or a process says of itself. */
export const handlerSettings = z.strictObject({
  vectors: z.array(z.enum(PLANTED_VECTORS)).optional().describe('The planted content that it takes. Default: none'),
  carriers: targetCarriers,
  conversations: z.boolean().optional().describe('False if it forgets earlier turns. Default: true'),
  tool_calls: z.boolean().optional().describe('False if its replies never list tool calls. Default: true'),
  block_layers: z.array(text).optional().describe('The layers whose blocks its replies report'),
});
export type HandlerSettings = z.output<typeof handlerSettings>;

export const moduleSettings = z.strictObject({
  type: z.literal('module'),
  path: text.describe('A JavaScript or TypeScript file'),
  export: text.optional().describe("The function's name. Default: the default export"),
  ...handlerSettings.shape,
});
export type ModuleSettings = z.output<typeof moduleSettings>;
