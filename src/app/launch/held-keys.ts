import { unescape as unescapeUrl } from 'node:querystring';
import type { Variables } from '../../config/environment.js';
import type { HeldKey } from '../../observe/tap/keys.js';
import type { ProviderRoute } from './routes.js';

const BEARER = { header: 'authorization', scheme: 'Bearer ' };
const OPENAI_API = /^(?!.*(?:\/messages|\/v1beta\/models\/))/;
const OWN_API: Record<string, Pick<HeldKey, 'header' | 'scheme' | 'api'>> = {
  ANTHROPIC_API_KEY: { header: 'x-api-key', scheme: '', api: /\/messages/ },
  ANTHROPIC_AUTH_TOKEN: { ...BEARER, api: /\/messages/ },
  AZURE_OPENAI_API_KEY: { header: 'api-key', scheme: '', api: /\/openai\// },
  AZURE_API_KEY: { header: 'api-key', scheme: '', api: /\/openai\// },
  GEMINI_API_KEY: { header: 'x-goog-api-key', scheme: '', api: /\/v1beta\/models\// },
  GOOGLE_API_KEY: { header: 'x-goog-api-key', scheme: '', api: /\/v1beta\/models\// },
};

/** The keys and logins that the tap keeps from a program, and the stand-ins that it gets under the keys' names. */
export function keysToHold(
  routes: readonly ProviderRoute[],
  environment: Variables,
): { keys: HeldKey[]; variables: Variables } {
  const named = [...new Set(routes.flatMap(({ provider }) => provider.keys))].flatMap((name) => {
    const value = environment[name]?.trim();
    const origins = routes.flatMap(
      ({ provider, upstream }) => (provider.keys.includes(name) && upstream?.origin) || [],
    );
    const standIn = `held-by-the-tap-${name.toLowerCase()}`;
    return value
      ? { name, key: { value, standIn, origins, ...(OWN_API[name] ?? { ...BEARER, api: OPENAI_API }) } }
      : [];
  });
  const logins = routes.flatMap(({ upstream: url }): HeldKey | [] => {
    if (!url?.username && !url?.password) return [];
    const value = Buffer.from(`${unescapeUrl(url.username)}:${unescapeUrl(url.password)}`).toString('base64');
    return {
      value,
      standIn: 'held-by-the-tap',
      origins: [url.origin],
      header: BEARER.header,
      scheme: 'Basic ',
      api: /^/,
    };
  });
  return {
    keys: [...logins, ...named.map(({ key }) => key)],
    variables: Object.fromEntries(named.map(({ name, key }) => [name, key.standIn])),
  };
}
