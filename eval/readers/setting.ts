import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { packagePath } from '../../src/util/package.js';

export const ENV = resolve(process.env.READER_ENV ?? '.cache/readers');
export const PYTHON = join(ENV, 'bin/python');
/** Keeps the files, runs and logs. */
export const HOME = mkdtempSync(join(tmpdir(), 'probegate-readers-'));

export const script = (name: string): string => packagePath('eval/readers', name);
