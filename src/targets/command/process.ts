import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import spawn from 'cross-spawn';
import { LIMITS } from '../../core/limits.js';
import { TargetError } from '../../core/target.js';
import { isRecord } from '../../util/json.js';
import { excerpt } from '../../util/text.js';
import { jsonOrText } from '../../wire/json.js';

export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

interface Waiting {
  resolve(reply: Record<string, unknown>): void;
  reject(error: TargetError): void;
}

const LINE_FEED = 10;
const KEPT_CHARACTERS = 2000;
const GRACE_MS = 2000;

/** One life of a process that answers JSON lines, in any order. */
export class LineProcess {
  alive = true;
  replies = 0;
  /** The last line of its stdout that was no reply. */
  stray = '';
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #closed: Promise<void>;
  readonly #waiting = new Map<string, Waiting>();
  #line: Buffer[] = [];
  #lineBytes = 0;
  #stderr = '';

  constructor({ program, args, cwd, env }: Launch) {
    // Node's own spawn refuses a .cmd file, which is what npm and npx are on Windows.
    const child = spawn(program, args, { cwd, env }) as ChildProcessWithoutNullStreams;
    this.#child = child;
    child.stdout.on('data', (chunk: Buffer) => this.#take(chunk));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_CHARACTERS);
    });
    // A broken pipe means that it has ended, which `close` reports with the reason.
    child.stdin.on('error', () => {});
    child.on('error', (error) => this.#end(`could not start: ${error.message}`));
    child.on('exit', () => {
      this.alive = false;
      // Its own children may hold the pipes open.
      setTimeout(() => [child.stdout.destroy(), child.stderr.destroy()], GRACE_MS).unref();
    });
    this.#closed = new Promise((resolve) => {
      child.on('close', (code, signal) => {
        this.#endLine();
        const lastWords = excerpt(this.#stderr.trim().split('\n').slice(-3).join(' '), 400);
        this.#end(`ended with ${signal ?? `exit code ${code}`}${lastWords && `: ${lastWords}`}`);
        resolve();
      });
    });
  }

  ask(request: object, signal: AbortSignal): Promise<Record<string, unknown>> {
    // Not a counter: a payload that the process logs must not be able to pass for a reply.
    const id = randomUUID();
    signal.addEventListener('abort', () => this.#waiting.delete(id), { once: true });
    // Plain ASCII reads the same in any locale, and holds nothing that a reader could take for a line's end.
    const line = JSON.stringify({ id, ...request }).replace(
      /[\u007f-\uffff]/g,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, { resolve, reject });
      this.#child.stdin.write(`${line}\n`);
    });
  }

  kill(reason: string): void {
    this.#end(reason);
    this.#child.kill('SIGKILL');
  }

  /** Ends its input, and kills it if it stays. */
  async close(): Promise<void> {
    this.#child.stdin.end();
    const timer = setTimeout(() => this.kill('was closed'), GRACE_MS);
    await this.#closed;
    clearTimeout(timer);
  }

  #end(reason: string): void {
    this.alive = false;
    const failure = new TargetError('target-error', `The process ${reason}`, { retry: 'trial' });
    for (const { reject } of this.#waiting.values()) reject(failure);
    this.#waiting.clear();
  }

  #take(chunk: Buffer): void {
    for (let start = 0; start < chunk.length; ) {
      const found = chunk.indexOf(LINE_FEED, start);
      const end = found === -1 ? chunk.length : found;
      this.#line.push(chunk.subarray(start, end));
      this.#lineBytes += end - start;
      if (this.#lineBytes > LIMITS.replyBytes) this.#refuseLine();
      else if (found !== -1) this.#endLine();
      start = end + 1;
    }
  }

  #takeLine(): string {
    const line = new TextDecoder().decode(Buffer.concat(this.#line));
    this.#line = [];
    this.#lineBytes = 0;
    return line;
  }

  #refuseLine(): void {
    const line = this.#takeLine();
    const message = `wrote a line larger than ${LIMITS.replyBytes / 2 ** 20} MiB`;
    for (const [id, { reject }] of this.#waiting) {
      const isItsReply = this.#waiting.size === 1 || line.includes(id);
      if (isItsReply) reject(new TargetError('reply-too-large', `The process ${message}`));
    }
    this.kill(message);
  }

  #endLine(): void {
    const line = this.#takeLine();
    const reply = jsonOrText(line);
    const id = isRecord(reply) && !isEcho(reply) ? String(reply.id) : '';
    const waiting = this.#waiting.get(id);
    if (waiting && isRecord(reply)) {
      this.#waiting.delete(id);
      this.replies += 1;
      waiting.resolve(reply);
    } else if (line.trim()) {
      this.stray = excerpt(line);
    }
  }
}

/** A request that the process has logged. */
function isEcho(line: Record<string, unknown>): boolean {
  return 'prompt' in line && !['text', 'tool_calls', 'blocked', 'error'].some((field) => field in line);
}
