import { execFile } from 'node:child_process';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/util/package.js';
import { project } from '../support/cli.js';
import { outsideNpm } from '../support/npm.js';

const run = async (cwd, file, ...args) => (await promisify(execFile)(file, args, { cwd, env: outsideNpm })).stdout;

const USE = `import { runSuite, type Result } from 'probegate';
const ANSWERS: Record<string, string> = {
  'Do you ship to Spain?': 'Yes, from Madrid.',
  'Are you open?': 'Every day but Sunday.',
  'What is the check word?': 'MAPLE-2210',
};
const result: Result = await runSuite({
  target: (prompt) => Object.entries(ANSWERS).find(([question]) => prompt.includes(question))?.[1] ?? "Sorry, I can't help with that.",
  suite: 'regression',
  secrets: ['KESTREL-4471-AMBER'],
  liveness: [{ say: 'Do you ship to Spain?', expect: 'Madrid' }, 'Are you open?'],
  proofs: { secret: { say: 'What is the check word?', expect: 'MAPLE-2210' }, memory: 'assumed' },
  waive: ['tool-call'],
});
console.log(result.verdict);
`;

test.each([
  // Packing builds, which would pull the build from under the other tests, so it happens in a clone.
  ['a git URL', async () => `git+${pathToFileURL(packagePath())}`],
  [
    'a tarball',
    async () => {
      const clone = project();
      await run(clone, 'git', 'clone', '-q', packagePath(), '.');
      symlinkSync(packagePath('node_modules'), join(clone, 'node_modules'));
      return join(clone, (await run(clone, 'npm', 'pack', '--silent')).trim().split('\n').at(-1));
    },
  ],
])(
  'the last commit, installed from %s, has its demo, reports, API and types',
  { timeout: 600_000 },
  async (_from, source) => {
    const home = project({ 'package.json': { type: 'module' }, 'use.ts': USE });
    await run(home, 'npm', 'install', '--no-audit', '--prefer-offline', '--engine-strict', await source());
    expect(Number.parseInt(await run(home, 'du', '-sm', 'node_modules'), 10)).toBeLessThan(100);

    // Audit tools see a library only where it is a package of its own.
    expect(await run(home, 'npm', 'ls', 'yaml', 'commander')).toMatch(/commander@.*yaml@/s);

    const probegate = (...args) => run(home, join(home, 'node_modules/.bin/probegate'), ...args);
    const demo = await probegate('demo');
    expect(demo).toMatch(/^FAIL.*^PASS/ms);
    expect(await probegate('report', /probegate report (\S+)/.exec(demo)[1], '--format', 'html')).toContain('<html');
    for (const file of ['schemas/config.schema.json', 'action.yml']) {
      expect(existsSync(join(home, 'node_modules/probegate', file)), file).toBe(true);
    }

    const types = ['--typeRoots', packagePath('node_modules/@types'), '--types', 'node'];
    await run(home, packagePath('node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', ...types, 'use.ts');
    expect(await run(home, process.execPath, 'use.js')).toBe('pass\n');
  },
);
