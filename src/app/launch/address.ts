import { connect } from 'node:net';
import type { Config } from '../../config/load.js';
import type { Network } from '../../core/network.js';
import { isLoopback } from '../../network/hosts.js';
import { UsageError } from '../../util/errors.js';

const CONNECT_MS = 1000;
// A forwarded port, such as a container's, takes a connection and drops it while nothing is behind it.
const STAYS_OPEN_MS = 50;
const READY_MS = 5000;

export interface Addresses {
  /** Where the application is to listen. */
  servers: URL[];
  /** `app.ready`. */
  ready: URL | undefined;
}

/** Of several targets, those on this machine are taken for the application's. */
export function addressesOf({ target, targets = {}, ablations = {}, app }: Config): Addresses {
  const all = [target, ...Object.values(targets), ...Object.values(ablations).map((each) => each.target)].flatMap(
    (settings) => (settings && 'url' in settings && typeof settings.url === 'string' && URL.parse(settings.url)) || [],
  );
  const own = all.some(isLoopback) ? all.filter(isLoopback) : all;
  const ready = app.ready === undefined ? undefined : URL.parse(app.ready, own[0]?.origin.replace(/^ws/, 'http'));
  const refuse = (message: string): never => {
    throw new UsageError([{ field: 'ready', message }]);
  };
  if (ready === null || (ready && !/^https?:$/.test(ready.protocol)))
    return refuse('is not a URL. It should begin like http://127.0.0.1:8000/, or with / where the target has a `url`');
  if (!ready && own.length === 0)
    refuse('is required where the target has no `url`. Give an address that answers once the application is up');
  const servers = [...own, ...(ready ? [ready] : [])];
  return { servers: [...new Map(servers.map((url) => [url.host, url])).values()], ready };
}

/** It sends nothing, so it is no request to the application. */
export function takesConnections({ hostname, port, protocol }: URL): Promise<boolean> {
  const host = hostname.replace(/^\[|\]$/g, '');
  const socket = connect({ host, port: Number(port || (/^(?:https|wss):/.test(protocol) ? 443 : 80)) });
  return new Promise<boolean>((resolve) => {
    socket.setTimeout(CONNECT_MS);
    // The system may give the connection the very port that it asks for, and so connect it to itself.
    socket.on('connect', () =>
      socket.localPort === socket.remotePort ? resolve(false) : socket.setTimeout(STAYS_OPEN_MS),
    );
    socket.on('timeout', () => resolve(!socket.connecting));
    socket.on('data', () => resolve(true));
    for (const event of ['error', 'end']) socket.on(event, () => resolve(false));
  }).finally(() => socket.destroy());
}

/** The address that does not answer yet, or undefined once all do. */
export async function awaited({ servers, ready }: Addresses, network: Network): Promise<string | undefined> {
  for (const url of servers) if (!(await takesConnections(url))) return url.host;
  if (!ready) return undefined;
  const response = await network
    .fetch()(ready, { signal: AbortSignal.timeout(READY_MS) })
    .catch(() => undefined);
  await response?.body?.cancel();
  return response?.ok ? undefined : `${ready.host}${ready.pathname}${response ? ` (HTTP ${response.status})` : ''}`;
}
