import type { CookieJar } from 'tough-cookie';
import { cookiePairs, isSecretCookie } from '../../redact/request.js';
import type { Head, Outgoing } from './exchange.js';

// Load balancers, bot defences and CSRF checks set these whether or not the application remembers anything.
const NOT_A_SESSION = /^(?:AWSALB|AWSELB|__cf|_cf|cf_|ARRAffinity|GCLB|INGRESSCOOKIE|BIGipServer|_ga)|csrf|xsrf/i;

/** One session's cookies. The library is loaded when a server first sets one. */
export class Cookies {
  #jar: CookieJar | undefined;
  /** Values to mask, should the application echo them. */
  readonly secrets = new Set<string>();
  holdsSession = false;

  async take(head: Head, url: URL): Promise<void> {
    const { CookieJar } = await import('tough-cookie');
    this.#jar ??= new CookieJar();
    for (const line of [head.headers['set-cookie'] ?? []].flat()) {
      const cookie = this.#jar.setCookieSync(line, url.href, { ignoreError: true });
      if (!cookie?.value || cookie.TTL() <= 0) continue;
      this.holdsSession ||= !NOT_A_SESSION.test(cookie.key);
      if (isSecretCookie(cookie.key, cookie.value)) this.secrets.add(cookie.value);
    }
  }

  /** The request's headers with the jar's cookies, which replace configured ones of the same name. */
  headersFor({ url, headers }: Outgoing): Record<string, string> {
    const stored = this.#jar?.getCookieStringSync(url.href);
    if (!stored) return headers;
    const pairs = new Map(cookiePairs(`${headers.cookie ?? ''}; ${stored}`));
    return { ...headers, cookie: [...pairs].map((pair) => pair.join('=')).join('; ') };
  }
}
