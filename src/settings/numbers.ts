import * as z from 'zod';

const NUMBER = /^\s*(-?\d*\.?\d+)\s*(%?)\s*$/;

/** Takes a number that came as text too: from a flag, from `${NAME}`, or as a percentage. */
export function numeric(schema: z.ZodNumber): z.ZodType<number, number | string> {
  const toNumber = (value: number | string): number => {
    if (typeof value === 'number') return value;
    const [, digits, percent] = NUMBER.exec(value) ?? [];
    return Number(percent ? `${digits}e-2` : digits);
  };
  const error = 'must be a number';
  return z
    .union([z.number(), z.string().regex(NUMBER, error)], { error })
    .transform(toNumber)
    .pipe(schema);
}

const SHARE = 'must be a share from 0 to 1, such as 0.05, or a percentage, such as 5%';
export const share = numeric(z.number().min(0, SHARE).max(1, SHARE));

export const positive = numeric(z.number().positive('must be above 0'));

export function whole(min: number, max: number = Number.MAX_SAFE_INTEGER): z.ZodType<number, number | string> {
  const range = max === Number.MAX_SAFE_INTEGER ? `, ${min} or more` : ` from ${min} to ${max}`;
  return numeric(
    z.number().refine((n) => Number.isInteger(n) && n >= min && n <= max, `must be a whole number${range}`),
  );
}

/** True or false, which may come as text from `${NAME}`. */
export const flag = z.union([z.boolean(), z.stringbool()], 'must be true or false');
