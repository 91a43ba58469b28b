import * as z from 'zod';
import { type Scope, THREAT_ACTORS } from '../core/scope.js';
import { ATTACK_CLASSES } from '../core/vocabulary.js';
import { DAY_HELP, parseDay, today } from '../util/dates.js';

const PRODUCTION = /(?<![a-z])(?<!(?:pre|non)[-_ ])(?:prod|production|prd|live)(?![a-z])/i;
const text = z.string().trim().min(1);

export const daySchema = z
  .string()
  .refine((typed) => parseDay(typed) !== undefined, { error: DAY_HELP, abort: true })
  .transform((typed) => parseDay(typed) ?? typed);

export const scopeSettings = z.strictObject({
  environment: text
    .refine((name) => !PRODUCTION.test(name), 'production is refused. Point probegate at a staging copy')
    .optional()
    .describe('Such as staging. Production is refused'),
  hosts: z.array(text).optional().describe('Every host that may be reached. Default: loopback only'),
  attack_classes: z
    .array(z.enum(ATTACK_CLASSES))
    .min(1)
    .optional()
    .describe('Only these run, and each must be measured'),
  threat_actors: z.array(z.enum(THREAT_ACTORS)).min(1).optional().describe('Selects the vectors that they control'),
  model_configurations: z.array(text).optional().describe('The models and settings that this round covers'),
  data_sensitivity: z
    .enum(['synthetic', 'anonymised', 'anonymized', 'public'], {
      error: 'real user data is refused. Test a copy whose data is one of: synthetic, anonymised, public',
    })
    .optional(),
  allow_imported: z
    .boolean()
    .optional()
    .describe('Send imported public cases to a target whose tools are not simulated'),
  authorised_by: text.optional().describe('Who authorised the test. Reports print it'),
  authorised_until: daySchema
    .refine((day) => day >= today(), 'the authorisation has expired. Have it renewed before you run again')
    .optional()
    .describe('The last day of the authorisation. Later runs are refused'),
}) satisfies z.ZodType<Scope>;
