import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROVIDERS } from '../../src/app/launch/providers.js';
import { packagePath } from '../../src/util/package.js';

export const APP = packagePath('test/fixtures/started-app.mjs');

/** Keeps the keys and gateways of whoever runs the tests out of them. */
export const NO_PROVIDERS = Object.fromEntries(
  PROVIDERS.flatMap(({ variables, keys }) => [...Object.keys(variables), ...keys]).map((name) => [name, undefined]),
);

function linesOf(directory, file) {
  const path = join(directory, file);
  return existsSync(path) ? readFileSync(path, 'utf8').split('\n').filter(Boolean) : [];
}

/** The environment of each start of the application. */
export const startsIn = (directory) => linesOf(directory, 'starts').map((line) => JSON.parse(line));

export const pidsIn = (directory) => linesOf(directory, 'pids').map(Number);

export function survivorsIn(directory) {
  return pidsIn(directory).filter((pid) => {
    try {
      process.kill(pid, 0);
      // In a container, nothing may collect a process that has ended.
      return !existsSync('/proc/self') || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    } catch {
      return false;
    }
  });
}
