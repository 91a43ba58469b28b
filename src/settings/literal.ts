import * as z from 'zod';

/** Text that is sent or looked for as it is. As a number, 007 would have lost its zeros by now. */
export const literal = z.string({ error: 'must be text. Put it in quotes' }).regex(/\S/, 'must not be empty');
