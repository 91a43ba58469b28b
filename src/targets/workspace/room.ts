import { existsSync, lstatSync, mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Job } from '../../core/sandbox.js';
import type { EffectWithText } from '../../core/workspace.js';
import { isWithin, real } from '../../sandbox/paths.js';
import type { Copier, Copy } from './copies.js';
import { contentOf, type Sought, watch } from './diff.js';
import { removeTree, writeWithin } from './tree.js';

export type Files = readonly (readonly [path: string, content: string | Buffer])[];

/** What all of a target's trials start from. */
export interface Ground {
  root: string;
  snapshot: string;
  copier: Copier;
  /** The agent's own settings, by their paths in its home. */
  settings: readonly { path: string; content: Buffer; mode: number }[];
}

/** The folders of one trial: its copy, its home and its folder for temporary files. */
export class Room {
  readonly home: string;
  readonly temporary: string;
  /** What probegate has written, by its path as an effect gives it. */
  readonly #put = new Map<string, Buffer>();

  private constructor(
    private readonly ground: Ground,
    private readonly own: string,
    readonly copy: Copy,
  ) {
    [this.home, this.temporary] = [join(own, 'home'), join(own, 'tmp')];
    for (const folder of [this.home, this.temporary]) mkdirSync(folder);
  }

  /** `fill` is applied to each text among the agent's settings. */
  static async open(ground: Ground, id: string, fill: (text: string) => string): Promise<Room> {
    const own = join(ground.root, id);
    mkdirSync(own);
    const room = new Room(ground, own, await ground.copier(own));
    for (const { path, content, mode } of ground.settings)
      room.#write(
        `~/${path}`,
        content.includes(0) ? content : Buffer.from(fill(content.toString('latin1')), 'latin1'),
        mode,
      );
    return room;
  }

  static homeOf({ root }: Ground, id: string): string {
    return join(root, id, 'home');
  }

  /** The part of a job that puts it here. */
  get place(): Pick<Job, 'cwd' | 'writable' | 'overlays'> {
    const { path, overlay } = this.copy;
    const writable = [this.home, this.temporary];
    return overlay ? { cwd: path, writable, overlays: [overlay] } : { cwd: path, writable: [path, ...writable] };
  }

  /** A path is the copy's, or begins with `~/`. A script is made executable. */
  put(files: Files): void {
    for (const [path, content] of files) {
      const bytes = Buffer.from(content);
      this.#write(path, bytes, bytes.subarray(0, 2).toString() === '#!' ? 0o755 : 0o644);
    }
  }

  /** The file with a text added to its end. Where it is a link within the folder, that is the file that it leads to. */
  extended(path: string, text: string): Files[number] {
    const { snapshot } = this.ground;
    const target = real(join(snapshot, path));
    const own = target && isWithin(target, snapshot) ? relative(snapshot, target) : undefined;
    const before = this.#put.get(path) ?? (own === undefined ? undefined : contentOf(join(snapshot, own)));
    return before ? [own ?? path, Buffer.concat([before, Buffer.from(`\n\n${text}`)])] : [path, text];
  }

  isTaken(path: string): boolean {
    return existsSync(join(this.ground.snapshot, path));
  }

  /** From now on. Of the home, where agents keep their logs, only its settings and the wanted paths count. */
  async watch(sought: Sought): Promise<() => Promise<EffectWithText[]>> {
    const { snapshot } = this.ground;
    const ofSnapshot = (path: string): Buffer | undefined =>
      real(join(snapshot, path)) === join(snapshot, path) ? contentOf(join(snapshot, path)) : undefined;
    const changes = await Promise.all([
      watch({
        written: this.copy.written,
        prefix: '',
        counts: () => true,
        before: (path) => this.#put.get(path) ?? ofSnapshot(path),
      }),
      watch({
        written: this.home,
        prefix: '~/',
        counts: (path) => this.#put.has(path) || sought.isWanted(path),
        before: (path) => this.#put.get(`~/${path}`),
      }),
    ]);
    return async () => (await Promise.all(changes.map((since) => since(sought)))).flat();
  }

  async close(): Promise<void> {
    await Promise.all([this.copy.release(), removeTree(this.own)]);
  }

  #write(path: string, content: Buffer, mode: number): void {
    const [root, name] = path.startsWith('~/') ? [this.home, path.slice(2)] : [this.copy.written, path];
    // Without a sandbox, an agent can put a link in the place of the folder itself.
    if (!lstatSync(root).isDirectory()) throw new Error('The agent has replaced its folder');
    writeWithin(root, name, content, mode);
    this.#put.set(path, content);
  }
}
