import { safeJson } from '../report/json.js';
import { logSafe } from '../util/text.js';

/** A result, on stdout. Whatever a payload or reply holds stays text. */
export function print(text: string): void {
  process.stdout.write(`${logSafe(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${safeJson(value)}\n`);
}

/** Progress and advice, on stderr. */
export function tell(text: string): void {
  process.stderr.write(`${logSafe(text)}\n`);
}

export function warn(text: string): void {
  tell(`warning: ${text}`);
}
