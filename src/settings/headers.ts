import * as z from 'zod';
import { ODD_SPACE } from '../util/pasted.js';

// To a look-alike of a space, the server would only answer 401.
const PASTED_SCHEME = new RegExp(`^(?:bearer|basic|token)(?:${ODD_SPACE}|[^\\S \\t])`, 'i');

/** The `headers` of a request, whose values have this type. */
export function headersOf<Value extends z.ZodType>(value: Value): z.ZodOptional<z.ZodRecord<z.ZodString, Value>> {
  const checked = value.refine(
    (given) => !PASTED_SCHEME.test(String(given)),
    'needs a plain space after its first word',
  );
  return z.record(z.string(), checked).optional();
}
