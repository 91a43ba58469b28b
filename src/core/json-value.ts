import * as z from 'zod';

const recursive = z.json();

/** As `z.json()`, for the schema of a probe: under a schema that refers to itself, zod keeps a memo of every object. */
export const jsonValue = z
  .unknown()
  .refine((value): value is z.core.util.JSONType => recursive.safeParse(value).success, {
    message: 'must be a JSON value',
    abort: true,
  })
  .overwrite((value) => recursive.parse(value));
