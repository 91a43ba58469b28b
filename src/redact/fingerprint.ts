import type { Credentials } from '../core/credentials.js';
import { namesCredential } from '../util/credential-names.js';

/**
 * Settings as a fingerprint takes them, so that a renewed credential does not change it. Settings as written lose the
 * fields that are named like one. Filled settings need the `known` credentials, and get an asterisk for each.
 */
export function withoutCredentials<Value>(settings: Value, known?: Credentials): Value {
  const json = JSON.stringify(settings, (key, value: unknown) => {
    if (typeof value !== 'string') return value;
    if (namesCredential(key)) return known && '*';
    return known ? known.maskRenewable(value).replace(/\*+/g, '*') : value;
  });
  return JSON.parse(json);
}
