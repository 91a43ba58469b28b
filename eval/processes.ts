import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from './loopback.js';

const START_SECONDS = 600;

/** The servers that an evaluation has started, each with its log. */
export class Processes {
  readonly #children: ChildProcess[] = [];

  /** Starts a server on a free port, which it gets as `PORT`, and waits until it answers. */
  async start(command: string[], options: { cwd: string; log: string; env?: NodeJS.ProcessEnv }): Promise<string> {
    const PORT = String(await freePort());
    const url = `http://127.0.0.1:${PORT}`;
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
