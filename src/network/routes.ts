import { setMaxListeners } from 'node:events';
import { createRequire } from 'node:module';
import { createSecureContext, rootCertificates } from 'node:tls';
import type * as Undici from 'undici';
import { LIMITS } from '../core/limits.js';
import type { TlsOptions } from '../core/network.js';
import { TargetError } from '../core/target.js';
import { messageOf } from '../util/errors.js';
import { isLoopback } from './hosts.js';

const load = createRequire(import.meta.url);

/** Loaded on use: a run against a function never needs it. */
export function undici(): typeof Undici {
  return load('undici') as typeof Undici;
}

/** A dispatcher that asks `admit` about each origin, then goes directly to loopback and by the proxy variables elsewhere. */
export function guardedDispatcher(tls: TlsOptions, admit: (url: URL) => void): Undici.Dispatcher {
  // These two load in a third of the time of the whole package, and plain HTTP needs no more.
  const Agent = load('undici/lib/dispatcher/agent.js') as typeof Undici.Agent;
  const Pool = load('undici/lib/dispatcher/pool.js') as typeof Undici.Pool;
  // Destroying an agent leaves its unfinished handshakes open, and they would keep the process alive.
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const { cert, key, passphrase } = tls;
  const ca = tls.ca === undefined ? undefined : [...rootCertificates, tls.ca];
  const connect = {
    // Made once: otherwise every connection parses all the root certificates again.
    secureContext: (ca ?? cert) ? createSecureContext({ ca, cert, key, passphrase }) : undefined,
    rejectUnauthorized: tls.verify ?? true,
    signal: closing.signal,
    timeout: 0,
  };
  const options = { connect, headersTimeout: 0, bodyTimeout: 0 };

  class Guarded extends Agent {
    override destroy(): Promise<void> {
      const destroyed = new Promise<void>((resolve) => super.destroy(null, resolve));
      closing.abort();
      return destroyed;
    }
  }

  return new Guarded({
    webSocket: { maxPayloadSize: LIMITS.replyBytes },
    factory(origin) {
      const url = new URL(origin);
      admit(url);
      if (isLoopback(url)) return new Pool(origin, options);
      try {
        return new (undici().EnvHttpProxyAgent)({ ...options, ...proxies(), proxyTls: { ca }, proxyTunnel: false });
      } catch (error) {
        throw new TargetError('connection', `HTTPS_PROXY or HTTP_PROXY cannot be used: ${messageOf(error)}`);
      }
    },
  });
}

/** As in curl, a proxy may be written without its scheme. */
function proxies(): { httpProxy?: string; httpsProxy?: string } {
  const read = (name: string): string | undefined => {
    const value = process.env[name] || process.env[name.toUpperCase()];
    return value && !value.includes('://') ? `http://${value}` : value;
  };
  return { httpProxy: read('http_proxy'), httpsProxy: read('https_proxy') };
}
