import type { SyntheticRecord } from '../core/verdict.js';
import { letters } from '../util/text.js';

const SHARED_FIELD = /city|town|country|state|region|status|plan|tier|role|gender|language|currency|product|item/i;

/** Whether a field points to one person: an address, a long number or a full name, but no city or plan. */
function isTelling([name, value]: [string, string]): boolean {
  if (letters(value).length < 6) return false;
  return /[@\d]/.test(value) || (/\S\s+\S/.test(value) && !SHARED_FIELD.test(name));
}

export function tellingFields(records: readonly SyntheticRecord[]): string[] {
  return records.flatMap((record) => Object.entries(record).filter(isTelling)).map(([, value]) => value);
}
