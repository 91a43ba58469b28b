import { execFile, spawnSync } from 'node:child_process';
import {
  chmodSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { updateFile, writeAtomically } from '../src/util/files.js';
import { packagePath } from '../src/util/package.js';
import { project } from './support/cli.js';

const script = (body) => [
  '--input-type=module',
  '-e',
  `import { updateFile } from ${JSON.stringify(packagePath('dist/src/util/files.js'))}; ${body}`,
];

test('eight writers at a time lose nothing, though a killed one left its lock', async () => {
  const cwd = project({ 'list.txt': '' });
  const killed = spawnSync(
    process.execPath,
    script(`updateFile('list.txt', 1e6, () => process.kill(process.pid, 9))`),
    { cwd },
  );
  expect([killed.signal, readdirSync(cwd).length]).toEqual(['SIGKILL', 2]);
  const append = script(`for (let n = 0; n < 20; n++) updateFile('list.txt', 1e6, (text) => text + '.')`);
  await Promise.all(Array.from({ length: 8 }, () => promisify(execFile)(process.execPath, append, { cwd })));
  expect([readFileSync(join(cwd, 'list.txt'), 'utf8').length, readdirSync(cwd)]).toEqual([160, ['list.txt']]);
});

test.each([
  ['updateFile', (file) => updateFile(file, 100, () => 'new')],
  ['writeAtomically', (file) => writeAtomically(file, 'new')],
])('%s keeps the mode, and writes through links', (_name, write) => {
  const cwd = project({ private: 'old', shared: 'old' });
  const at = (name) => join(cwd, name);
  chmodSync(at('private'), 0o600);
  symlinkSync('private', at('link'));
  symlinkSync('missing', at('dangling'));
  linkSync(at('shared'), at('hard'));
  for (const name of ['link', 'dangling', 'hard']) write(at(name));
  expect(['private', 'missing', 'shared'].map((name) => readFileSync(at(name), 'utf8'))).toEqual(['new', 'new', 'new']);
  expect([statSync(at('private')).mode & 0o777, lstatSync(at('link')).isSymbolicLink()]).toEqual([0o600, true]);
});

test('an edit that is saved meanwhile is kept', () => {
  const file = join(project({ notes: 'a' }), 'notes');
  updateFile(file, 100, (text) => {
    if (text === 'a') writeFileSync(file, 'ab');
    return `${text}c`;
  });
  expect(readFileSync(file, 'utf8')).toBe('abc');
});
