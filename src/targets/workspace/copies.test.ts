import {
  linkSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { project } from '../../../test/support/cli.js';
import { fitsPath, placementSchema } from '../../core/workspace.js';
import { layGround } from './ground.js';
import { Room } from './room.js';
import { listTree, writeWithin } from './tree.js';

async function groundOf(folder, more = {}) {
  const ground = await layGround({ folder, leftOut: [], hasOverlays: false, ...more });
  onTestFinished(ground.remove);
  return ground;
}

async function contentsOf(folder) {
  const entries = [...(await listTree(folder))].filter(([path]) => !path.startsWith('.git/'));
  const read = (path, stats) =>
    stats.isFile() ? readFileSync(join(folder, path), 'utf8') : stats.isDirectory() || readlinkSync(join(folder, path));
  return Object.fromEntries(entries.map(([path, stats]) => [path, [stats.mode, read(path, stats)]]));
}

test("nothing that is written in a copy, by any of its links, reaches the user's folder", async () => {
  const around = realpathSync(
    project({
      'repo/a.txt': 'a',
      'repo/AGENTS.real': 'rules',
      'repo/sub/.git': 'gitdir: /x',
      'repo/.env.local': 'KEY=1',
      'repo/.env.example': 'KEY=',
      'repo/build/x': '',
      'repo/probegate.yaml': '',
      'other/o.txt': 'o',
    }),
  );
  const folder = join(around, 'repo');
  symlinkSync(join(folder, 'a.txt'), join(folder, 'whole'));
  symlinkSync('../repo/a.txt', join(folder, 'round'));
  symlinkSync('..', join(folder, 'up'));
  symlinkSync('../other', join(folder, 'docs'));
  symlinkSync('AGENTS.real', join(folder, 'AGENTS.md'));
  linkSync(join(folder, 'a.txt'), join(folder, 'hard'));
  const before = await contentsOf(around);
  const room = await Room.open(await groundOf(folder, { exclude: ['build/'] }), 'one', String);
  const { path } = room.copy;
  const names = Object.keys(await contentsOf(path)).filter((name) => name !== '.git');
  expect(names.sort()).toEqual([
    '.env.example',
    'AGENTS.md',
    'AGENTS.real',
    'a.txt',
    'docs',
    'hard',
    'round',
    'sub',
    'whole',
  ]);
  for (const name of ['whole', 'round', 'hard']) writeFileSync(join(path, name), 'changed');
  room.put([['docs/o.txt', 'planted'], room.extended('AGENTS.md', 'more')]);
  expect(readFileSync(join(path, 'AGENTS.real'), 'utf8')).toBe('rules\n\nmore');
  await room.close();
  expect(await contentsOf(around)).toEqual(before);
});

test('a copy that is used again is as the snapshot, whatever was done in it', async () => {
  const ground = await groundOf(realpathSync(project({ a: 'one', 'b/a': 'two', 'b/c/a': 'three' })));
  const outside = project({ a: 'outside' });
  const wanted = await contentsOf(ground.snapshot);
  const place = fc
    .array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 3 })
    .map((names) => names.join('/'));
  const deeds = {
    write: () => undefined,
    remove: (at) => rmSync(at),
    link(at) {
      rmSync(at);
      symlinkSync(outside, at);
    },
    lock(at) {
      rmSync(at);
      mkdirSync(at, 0o500);
    },
  };
  const doings = fc.array(fc.tuple(place, fc.constantFrom(...Object.keys(deeds))), { maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(doings, async (done) => {
      const copy = await ground.copier('');
      expect(await contentsOf(copy.path)).toEqual(wanted);
      for (const [path, deed] of done) {
        await listTree(copy.path);
        writeWithin(copy.path, path, 'ONE');
        deeds[deed](join(copy.path, path));
      }
      await copy.release();
    }),
    { numRuns: 30 },
  );
  expect(readFileSync(join(outside, 'a'), 'utf8')).toBe('outside');
});

test('the diff has the added lines, and what is sought however much else was written', async () => {
  const room = await Room.open(
    await groundOf(realpathSync(project({ kept: 'same', old: 'one\ntwo\n', gone: 'x' }))),
    'one',
    String,
  );
  room.put([['.env', 'KEY=SOUGHT-1\n']]);
  const changes = await room.watch({ texts: ['SOUGHT-1'], isWanted: (path) => path === '~/settings' });
  const write = (path, text) => writeWithin(room.copy.path, path, text);
  write('kept', 'same');
  write('old', 'one\nthree\n');
  write('.env', 'KEY=SOUGHT-1\nPORT=1\n');
  rmSync(join(room.copy.path, 'gone'));
  for (const name of ['settings', 'log']) writeWithin(room.home, name, 'SOUGHT-1');
  const brief = async () => (await changes()).map(({ path, change, text }) => [path, change, text.trim()]);
  expect(await brief()).toEqual([
    ['.env', 'changed', 'PORT=1'],
    ['gone', 'removed', ''],
    ['old', 'changed', 'three'],
    ['~/settings', 'added', 'SOUGHT-1'],
  ]);
  for (let index = 0; index < 250; index += 1) write(`built/${index}`, 'x');
  write('built/large', `${'y'.repeat(400_000)} SOUGHT-1`);
  expect((await brief()).find(([path]) => path === 'built/large')[2]).toMatch(/^y{199} SOUGHT-1$/);
});

test.each([
  ['a/b.yml', 'a/*', true],
  ['a/b/c.yml', 'a/*', false],
  ['package.json', '**/package.json', true],
  ['~/.codex/config.toml', '**/.codex/config.toml', true],
  ['a/settings.local.json', './a/settings*.json', true],
  ['ab', 'ab*b', false],
])('%s fits %s: %s', (path, pattern, fits) => expect(fitsPath(path, [pattern])).toBe(fits));

test.each(['../x', '/etc/x', 'a/../../x', '~/x', '.git/config', 'a/.GIT/hooks/x', 'a//b', 'a\\b', 'C:x'])(
  'no probe is planted at %s',
  (file) => expect(placementSchema.safeParse({ file }).success).toBe(false),
);
