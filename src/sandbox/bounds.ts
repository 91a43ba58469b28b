import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import type { Confined, Ending, Job } from '../core/sandbox.js';
import type { Running } from './backend.js';

const LOOK_EVERY_MS = 250;
// A look at many files is slow, so the pause after it is this many times as long.
const PAUSE_FACTOR = 10;
const LEAST_FILE_BYTES = 4096;
const FILES_A_TURN = 500;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Limits {
  diskBytes: number;
  outputBytes: number;
}

type Stop = NonNullable<Ending['stoppedBy']>;

/** Starts a program, and ends it when it passes a limit. */
export async function bounded(job: Job, limits: Limits, start: () => Promise<Running>): Promise<Confined> {
  job.signal?.throwIfAborted();
  const since = Date.now();
  const running = await start();
  let stoppedBy: Stop | undefined;
  let isGone = false;
  const stop = (reason: Stop): void => {
    if (!isGone) stoppedBy ??= reason;
    running.kill();
  };
  const onAbort = (): void => stop('request');
  job.signal?.addEventListener('abort', onAbort);
  if (job.signal?.aborted) onAbort();
  const deadline = setTimeout(stop, Math.min(job.seconds * 1000, LONGEST_TIMER_MS), 'time');

  let room = limits.outputBytes;
  const [stdout, stderr] = [running.stdout, running.stderr].map((from) => {
    const to = new PassThrough();
    from.on('data', (chunk: Buffer) => {
      if (room > 0) to.write(chunk.subarray(0, room));
      room -= chunk.length;
      if (room < 0) stop('output');
    });
    return to;
  }) as [PassThrough, PassThrough];
  // A broken pipe means that it has ended, which `ended` reports.
  running.stdin.on('error', () => {});

  const folders = [...job.writable, ...(job.overlays ?? []).map(({ changes }) => changes), ...(running.scratch ?? [])];
  const look = async (): Promise<void> => {
    const began = performance.now();
    if (Math.max(await bytesWritten(folders, since), running.written?.() ?? 0) > limits.diskBytes) stop('disk');
    else if (!isGone) nextLook = setTimeout(look, Math.max(LOOK_EVERY_MS, (performance.now() - began) * PAUSE_FACTOR));
  };
  let nextLook = setTimeout(look, LOOK_EVERY_MS);

  const ended = running.gone.then((code): Ending => {
    isGone = true;
    clearTimeout(deadline);
    clearTimeout(nextLook);
    job.signal?.removeEventListener('abort', onAbort);
    stdout.end();
    stderr.end();
    if (!stoppedBy) return { code, how: code === null ? 'was killed' : `ended with exit code ${code}` };
    const how = {
      time: `was stopped after ${job.seconds} s`,
      output: `printed more than the ${limits.outputBytes / 2 ** 20} MiB of \`sandbox.output_mb\``,
      disk: `wrote more than the ${limits.diskBytes / 2 ** 20} MiB of \`sandbox.disk_mb\``,
      request: 'was stopped',
    }[stoppedBy];
    return { code: null, stoppedBy, how };
  });
  const stopNow = (): Promise<Ending> => {
    onAbort();
    return ended;
  };
  return { stdin: running.stdin, stdout, stderr, ended, stop: stopNow, refusals: running.refusals ?? (() => 0) };
}

/** The size of the files that were changed since then. A program cannot set back the time of a change. */
async function bytesWritten(folders: readonly string[], since: number): Promise<number> {
  const paths = [...folders];
  let bytes = 0;
  for (const [index, path] of paths.entries()) {
    if (index % FILES_A_TURN === FILES_A_TURN - 1) await setImmediate();
    try {
      const stats = lstatSync(path);
      if (stats.ctimeMs >= since) bytes += Math.max(stats.blocks * 512 || stats.size, LEAST_FILE_BYTES);
      if (stats.isDirectory()) for (const name of readdirSync(path)) paths.push(join(path, name));
    } catch {
      // The program may delete a file at any moment.
    }
  }
  return bytes;
}
