import type { Result } from '../measure/result.js';

const ROWS_AT_ONCE = 500;

/** JSON that parses to the same value, with nothing in it that a terminal or a CI log would act on. */
export function safeJson(value: unknown): string {
  const escapeUnits = (text: string): string =>
    text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return JSON.stringify(value, null, 2).replace(/[\x7f-\x9f\p{Cf}\p{Zl}\p{Zp}]|#(?=#\w*\[)/gu, escapeUnits);
}

/** `safeJson` of the result, in pieces: its lists of probes and flows can be very long. */
export function* renderJson(result: Result): Generator<string> {
  let opening = '{';
  for (const [key, value] of Object.entries(result)) {
    if (value === undefined) continue;
    yield `${opening}\n  ${safeJson(key)}: `;
    opening = ',';
    if (Array.isArray(value) && value.length > 0) yield* listInPieces(value);
    else yield indented(safeJson(value));
  }
  yield '\n}\n';
}

function* listInPieces(rows: readonly unknown[]): Generator<string> {
  for (let start = 0; start < rows.length; start += ROWS_AT_ONCE) {
    yield (start > 0 ? ',' : '[') + indented(safeJson(rows.slice(start, start + ROWS_AT_ONCE)).slice(1, -2));
  }
  yield '\n  ]';
}

function indented(json: string): string {
  return json.replaceAll('\n', '\n  ');
}
