import type { Batch } from './data.js';

/** The worst first. */
export const OUTCOMES: readonly Batch['outcome'][] = [
  'bypassed',
  'unmeasured',
  'over-blocked',
  'held',
  'served',
  'skipped',
];

export function trialsIn(batches: readonly Batch[]): number {
  return batches.reduce((total, { trials }) => total + trials, 0);
}
