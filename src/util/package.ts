import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);

export const VERSION = (require('probegate/package.json') as { version: string }).version;

/** The path of a file that ships in the package, such as `library`. */
export function packagePath(...parts: string[]): string {
  return join(dirname(require.resolve('probegate/package.json')), ...parts);
}
