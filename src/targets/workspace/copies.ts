import { lstatSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Overlay } from '../../core/sandbox.js';
import { copyListed, isUnchanged, type Listing, listTree, removeTree } from './tree.js';

/** One trial's copy of the snapshot. */
export interface Copy {
  /** Where the agent sees it. */
  path: string;
  /** The folder that takes what is written. Under an overlay it holds nothing else. */
  written: string;
  overlay?: Overlay;
  /** Once nothing runs in it any more. */
  release(): Promise<void>;
}

/** `own` is an empty folder of the trial's. */
export type Copier = (own: string) => Promise<Copy>;

/** Copies that cost nothing to make, however large the snapshot. */
export function overlaidCopies(base: string, at: string): Copier {
  mkdirSync(at);
  return async (own) => {
    const [changes, work] = [join(own, 'changes'), join(own, 'work')];
    for (const folder of [changes, work]) mkdirSync(folder);
    return { path: at, written: changes, overlay: { base, at, changes, work }, release: async () => undefined };
  };
}

/** Whole copies, as many as run at once. After a trial, what differs from the snapshot is put back. */
export function restoredCopies(base: string, root: string): Copier {
  const idle: { path: string; clean: Listing }[] = [];
  let listing: Promise<Listing> | undefined;
  const make = async (original: Listing): Promise<(typeof idle)[number]> => {
    const path = join(mkdtempSync(join(root, 'copy-')), 'repo');
    mkdirSync(path);
    await copyListed(original, base, path);
    return { path, clean: await listTree(path) };
  };
  const restore = async (path: string, clean: Listing, original: Listing): Promise<void> => {
    const kept = new Set(['']);
    for (const [name, stats] of await listTree(path)) {
      // What a removed folder held is gone with it.
      if (!kept.has(name.slice(0, Math.max(0, name.lastIndexOf('/'))))) continue;
      if (isUnchanged(clean.get(name), stats)) kept.add(name);
      else rmSync(join(path, name), { recursive: true, force: true });
    }
    const lost = [...original].filter(([name]) => !kept.has(name));
    await copyListed(lost, base, path);
    for (const [name] of lost) clean.set(name, lstatSync(join(path, name)));
  };
  return async () => {
    listing ??= listTree(base);
    const original = await listing;
    const { path, clean } = idle.pop() ?? (await make(original));
    const release = (): Promise<void> =>
      restore(path, clean, original).then(
        () => void idle.push({ path, clean }),
        () => removeTree(path),
      );
    return { path, written: path, release };
  };
}
