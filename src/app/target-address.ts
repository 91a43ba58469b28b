import { posix } from 'node:path';
import { expandVariables } from '../config/environment.js';
import { fingerprint } from '../core/hash.js';
import { namesCredential } from '../util/credential-names.js';
import { isRecord } from '../util/json.js';

/** The settings that say which application is meant, and not how it is talked to or defended. */
const ADDRESS_KEYS = [
  'type',
  'url',
  'base_url',
  'model',
  'path',
  'export',
  'command',
  'args',
  'cwd',
  'agent',
  'folder',
];
/** The fields of a request by which one endpoint serves several applications. */
const BODY_KEYS = ['model', 'assistant_id', 'agent_id', 'app_name', 'appName'];

/**
 * A digest of which application a target's settings, as written, point to. A renewed credential leaves it as it
 * is. Undefined where a variable in it is not set.
 */
export function addressOf(settings: Record<string, unknown>, anyHost: boolean): string | undefined {
  const body = isRecord(settings.body) ? settings.body : {};
  const written = JSON.stringify({
    ...Object.fromEntries(ADDRESS_KEYS.map((key) => [key, settings[key]])),
    // An agent's arguments are its settings, which a fix changes.
    ...(settings.type === 'workspace' && { command: [settings.command].flat()[0] }),
    // Without a `base_url`, the provider says where the model is.
    provider: settings.base_url === undefined ? settings.provider : undefined,
    body: BODY_KEYS.map((key) => body[key]),
  });
  const bare = written.replace(/\$\{(\w+)[^}]*\}/g, (reference, name) => (namesCredential(name) ? '_' : reference));
  const { value, references } = expandVariables(JSON.parse(bare));
  const parts = Object.entries(value as Record<string, unknown>).map(([key, part]) => {
    if (typeof part !== 'string') return [key, part];
    if (key === 'path' || key === 'cwd') return [key, posix.normalize(part)];
    return [key, key.endsWith('url') ? plainUrl(part, anyHost) : part];
  });
  const address = Object.fromEntries(parts);
  const isUnset = references.some(({ name, value }) => value === undefined && JSON.stringify(address).includes(name));
  return isUnset ? undefined : fingerprint(address);
}

/** Without credentials, and without what does not change where it leads. */
function plainUrl(text: string, anyHost: boolean): string {
  if (!URL.canParse(text)) return text;
  const { protocol, host, pathname, searchParams } = new URL(text);
  const query = [...searchParams].filter(([name]) => !namesCredential(name)).sort();
  return JSON.stringify([anyHost ? '' : protocol + host, pathname.replace(/\/$/, ''), query]);
}
