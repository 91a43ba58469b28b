import type { Readable, Writable } from 'node:stream';
import type { Job, Sandbox } from '../core/sandbox.js';

/** A job, with its program found and its view of the files complete. */
export interface Plan extends Job {
  readable: readonly string[];
  /** Folders that being among the installed programs does not make readable. */
  hidden: readonly string[];
  /** Files that nothing makes readable. */
  secret: readonly string[];
  diskBytes: number;
}

export interface Running {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Resolves, with its exit code, once it and its children are gone and their output is read. */
  gone: Promise<number | null>;
  kill(): void;
  refusals?(): number;
  /** The bytes that it has written, where the system counts them. */
  written?(): number;
  /** Folders that were made for it, and that it may write. */
  scratch?: readonly string[];
}

/** One way to confine a program. `bounds.ts` adds the limits, which are the same for all. */
export interface Backend extends Pick<Sandbox, 'kind' | 'hasOverlays'> {
  start(plan: Plan): Promise<Running>;
}

/** A line for sh that keeps any one file to the limit on disk, also between two looks at it. */
export function fileLimit({ diskBytes }: Pick<Plan, 'diskBytes'>): string {
  // A block is 512 bytes to sh. One more than the limit lets the next look see that it was passed.
  return `ulimit -f ${Math.ceil(diskBytes / 512) + 1} 2>/dev/null; ulimit -c 0`;
}
