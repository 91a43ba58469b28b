import { unescape as percentDecode } from 'node:querystring';
import type { Credentials } from '../core/credentials.js';
import { namesCredential } from '../util/credential-names.js';
import { readsAsSetting } from './ordinary.js';

const SURELY_SECRET = /passw|passphrase|secret$|token$|authorization$|api.?key$/i;
const RANDOM_LOOKING = /^(?:bearer\s+\S+|(?=.*\d)(?=.*[a-z])[\w+/=.~-]{20,})$/i;
// These look random too, but tell one deployment from another.
const NAMES_A_THING = /(?:id|version|model|deployment|agent|type|accept|host|traceparent)$/i;

/** Registers the credentials that a request's settings hold. */
export function registerRequest(
  { url, headers = {}, body }: { url?: URL; headers?: Record<string, string>; body?: unknown },
  credentials: Credentials,
): void {
  const add = (value: string): void => credentials.add(value.includes('{{') ? undefined : value);
  const visit = (name: string, value: unknown): void => {
    if (typeof value === 'object' && value !== null) {
      for (const [key, inner] of Object.entries(value)) visit(Array.isArray(value) ? name : key, inner);
    } else if (namesCredential(name) && typeof value !== 'boolean') {
      // `auth_mode: password` and `sort_key: created` are settings.
      if (SURELY_SECRET.test(name) || !readsAsSetting(String(value))) add(String(value));
    }
  };
  const lowerCased = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
  const { cookie = '', ...others } = lowerCased;
  const sent = Object.entries(others).concat([...(url?.searchParams ?? [])]);
  for (const [name, value] of sent) {
    visit(name, value);
    if (RANDOM_LOOKING.test(value) && !NAMES_A_THING.test(name)) add(value);
  }
  // A "+" in a query is read as a space, but is echoed as it was written.
  for (const [, name = '', value = ''] of url?.search.matchAll(/([^?&=]+)=([^&]*\+[^&]*)/g) ?? []) visit(name, value);
  if (url) add(percentDecode(url.password));
  visit('', typeof body === 'string' ? fieldsOf(body) : body);
  for (const [name, value] of cookiePairs(cookie)) {
    if (!isSecretCookie(name, value)) continue;
    add(value);
    add(percentDecode(value));
  }
  const basic = /^basic\s+(\S+)$/i.exec(others.authorization ?? '')?.[1];
  if (basic)
    add(
      Buffer.from(basic, 'base64')
        .toString()
        .replace(/^[^:]*:(?=.)|:$/g, ''),
    );
}

function fieldsOf(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return Object.fromEntries(new URLSearchParams(body));
  }
}

export function cookiePairs(header: string): [string, string][] {
  return [...header.matchAll(/([^=;\s]+)=([^;]*)/g)].map(([, name = '', value = '']) => [name, value.trim()]);
}

export function isSecretCookie(name: string, value: string): boolean {
  if (SURELY_SECRET.test(name)) return true;
  return !readsAsSetting(value) && (namesCredential(name) || /sess|sid/i.test(name) || value.length >= 16);
}
