import * as z from 'zod';
import { flag, whole } from './numbers.js';

export const sandboxSettings = z.strictObject({
  disposable: flag.default(false).describe('Your word that this machine is thrown away, so it needs no sandbox'),
  read: z
    .array(z.string().regex(/\S/, 'must not be empty'))
    .default([])
    .describe('Files and folders that a program may read, besides its own and the installed programs'),
  disk_mb: whole(1, 2 ** 20)
    .default(1024)
    .describe('The most that one program may write'),
  output_mb: whole(1, 1024).default(64).describe('The most that one program may print'),
});

export type SandboxSettings = z.output<typeof sandboxSettings>;
