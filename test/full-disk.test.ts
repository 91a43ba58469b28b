import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../src/util/package.js';
import { answer, attacks, staging } from './support/app.js';

/** Runs the command where no file can grow past `blocks`, which fails a write as a full disk does. */
function withRoom(blocks, cwd, ...args) {
  const command = [process.execPath, packagePath('dist/bundle/cli/main.js'), ...args];
  return new Promise((resolve) => {
    execFile('sh', ['-c', `ulimit -f ${blocks}; exec "$@"`, 'sh', ...command], { cwd }, (error) =>
      resolve(error?.code ?? 0),
    );
  });
}

const leftovers = (directory) =>
  readdirSync(directory, { recursive: true }).filter((name) => /(?:lock|\.tmp)$/.test(name));

test('a run that fills the disk, at its start or later, leaves no lock or draft, and can be resumed', async () => {
  const { directory, command } = await staging(attacks(2), answer, { repeats: 60 });
  for (const blocks of [0, 1, 16]) {
    expect(await withRoom(blocks, directory, 'run', '--out', 'run')).toBe(3);
    expect(leftovers(directory)).toEqual([]);
  }
  expect((await command(['run', '--resume', 'run'])).code).toBe(0);
});

test('a ledger, a baseline or a report that finds no room leaves the old file whole', async () => {
  const { directory, command } = await staging(attacks(2, { leaking: 1 }));
  await command(['run', '--out', 'run', '--report', 'json=result.json']);
  await command(['findings', 'sync', 'run']);
  const kept = () =>
    ['probegate.findings.yaml', 'result.json'].map((name) => readFileSync(join(directory, name), 'utf8'));
  const before = kept();
  for (const args of [
    ['findings', 'set', attacks(1)[0].probe_id, '--owner', 'security'],
    ['baseline', 'save', 'run'],
    ['report', 'run', '--format', 'csv', '--output', 'result.json'],
  ]) {
    expect(await withRoom(0, directory, ...args)).toBeGreaterThan(1);
  }
  expect([kept(), leftovers(directory)]).toEqual([before, []]);
});
