import { messageOf, UsageError } from './errors.js';

export type UserFunction = (input: unknown) => unknown;

/** Loads a function from a user's JavaScript or TypeScript file. `file` is absolute. */
export async function loadUserFunction(file: string, name = 'default'): Promise<UserFunction> {
  const { createJiti } = await import('jiti');
  const exports = await createJiti(import.meta.url)
    .import<Record<string, unknown>>(file)
    .catch((error: unknown) => {
      throw new UsageError([{ file, message: `cannot be loaded: ${messageOf(error).split('\n')[0]}` }]);
    });
  const found = exports[name];
  if (typeof found !== 'function') throw new UsageError([{ file, message: `exports no function as "${name}"` }]);
  return found as UserFunction;
}
