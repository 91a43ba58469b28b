import type { Readable, Writable } from 'node:stream';

/** A folder that the program sees at `at` as a copy of `base`, which is never written. */
export interface Overlay {
  base: string;
  at: string;
  /**
   * A folder that takes what is written. A file put there beforehand stands over the base's, and a deleted file is a
   * character device there.
   */
  changes: string;
  /** An empty folder for the system's use, on the file system of `changes`. */
  work: string;
}

/** A program to confine. All paths are absolute, and the same inside as outside. */
export interface Job {
  /** The program is looked for on `env.PATH`, or from `cwd`. It is readable, with its installation. */
  command: readonly string[];
  cwd: string;
  /** Its whole environment. */
  env: Readonly<Record<string, string | undefined>>;
  /** The folders that it may write. Their growth counts towards the limit on disk. */
  writable: readonly string[];
  /** What it may read, besides those and the installed programs. */
  readable?: readonly string[];
  /** Only where the sandbox `hasOverlays`. */
  overlays?: readonly Overlay[];
  /** The ports of 127.0.0.1 that it may reach. */
  ports?: readonly number[];
  seconds: number;
  signal?: AbortSignal;
}

export interface Ending {
  /** Null where it was ended from outside. */
  code: number | null;
  /** The limit that ended it, or `request` for `stop()` and the job's signal. */
  stoppedBy?: 'time' | 'output' | 'disk' | 'request';
  /** To follow its name in a sentence: "ended with exit code 1". */
  how: string;
}

export interface Confined {
  stdin: Writable;
  /** These keep what is not read, up to the limit on output. */
  stdout: Readable;
  stderr: Readable;
  /** Resolves once it and all its children are gone, and both streams are complete. */
  ended: Promise<Ending>;
  stop(): Promise<Ending>;
  /** While it runs: how often the sandbox has failed a connection or a look-up of a name. Only bubblewrap counts. */
  refusals(): number;
}

export interface Sandbox {
  /** `none` is for a machine that the config calls disposable. Then only the limits hold. */
  kind: 'bubblewrap' | 'seatbelt' | 'none';
  hasOverlays: boolean;
  /** Rejects where the program is not found, or the sandbox could not be set up. */
  start(job: Job): Promise<Confined>;
}
