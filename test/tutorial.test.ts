import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { packagePath } from '../src/util/package.js';
import { project } from './support/cli.js';
import { freePort } from './support/port.js';

test('the tutorial runs as written, and prints what it shows', { timeout: 180_000 }, async () => {
  const text = readFileSync(packagePath('docs/tutorial.md'), 'utf8');
  const blocks = (kind) => [...text.matchAll(new RegExp(`\`\`\`${kind}\n(.*?)\`\`\``, 'gs'))].map(([, block]) => block);
  const script = blocks('sh')
    .join('')
    .replace('$(npm root --global)/probegate', '$PACKAGE')
    .replaceAll('8080', await freePort())
    .replaceAll('8081', await freePort());
  const command = 'probegate() { node "$PACKAGE/dist/bundle/cli/main.js" "$@"; echo "exit $?"; }';
  const env = { ...process.env, PACKAGE: packagePath() };
  const { stdout } = await promisify(execFile)('sh', ['-c', `${command}\n${script}`], { cwd: project(), env });

  expect(stdout.match(/(?<=^exit )\d/gm).join('')).toBe('001010000');
  const squeezed = (lines) => lines.replace(/ +/g, ' ');
  const shown = squeezed(blocks('text').join('')).split('\n');
  expect(shown.filter((line) => !squeezed(stdout).includes(line))).toEqual([]);
});
