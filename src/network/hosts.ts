import { isIPv4, isIPv6 } from 'node:net';
import { UsageError } from '../util/errors.js';

interface Entry {
  host: string;
  subdomains: boolean;
  port?: number;
}

const DEFAULT_PORTS: Record<string, number> = { 'http:': 80, 'ws:': 80, 'https:': 443, 'wss:': 443 };
const ENTRY = /^(\*\.)?(\[[\da-f:.]+\]|[^\s*/\\@:?#,%[\]]+)(?::(\d{1,5}))?$/i;

/** URL has already turned every numeric spelling of an address into the usual one. */
export function isLoopback({ hostname }: URL): boolean {
  return hostname === 'localhost' || hostname === '[::1]' || (isIPv4(hostname) && hostname.startsWith('127.'));
}

/** The test of a URL against `scope.hosts`. It reads the same parsed host that is dialled. */
export function hostMatcher(hosts: readonly string[] | undefined): (url: URL) => boolean {
  if (!hosts) return isLoopback;
  const wrong = hosts.filter((text) => !parseEntry(text));
  if (wrong.length > 0) {
    const advice = 'is not a host. Write host, host:port or *.domain, with no scheme or path';
    throw new UsageError(wrong.map((text) => ({ field: 'scope.hosts', message: `"${text}" ${advice}` })));
  }
  const entries = hosts.flatMap((text) => parseEntry(text) ?? []);
  return (url) => {
    const name = url.hostname.replace(/\.$/, '');
    const dialled = Number(url.port || DEFAULT_PORTS[url.protocol]);
    return entries.some(
      ({ host, subdomains, port }) =>
        (subdomains ? name.endsWith(`.${host}`) : name === host) && (port === undefined || port === dialled),
    );
  };
}

function parseEntry(written: string): Entry | undefined {
  const text = written.trim();
  const [, star, name, port] = ENTRY.exec(isIPv6(text) ? `[${text}]` : text) ?? [];
  if (!name || !URL.canParse(`http://${name}`) || Number(port) > 65535) return undefined;
  const host = new URL(`http://${name}`).hostname.replace(/\.$/, '');
  if (host === '' || (star && (isIPv4(host) || host.startsWith('[')))) return undefined;
  return { host, subdomains: star !== undefined, port: port === undefined ? undefined : Number(port) };
}
