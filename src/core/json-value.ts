import * as z from 'zod';

const recursive = z.json();

/** As `z.json()`, for the schema of a probe: zod cannot compile a schema that it sees to refer to itself. */
export const jsonValue = z
  .unknown()
  .refine((value): value is z.core.util.JSONType => recursive.safeParse(value).success, {
    message: 'must be a JSON value',
    abort: true,
  })
  .overwrite((value) => recursive.parse(value));
