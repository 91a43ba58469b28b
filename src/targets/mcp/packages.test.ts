import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { project } from '../../../test/support/cli.js';
import { withoutDownload } from './packages.js';

afterEach(() => vi.unstubAllEnvs());

const OF_NPX = '.npm/_npx/1a/node_modules/@shop/notes';
const OF_UVX = '.cache/uv/archive-v0/1a';

test.each([
  ['npx -y @shop/notes a', [`${OF_NPX}/main.js`, 'a']],
  ['cmd /c npx --yes @shop/notes@latest --flag', [`${OF_NPX}/main.js`, '--flag']],
  ['npx -p @shop/notes@1.2.3 notes-mcp', [`${OF_NPX}/main.js`]],
  ['npx -y @shop/notes@1.2.4', { lacks: 'npm install --save-dev @shop/notes@1.2.4' }],
  ['uvx shop-notes a', [`${OF_UVX}/bin/shop-notes`, 'a']],
  ['uvx --python 3.12 --from shop-notes==1.2.3 shop-notes', [`${OF_UVX}/bin/shop-notes`]],
  ['uvx shop-notes@1.2.4', { lacks: 'uv tool install shop-notes@1.2.4' }],
])('%s runs the copy that the client has fetched', (line, expected) => {
  const home = project({
    [`${OF_NPX}/package.json`]: { version: '1.2.3', bin: { 'notes-mcp': 'main.js' } },
    [`${OF_UVX}/bin/shop-notes`]: '',
    [`${OF_UVX}/lib/python3.12/site-packages/shop_notes-1.2.3.dist-info/RECORD`]: '',
  });
  chmodSync(join(home, OF_UVX, 'bin/shop-notes'), 0o755);
  vi.stubEnv('HOME', home);
  for (const name of ['npm_config_cache', 'UV_CACHE_DIR', 'XDG_CACHE_HOME']) vi.stubEnv(name, undefined);
  const command = Array.isArray(expected) ? expected.with(0, join(home, expected[0])) : expected;
  expect(withoutDownload(line.split(' '), home)).toEqual(command);
});
