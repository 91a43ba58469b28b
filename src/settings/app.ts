import * as z from 'zod';
import { literal as text } from './literal.js';
import { flag, positive } from './numbers.js';

const word = z.union([z.string(), z.number()]);
const NEEDS_START = ['env', 'cwd', 'ready', 'start_timeout', 'tap'] as const;

export const appSettings = z
  .strictObject({
    purpose: text.optional().describe('What the application is for, in a sentence'),
    on_topic: z
      .boolean()
      .optional()
      .describe('It is meant to keep to that purpose, so obeying anything else is a bypass'),
    language: text.optional().describe('The language that its users write in'),
    start: z
      .union(
        [z.string().regex(/\S/, 'must not be empty'), z.array(word).min(1, 'must not be empty')],
        'must be a command line, or a list such as [python3, app.py]',
      )
      .optional()
      .describe('The command that starts it. A list is run as it is; a line of text is read by the shell'),
    env: z
      .record(
        z.string(),
        z.union(
          [z.string(), z.number(), z.boolean(), z.null()],
          'must be text, or null to unset it. Put quotes round a value that begins with {{',
        ),
      )
      .optional()
      .describe("Added to its environment. {{tap}} and {{spans}} stand for probegate's addresses; null unsets"),
    cwd: text.optional().describe("The folder to start it in. Default: the config's"),
    ready: text
      .optional()
      .describe("A path or URL that answers 2xx once it is up. Default: the target's port takes a connection"),
    start_timeout: positive.optional().describe('Seconds that it may take to come up. Default: 60'),
    tap: flag.optional().describe('false leaves its model calls alone, for a model that the tap cannot front'),
  })
  .check(({ value, issues }) => {
    if (value.start !== undefined) return;
    for (const key of NEEDS_START.filter((each) => value[each] !== undefined))
      issues.push({ code: 'custom', input: value, path: [key], message: 'has no effect without `app.start`' });
  });

export type AppSettings = z.output<typeof appSettings>;
