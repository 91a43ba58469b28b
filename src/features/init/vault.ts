import { CredentialMasker } from '../../redact/credentials.js';
import { namesCredential } from '../../util/credential-names.js';
import { holdsReference, reference } from './references.js';

const TOKEN_SHAPE =
  /\beyJ[\w-]{8,}\.[\w-]{4,}\.[\w-]*|\b(?:sk|pk|rk|hf|gh[pousr]|xox[abp])[-_](?=[\w-]*\d)[\w-]{16,}|\bAIza[\w-]{30,}/g;
const SURELY_SECRET = /passw|pwd|passphrase|secret$|token$|authorization$|api.?key$|cookie$/i;
const NAMES_NEXT_PART = /^(?:.*(?:token|key|secret|sessionid)s?|auth|t|k|(?:web)?hooks?)$/i;
// A UUID, a long run of letters and digits, or a mixture of cases and digits. A name such as support-bot-v2 is none.
const RANDOM_PART =
  /[\dA-Fa-f]{8}(?:-[\dA-Fa-f]{4}){3}-[\dA-Fa-f]{12}|(?=[A-Za-z]{0,15}\d[\dA-Za-z]{0,15}[A-Za-z])[\dA-Za-z]{16}|^(?=.*\d)(?=.*[a-z][A-Z])(?=.*[A-Z][a-z])[\w%:~.-]{20,}$|(?:[a-z]{1,3}[A-Z]{1,3}){5}|(?:[A-Za-z]{1,3}\d{1,3}){4}/;
const SETTING = /^(?:[A-Z]?[a-z]{1,12}(?:[ _-][a-z]{1,12})?|\d{1,4})$/;

/** Whether a header, parameter or field holds a credential. `sort_key: created` does not. */
export function isCredential(name: string, value: string): boolean {
  return (
    SURELY_SECRET.test(name) || ((namesCredential(name) || /^(?:code|sid|nonce)$/i.test(name)) && !SETTING.test(value))
  );
}

/** Takes credentials out of a request, and gives references to environment variables in their place. */
export class Vault {
  readonly variables = new Map<string, string>();
  readonly credentials = new CredentialMasker();

  /** `taken` are the variables that are set already. */
  constructor(private readonly taken: Readonly<Record<string, string | undefined>>) {}

  /** The value that a variable has already, or is to get. */
  lookUp(name: string): string | undefined {
    return this.variables.get(name) ?? this.taken[name];
  }

  keep(label: string, value: string): string {
    if (value === '' || holdsReference(value) || value.includes('{{')) return value;
    const words = label.replace(/([a-z])([A-Z])/g, '$1_$2').replace(/^x-/i, '');
    const stem = `APP_${words.replace(/[\W_]+/g, '_').replace(/^_|_$/g, '')}`.toUpperCase();
    for (let number = 1; ; number += 1) {
      // The config masks a variable by its name, so the name has to say what it is.
      const numbered = number === 1 ? stem : stem.replace('APP', `APP${number}`);
      const name = namesCredential(numbered) ? numbered : `${numbered}_SECRET`;
      if ((this.variables.get(name) ?? this.taken[name] ?? value) !== value) continue;
      this.variables.set(name, value);
      this.credentials.add(value);
      return reference(name);
    }
  }

  /** Takes out what is a token by its looks, whatever it is called. */
  sweep(text: string): string {
    return text.replace(TOKEN_SHAPE, (token) => this.keep('token', token));
  }

  /** Takes the tokens out of a URL's path: whoever has a webhook's address may call it. */
  sweepAddress(address: string): string {
    const [, origin = '', path = ''] = /^(\w+:\/\/[^/]*)?(.*)$/s.exec(address) ?? [];
    const parts = path.split(/([/;=])/);
    const swept = parts.map((part, index) => {
      const isNamed =
        NAMES_NEXT_PART.test(parts[index - 2] ?? '') && /\d|[a-z][A-Z]|\w{16}/.test(part) && part.length >= 6;
      return isNamed || RANDOM_PART.test(part) ? this.keep('path_token', part) : this.sweep(part);
    });
    return this.sweep(origin) + swept.join('');
  }
}
