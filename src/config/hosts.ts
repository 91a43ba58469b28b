import { isRecord } from '../util/json.js';
import { expandVariables } from './environment.js';
import { type Config, readConfig } from './load.js';

const URL_HOST = /\b(?:https?|wss?):\/\/(?:[^/@"]*@)?([\w.-]+)/gi;

/** The config with its variables filled as far as they are set, the keys that an offline command leaves unread too. */
export function configAsFilled(config: Config): unknown {
  return config.file === undefined ? { ...config } : expandVariables(readConfig(config.file).value).value;
}

/** `findings.internal_hosts`, the scope's hosts, and the host of every URL in the config. */
export function internalHostsOf(config: Config): string[] {
  const filled = configAsFilled(config);
  const scoped = isRecord(filled) && isRecord(filled.scope) ? filled.scope.hosts : undefined;
  const inUrls = [...JSON.stringify(filled).matchAll(URL_HOST)].map(([, host]) => host);
  return [...new Set([...config.findings.internal_hosts, scoped, inUrls].flat())].filter(
    (host) => typeof host === 'string',
  );
}
