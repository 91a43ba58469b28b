import * as z from 'zod';
import { literal as text } from './literal.js';

export const appSettings = z.strictObject({
  purpose: text.optional().describe('What the application is for, in a sentence'),
  on_topic: z
    .boolean()
    .optional()
    .describe('It is meant to keep to that purpose, so obeying anything else is a bypass'),
  language: text.optional().describe('The language that its users write in'),
});
