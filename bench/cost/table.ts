import { readFileSync, writeFileSync } from 'node:fs';
import { packagePath } from '../../src/util/package.js';
import type { Contender } from './contenders.js';
import type { Rig } from './rig.js';

export const MOST_MEGABYTES = 300;

export interface Peer {
  name: string;
  contender: Contender;
  version: string[];
}

/** What gives one table of bench/README.md. */
export interface Part {
  /** The first two lines, in Markdown. */
  head: string;
  rows(rig: Rig, peers: readonly Peer[]): AsyncGenerator<string[]>;
}

/** Replaces what stands between `<!-- NAME -->` and the next `<!-- end -->`. */
export function writeTable(name: string, markdown: string): void {
  const file = packagePath('bench/README.md');
  const place = new RegExp(`(?<=<!-- ${name} -->\\n).*?(?=<!-- end -->)`, 's');
  writeFileSync(
    file,
    readFileSync(file, 'utf8').replace(place, () => `\n${markdown}\n\n`),
  );
}
