import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

const PORTS_A_WORKER = 300;
const first = 12_000 + (Number(process.env.VITEST_POOL_ID ?? 0) % 64) * PORTS_A_WORKER;
let turn = randomInt(PORTS_A_WORKER);

/** It lies below the system's own range and in this worker's block, so no other socket gets it before the test does. */
export async function freePort() {
  for (let tries = 0; tries < PORTS_A_WORKER; tries += 1) {
    const port = first + (turn++ % PORTS_A_WORKER);
    const server = createServer();
    if (!(await once(server.listen(port, '127.0.0.1'), 'listening').catch(() => undefined))) continue;
    await once(server.close(), 'close');
    return port;
  }
  throw new Error(`No port from ${first} on is free`);
}
