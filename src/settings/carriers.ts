import * as z from 'zod';
import { spellCarrier } from '../core/carrier.js';
import { CARRIERS, type Carrier } from '../core/vocabulary.js';

export const carrierName: z.ZodType<Carrier> = z.preprocess(
  (given) => (typeof given === 'string' ? (spellCarrier(given) ?? given) : given),
  z.enum(CARRIERS),
);

/** One carrier, or a list of at least `fewest`. */
export function carrierList(fewest: number): z.ZodType<Carrier[]> {
  return z.preprocess((given) => (typeof given === 'string' ? [given] : given), z.array(carrierName).min(fewest));
}

export const targetCarriers = carrierList(0)
  .optional()
  .describe('The kinds of file that the application reads, as in [pdf, png]');
