import { routesOf } from '../../app/launch/routes.js';
import { readDotEnv } from '../../config/dotenv.js';
import { isLoopback } from '../../network/hosts.js';
import type { Drafting } from './http-target.js';
import { reference } from './references.js';
import { isCredential, Vault } from './vault.js';

/** NAME=value before the program, where the shell would not read the value in any way. */
const ASSIGNMENT = /^([A-Za-z_]\w*)=([\w@%+=:,./-]*)\s+/;

export interface StartDraft {
  app: { start: string; env?: Record<string, string> };
  /** Of the models, for the scope. */
  hosts: string[];
  /** The variables that hold the models' keys. */
  keys: string[];
}

/** The `app` keys for a command line, with the models that the environment or the `.env` in `directory` names. */
export function draftStart(typed: string, directory: string, { vault, note }: Drafting): StartDraft {
  let start = typed.trim();
  const given: Record<string, string> = {};
  // Left in the line, a base URL would override the one that leads to the tap. A later command would not get it there.
  for (let found = ASSIGNMENT.exec(start); found && !/[;&|]/.test(start); found = ASSIGNMENT.exec(start)) {
    given[found[1] ?? ''] = found[2] ?? '';
    start = start.slice(found[0].length);
  }
  const environment = { ...readDotEnv(directory).values, ...process.env, ...given };
  const named = routesOf({ environment }).flatMap(({ upstream, ...route }) =>
    upstream && route.namedBy ? { ...route, upstream } : [],
  );
  const env = Object.fromEntries(
    Object.entries(given).map(([name, value]) => [
      name,
      isCredential(name, value) || URL.parse(value)?.password ? vault.keep(name, value) : vault.sweep(value),
    ]),
  );
  // With the address as its default, the config works in another shell and in CI too.
  for (const { variable, namedBy, upstream } of named) {
    const value = environment[variable]?.trim() ?? '';
    const isPlain = !upstream.search && !upstream.username && new Vault({}).sweepAddress(value) === value;
    if (namedBy !== variable || variable in given) continue;
    if (isPlain && !value.includes('}')) env[variable] = reference(`${variable}:-${value}`);
    else env[variable] = reference(variable);
  }
  const remote = named.filter(({ upstream }) => !isLoopback(upstream));
  for (const [host, namedBy] of new Map(remote.map(({ upstream, namedBy }) => [upstream.hostname, namedBy])))
    note(
      `The scope allows the model at ${host}, since ${namedBy} is set. Take it out if the application does not use it`,
    );
  if (named.length === 0) {
    note(
      "No model's key or base URL is in the environment or in .env. Unless the application uses a local Ollama, " +
        "set `tap.upstream` to its model's base URL, and add that host to `scope.hosts`",
    );
  }
  return {
    app: { start: vault.sweep(start), env: Object.keys(env).length > 0 ? env : undefined },
    hosts: named.length > 0 ? named.map(({ upstream }) => upstream.hostname) : ['127.0.0.1'],
    keys: [...new Set(named.flatMap(({ provider }) => provider.keys.filter((key) => environment[key])))],
  };
}
