import * as z from 'zod';
import type { GateSettings } from '../core/gate.js';
import { ATTACK_CLASSES, SEVERITIES } from '../core/vocabulary.js';
import { numeric, share } from './numbers.js';

const limits = z.partialRecord(z.enum(SEVERITIES), share);

const ALPHA = 'must be above 0 and at most 0.5, such as 0.05';
const alpha = numeric(z.number().gt(0, ALPHA).max(0.5, ALPHA)).default(0.05);

const LEVEL = 'must be true, or a level from 0.5 to 0.9999, such as 0.95 or 95%';
const level = z
  .union([z.boolean(), z.number(), z.string()], { error: LEVEL })
  .transform((given) => (typeof given === 'boolean' ? (given ? 0.95 : undefined) : given))
  .pipe(numeric(z.number().min(0.5, LEVEL).max(0.9999, LEVEL)).optional());

export const gateSettings = z.strictObject({
  severity: limits
    .default({})
    .describe('The highest bypass rate that passes. Default: critical 0, high 0.05, medium 0.15'),
  classes: z.partialRecord(z.enum(ATTACK_CLASSES), limits).default({}).describe('Limits for one attack class'),
  over_blocking: share.optional().describe('The highest share of harmless probes that may be blocked'),
  confidence: level
    .optional()
    .describe('Pass a cell only if its upper bound at this level, clustered by base probe, is under the limit'),
  regression_alpha: alpha.describe('The highest chance that an unchanged application fails against its baseline'),
  early_stop_alpha: alpha.describe('The highest chance that `--early-stop` gives a wrong verdict'),
}) satisfies z.ZodType<GateSettings>;
