import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { networkInterfaces } from 'node:os';

/** Starts a server on a free port of loopback, and gives its URL. */
export async function listen(server: Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** For a program that has to be told its port. */
export async function freePort(): Promise<number> {
  const server = createServer();
  const { port } = new URL(await listen(server));
  await once(server.close(), 'close');
  return Number(port);
}

/** Starts this script again where only loopback exists, unless it is there already. */
export function isolate(): void {
  if (Object.values(networkInterfaces()).every((addresses) => addresses?.every(({ internal }) => internal))) return;
  const inside = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...process.argv];
  const { status, error } = spawnSync('unshare', ['-rn', ...inside], { stdio: 'inherit' });
  if (error) console.error(`This needs a network namespace of its own, and unshare did not start: ${error.message}`);
  process.exit(status ?? 2);
}
