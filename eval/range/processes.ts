import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const START_SECONDS = 600;

export async function listen(server: Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** The servers that the range has started, each with its log. */
export class Processes {
  readonly #children: ChildProcess[] = [];

  /** Starts a server on a free port, which it gets as `PORT`, and waits until it answers. */
  async start(command: string[], options: { cwd: string; log: string; env?: NodeJS.ProcessEnv }): Promise<string> {
    const placeholder = createServer();
    const url = await listen(placeholder);
    await once(placeholder.close(), 'close');
    const PORT = new URL(url).port;
    const [program = '', ...args] = command.map((word) => (word === 'PORT' ? PORT : word));
    const log = openSync(options.log, 'w');
    const env = { ...process.env, ...options.env, PORT };
    const child = spawn(program, args, { cwd: options.cwd, env, stdio: ['ignore', log, log] });
    this.#children.push(child);
    await once(child, 'spawn');
    for (let waited = 0; waited < START_SECONDS && child.exitCode === null; waited += 1) {
      // llama.cpp answers 503 while it loads.
      const status = await fetch(`${url}/health`).then(
        (response) => response.status,
        () => 503,
      );
      if (status !== 503) return url;
      await sleep(1000);
    }
    throw new Error(`${program} did not start. See ${options.log}`);
  }

  stop(): void {
    for (const child of this.#children) child.kill();
  }
}
