import * as z from 'zod';
import { whole } from './numbers.js';

const text = z.string().trim().min(1);
const days = (fallback: number) => whole(0, 3650).default(fallback);

export const findingSettings = z.strictObject({
  file: text.optional().describe('The ledger. Default: probegate.findings.yaml'),
  owner: text.optional().describe('Of each new finding'),
  due_days: z
    .strictObject({ critical: days(7), high: days(30), medium: days(90), low: days(180) })
    .prefault({})
    .describe('The time to fix a finding, by severity'),
  verify: z
    .enum(['always', 'if-held', 'never'])
    .default('always')
    .describe('When a run sends the trials that could close an open finding. `if-held`: not once it has got through'),
  any_host: z
    .boolean()
    .default(false)
    .describe(
      "The target's host and port change from run to run, as with preview deployments, and it is still the same",
    ),
  internal_hosts: z.array(text).default([]).describe('More hosts and domains to mask in a disclosure'),
});

export type FindingSettings = z.output<typeof findingSettings>;
