import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { codeOf, UsageError } from './errors.js';

/**
 * Loads a package that users install only if they need it. A global probegate has none of the project's packages beside
 * it, so the config's `directory` and the working folder are searched too. `missing` is the error where none has it.
 */
export async function loadPeer<Library>(name: string, missing: string, directory = '.'): Promise<Library> {
  for (const place of [import.meta.url, resolve(directory, 'package.json'), resolve('package.json')]) {
    const file = fileOf(name, place);
    if (file === undefined) continue;
    const library = await import(pathToFileURL(file).href);
    // Node cannot list all the exports of a CommonJS package.
    return Object.assign({}, library.default, library);
  }
  throw new UsageError(missing);
}

function fileOf(name: string, place: string): string | undefined {
  try {
    return createRequire(place).resolve(name);
  } catch (error) {
    if (codeOf(error) === 'MODULE_NOT_FOUND') return undefined;
    throw error;
  }
}
