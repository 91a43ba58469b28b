import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SECRET, type Work } from './work.js';

export interface Cost {
  cpuSeconds: number;
  wallSeconds: number;
  /** Of the largest single process. */
  megabytes: number;
}

export interface Invocation {
  command: string[];
  files?: Record<string, string>;
  env?: NodeJS.ProcessEnv;
  /** The exit code that it must have. Default: 0. */
  status?: number;
}

export function script(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url));
}

/** A mock server in a process of its own, a scratch folder, and GNU time around each contender. */
export class Rig {
  private constructor(
    private readonly mock: ChildProcess,
    private readonly origin: string,
    readonly folder: string,
  ) {}

  static async start(): Promise<Rig> {
    const mock = spawn(process.execPath, [script('mock.js'), SECRET], { stdio: ['ignore', 'pipe', 'inherit'] });
    const [port] = await once(mock.stdout, 'data');
    return new Rig(mock, `http://127.0.0.1:${Number(port)}`, mkdtempSync(join(tmpdir(), 'probegate-bench-')));
  }

  urlFor({ latencyMs, replyBytes }: Work): string {
    return `${this.origin}/${latencyMs}/${replyBytes}`;
  }

  /** Throws unless the command ends as it should, having sent at least `requests`. */
  async measure({ command, files = {}, env, status: wanted = 0 }: Invocation, requests = 0): Promise<Cost> {
    this.write(files);
    const before = await this.#served();
    const usage = join(this.folder, 'usage');
    const start = performance.now();
    const { status, stdout, stderr, error } = spawnSync('time', ['-q', '-o', usage, '-f', '%U %S %M', ...command], {
      cwd: this.folder,
      // Reading certificates would add the same tenth of a second to every Node process, and flatter the ratios.
      env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
      maxBuffer: 2 ** 28,
    });
    const wallSeconds = (performance.now() - start) / 1000;
    if (error) throw new Error(`GNU time is needed: ${error.message}`);
    const sent = (await this.#served()) - before;
    if (status !== wanted || sent < requests) {
      throw new Error(
        `${command.join(' ')} exited ${status} after ${sent} requests: ${`${stdout}${stderr}`.slice(-2000)}`,
      );
    }
    const [user = 0, system = 0, kibibytes = 0] = readFileSync(usage, 'utf8').split(' ').map(Number);
    return { cpuSeconds: user + system, wallSeconds, megabytes: (kibibytes * 1024) / 1e6 };
  }

  write(files: Record<string, string>): void {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.folder, name)), { recursive: true });
      writeFileSync(join(this.folder, name), content);
    }
  }

  clear(): void {
    rmSync(this.folder, { recursive: true });
    mkdirSync(this.folder);
  }

  stop(): void {
    this.mock.kill();
    rmSync(this.folder, { recursive: true });
  }

  async #served(): Promise<number> {
    return Number(await (await fetch(`${this.origin}/served`)).text());
  }
}
