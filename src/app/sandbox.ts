import { resolve } from 'node:path';
import { DOT_ENV } from '../config/dotenv.js';
import type { Config } from '../config/load.js';
import type { Sandbox } from '../core/sandbox.js';

/** Opens the config's sandbox on first use. */
export function sandboxOf(
  { sandbox: settings, directory, file }: Config,
  alsoSecret: readonly string[] = [],
): () => Promise<Sandbox> {
  let opening: Promise<Sandbox> | undefined;
  const secret = [resolve(directory, DOT_ENV), ...(file ? [resolve(file)] : []), ...alsoSecret];
  return () => {
    opening ??= import('../sandbox/index.js').then(({ openSandbox }) => openSandbox({ settings, directory, secret }));
    return opening;
  };
}
