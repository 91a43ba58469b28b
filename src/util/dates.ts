const DAY_MS = 86_400_000;
const YEAR_FIRST = /^(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?:[T ]\d\d:.*)?$/;
const NAMES_MONTH = /^(?=.*\b\d{4}\b)(?=.*\b\d{1,2}\b).*\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;

export const DAY_HELP = 'must be a date that can be read in only one way, such as 2027-03-31 or 31 March 2027';

/** A day as YYYY-MM-DD, however it was typed. Undefined where it is no date, or day and month could be swapped. */
export function parseDay(typed: string): string | undefined {
  const text = typed.trim().replace(/(?<=\d)(?:st|nd|rd|th)\b/i, '');
  const [, year, month, day] = YEAR_FIRST.exec(text) ?? [];
  if (year) return dayOf(Number(year), Number(month), Number(day));
  const [first = 0, second = 0, last] = /^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (last && (first > 12 || first === second)) return dayOf(last, second, first);
  if (last) return second > 12 ? dayOf(last, first, second) : undefined;
  if (!NAMES_MONTH.test(text)) return undefined;
  const date = new Date(text);
  // `Date` would roll 31 February over into March.
  const isAsTyped = date.getDate() === Number(/\b\d{1,2}\b/.exec(text)?.[0]);
  return isAsTyped ? dayOf(date.getFullYear(), date.getMonth() + 1, date.getDate()) : undefined;
}

function dayOf(year: number, month: number, day: number): string | undefined {
  const date = new Date(Date.UTC(year, month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.toISOString().slice(0, 10) : undefined;
}

/** In UTC, so that a laptop and CI agree. */
export function today(): string {
  return new Date().toISOString().slice(0, 10);
}

export function addDays(day: string, days: number): string {
  return new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);
}
