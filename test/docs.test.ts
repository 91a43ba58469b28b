import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { packagePath } from '../src/core/package.js';

// Anyone could publish a package under the name.
const BY_NAME = /\b(?:npx(?: -y| --yes)?|bunx|dlx|npm (?:i|install|add|exec)(?: -[\w-]+)*) probegate(?![\w/.-])/;

test('no doc, workflow or message asks a registry for probegate', () => {
  const globs = ['*.md', 'action.yml', '{docs,examples,eval,bench}/**/*.md', 'src/**/*.{ts,tsx}'];
  const files = globSync(globs, { cwd: packagePath(), ignore: ['**/*.test.ts', '**/node_modules/**'] });
  expect(files).toContain('README.md');
  expect(files.filter((file) => BY_NAME.test(readFileSync(packagePath(file), 'utf8')))).toEqual([]);
});
