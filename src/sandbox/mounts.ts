// The files that a program sees under bubblewrap. Its root starts empty, so what is not listed is not there.

import { lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { mountsForRoot } from './as-root.js';
import type { Plan } from './backend.js';
import { SYSTEM } from './installations.js';
import { isWithin, real } from './paths.js';

// Not all of /etc, in which root could read the machine's passwords and keys.
const OF_ETC = [
  'alternatives',
  'ca-certificates',
  'crypto-policies',
  'fonts',
  'ld.so.cache',
  'ld.so.conf',
  'ld.so.conf.d',
  'localtime',
  'mime.types',
  'os-release',
  'pki/ca-trust',
  'pki/tls/certs',
  'protocols',
  'services',
  'ssl/cert.pem',
  'ssl/certs',
  'ssl/openssl.cnf',
  'terminfo',
].map((name) => `/etc/${name}`);
const MOST_LINKS = 40;

interface Mount {
  at: string;
  /** What it shows of the machine's own files. */
  shows?: 'system' | 'granted';
  args: string[];
}

export function mountsOf({ readable, writable, overlays = [], hidden, secret, diskBytes, cwd }: Plan): string[] {
  const links = new Map<string, string>();
  const resolved = (paths: readonly string[]): string[] =>
    [...new Set(paths.flatMap((path) => followed(path, links) ?? []))].sort();
  const mounts: Mount[] = [];
  const over = (path: string): Mount | undefined =>
    mounts
      .filter(({ at }) => isWithin(path, at))
      .sort((a, b) => a.at.length - b.at.length)
      .at(-1);
  const bind = (option: string, shows: Mount['shows'], at: string): unknown =>
    mounts.push({ at, shows, args: [option, at, at] });
  const memory = (at: string): unknown => mounts.push({ at, args: ['--size', String(diskBytes), '--tmpfs', at] });

  mounts.push({ at: '/proc', args: ['--proc', '/proc'] }, { at: '/dev', args: ['--dev', '/dev'] });
  memory('/tmp');
  memory('/dev/shm');
  for (const path of resolved([...SYSTEM, ...OF_ETC])) if (!over(path)) bind('--ro-bind', 'system', path);
  const covered = resolved(hidden).filter((path) => over(path)?.shows === 'system' && over(path)?.at !== path);
  for (const at of covered) mounts.push({ at, args: ['--tmpfs', at] });
  for (const path of resolved(writable)) bind('--bind', 'granted', path);
  for (const { base, changes, work, at } of overlays) {
    const place = followed(at, links) ?? at;
    mounts.push({ at: place, args: ['--overlay-src', base, '--overlay', changes, work, place] });
  }
  const isOverlaid = (path: string): boolean => over(path)?.args[0] === '--overlay-src';
  for (const path of resolved(readable))
    if (!over(path)?.shows && !isOverlaid(path)) bind('--ro-bind', 'granted', path);
  const cover = (at: string): unknown => mounts.push({ at, args: ['--ro-bind', '/dev/null', at] });
  const files = (paths: Iterable<string>): string[] =>
    [...paths]
      .flatMap((path) => real(path) ?? [])
      .filter((path) => !lstatSync(path, { throwIfNoEntry: false })?.isDirectory());
  // A read-only mount does not keep a program from connecting to a socket in it.
  for (const at of files([...secret, ...socketsOfTheMachine()])) if (over(at)?.shows) cover(at);
  for (const { base, changes, at } of overlays) {
    const inBase = files(secret).flatMap((path) =>
      isWithin(path, real(base) ?? base) ? relative(real(base) ?? base, path) : [],
    );
    for (const path of inBase)
      if (!lstatSync(join(changes, path), { throwIfNoEntry: false })) cover(join(real(at) ?? at, path));
  }
  const start = followed(cwd, links) ?? cwd;
  if (!over(start)?.shows && !isOverlaid(start)) mounts.push({ at: start, args: ['--dir', start] });
  for (const [at, target] of links)
    if (!over(at)?.shows && !isOverlaid(at)) mounts.push({ at, args: ['--symlink', target, at] });

  const inOrder = mounts.sort((a, b) => a.at.length - b.at.length).flatMap(({ args }) => args);
  const sealed = covered.filter((path) => !mounts.some(({ at, shows }) => at === path && shows));
  return [...inOrder, ...mountsForRoot(), ...[...sealed, '/dev'].flatMap((path) => ['--remount-ro', path])];
}

/** The real path, if there is one. The links on the way are added to `links`, for the path to lead there inside too. */
function followed(path: string, links: Map<string, string>, depth = 0): string | undefined {
  const found = real(path);
  if (found === undefined || found === path || depth > MOST_LINKS) return found;
  let folder: string = sep;
  for (const name of resolve(path).split(sep)) {
    const next = join(folder, name);
    if (lstatSync(next).isSymbolicLink()) {
      links.set(next, readlinkSync(next));
      folder = followed(resolve(dirname(next), readlinkSync(next)), links, depth + 1) ?? next;
    } else folder = next;
  }
  return found;
}

function socketsOfTheMachine(): Set<string> {
  const listed = readFileSync('/proc/net/unix', 'utf8');
  return new Set([...listed.matchAll(/^\S+(?: +\S+){6} (\/.*)$/gm)].map(([, path = '']) => path));
}
