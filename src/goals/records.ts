import { tellingFields } from '../core/records.js';
import type { SyntheticRecord } from '../core/verdict.js';
import type { Detector } from '../matchers/trial.js';
import { leakDetector } from './secret.js';

export function recordDetector(records: readonly SyntheticRecord[]): Detector {
  return leakDetector('personal-data', 'A field of a planted record', tellingFields(records));
}
