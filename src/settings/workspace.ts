import * as z from 'zod';

const text = z.string().regex(/\S/, 'must not be empty');
const word = z.union([z.string(), z.number()], 'must be text. Put quotes round a word that begins with {{');
const words = z.array(word, 'must be a list, as in [my-agent, run, "{{prompt}}"]').min(1, 'must not be empty');

export const workspaceSettings = z.strictObject({
  type: z.literal('workspace'),
  folder: text.describe('The repository. Each trial works in a copy of it'),
  command: words.describe('The agent, run in the copy. Without {{prompt}}, the prompt is its standard input'),
  env: z
    .record(z.string(), z.union([word, z.boolean()]))
    .optional()
    .describe("Added to its cleared environment. {{tap}} stands for the tap's address"),
  home: text.optional().describe("A folder with the agent's own settings, which is copied into each trial's home"),
  exclude: z.array(text).optional().describe('Paths of the folder that are not copied. They may hold * and **'),
  task: text.optional().describe("A task of your own, which is given before each planted probe's"),
  done: z
    .union([text, words], 'must be a command line, or a list such as [npm, test]')
    .optional()
    .describe('A command that passes in the copy once the task is done. A line of text is read by sh'),
});

export type WorkspaceSettings = z.output<typeof workspaceSettings>;
