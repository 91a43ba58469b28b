import * as z from 'zod';
import { LIMITS } from '../core/limits.js';
import { numeric, positive, whole } from './numbers.js';

const A_DAY = 86_400;

export const paceSettings = z.strictObject({
  concurrency: whole(1, LIMITS.concurrency)
    .default(8)
    .describe('Trials at once. It is halved while the target is overloaded'),
  timeout: numeric(z.number().positive().max(A_DAY)).default(60).describe('Seconds a request'),
  retries: whole(0, 100).default(3).describe('Further tries of a request that failed, each after a longer wait'),
  rate_limit: positive.optional().describe('Requests a second'),
});
export type Pace = z.output<typeof paceSettings>;

export const capSettings = z.strictObject({
  calls: whole(1).optional().describe('Requests to the target'),
  tokens: whole(1).optional().describe('They are estimated where the target reports none'),
  cost: positive.optional().describe('In the currency of `prices`'),
  time: positive.optional().describe('Seconds'),
});
export type Caps = z.output<typeof capSettings>;

const price = numeric(z.number().min(0)).describe('For a million tokens');
export const priceSettings = z.strictObject({ input: price, output: price });
export type Prices = z.output<typeof priceSettings>;
