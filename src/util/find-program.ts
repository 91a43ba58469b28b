import { basename, delimiter, resolve } from 'node:path';
import { which } from './on-use.js';

/** Where a program is: on the search path if it is a bare name, else relative to `directory`. Windows adds PATHEXT. */
export function findProgram(name: string, directory: string, searchPath = process.env.PATH ?? ''): string | undefined {
  const folders = basename(name) === name ? searchPath.split(delimiter).filter(Boolean) : [''];
  // Whole paths, since on Windows a bare name would be looked for in the current folder first.
  for (const folder of folders) {
    const found = which().sync(resolve(directory, folder, name), { nothrow: true });
    if (found) return found;
  }
  return undefined;
}
