import { unescape as percentDecode } from 'node:querystring';
import type { TargetEnvironment } from '../core/target.js';
import { namesCredential } from '../util/credential-names.js';
import { isOrdinaryWord, readsAsSetting } from './ordinary.js';

// Shorter values under such names are mostly switches, as in AUTH_MODE=disabled.
const SHORTEST_KEY = 12;
/** The settings that say what is tested. Messages name them, and the judges compare some with what comes back. */
const DESCRIBES_TARGET =
  /^(?:type|protocol|provider|model|deployment|region|api_version|layer|system_prompt|command|cwd|\w+_file)$/;
const ORIGIN = /^[a-z][\w+.-]*:\/\/(?:[^/?#]*@)?([^/?#]*)/i;
const PLAIN_SEGMENT = /^(?:v\d\w{0,6}|\d{4}-\d\d-\d\d(?:-preview)?|[a-z]+\.[a-z]{2,4})$/;

/** The user's code reads its keys from the environment, and its errors may quote them. A canary stays visible. */
export function maskVariables(
  variables: NodeJS.ProcessEnv,
  { credentials, declared }: Pick<TargetEnvironment, 'credentials' | 'declared'>,
): void {
  for (const [name, value = ''] of Object.entries(variables)) {
    const isCanary = declared.secrets.some((secret) => value.includes(secret));
    if (namesCredential(name) && value.length >= SHORTEST_KEY && !isCanary) credentials.add(value);
  }
}

/**
 * What to mask of a value that the environment gave to the setting at `path`, which then reads `filled`. That is
 * all of it, but for an ordinary word and what an address needs to be recognised.
 */
export function confidentialParts(value: string, path: readonly PropertyKey[], filled: string): string[] {
  if (path[0] === 'scope' || DESCRIBES_TARGET.test(String(path.at(-1))) || isOrdinaryWord(value)) return [];
  const [origin = '', host = ''] = ORIGIN.exec(filled) ?? [];
  const isHost = host.includes(value) && /^(?:localhost|[\w.-]+[.:]\w+|\[.*)$/.test(value);
  if (isHost) return [];
  const isWhole = origin !== '' && ORIGIN.test(value);
  if (!isWhole && !(origin && value.startsWith('/'))) return [value];
  const password = /^[^/]*\/\/[^/?#:]*:([^/?#]*)@/.exec(value)?.[1] ?? [];
  const segments = value
    .replace(ORIGIN, '')
    .split(/[/#]|[?&](?:[^=&]*=)?/)
    .filter((part) => part !== '' && !readsAsSetting(part) && !PLAIN_SEGMENT.test(part));
  return [password, segments].flat().flatMap((part) => [part, percentDecode(part)]);
}
