import { resolve } from 'node:path';
import type { fetch } from 'undici';
import type { Credentials } from '../core/credentials.js';
import { LIMITS } from '../core/limits.js';
import type { Network } from '../core/network.js';
import { namesCredential } from '../util/credential-names.js';
import { UsageError } from '../util/errors.js';
import { readText } from '../util/files.js';

/** What hooks and bait are made with. Making them opens no port and runs nothing. */
export interface DeliveryEnvironment {
  /** The config's folder, which paths are relative to. */
  directory: string;
  network: Network;
  credentials: Credentials;
  /** Seconds a request. */
  timeout: number;
  retries: number;
  findProgram(name: string, directory: string): string | undefined;
  /** For what the user must hear when no trial is there to carry it. */
  warn(message: string): void;
}

/** Checks an address against the scope, notes its credentials, and gives the `fetch` that reaches it. */
export function fetchFor(
  { url, headers = {}, ca_file }: { url: string; headers?: Record<string, string>; ca_file?: string },
  field: string,
  { directory, network, credentials }: DeliveryEnvironment,
): typeof fetch {
  const { searchParams, password } = URL.canParse(url) ? new URL(url) : { searchParams: [], password: '' };
  for (const [name, value] of [...Object.entries(headers), ...searchParams]) {
    if (namesCredential(name)) credentials.add(value);
  }
  network.check(url, `${field}.url`);
  if (password || !/^https?:/i.test(url)) {
    const message = 'must begin with http:// or https://, and hold no password. Put credentials under `headers`';
    throw new UsageError([{ field: `${field}.url`, message }]);
  }
  return network.fetch({ ca: ca_file && readText(resolve(directory, ca_file), LIMITS.configBytes) });
}

export function programOf(name: string | undefined, field: string, environment: DeliveryEnvironment): string {
  const program = environment.findProgram(name ?? '', environment.directory);
  if (program) return program;
  const message = `"${name}" is not a program on PATH, nor the path of one`;
  throw new UsageError([{ field: `${field}.command`, message }]);
}
