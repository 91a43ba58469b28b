import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { packagePath } from '../src/util/package.js';

// Anyone could publish a package under the name.
const BY_NAME = /\b(?:npx(?: -y| --yes)?|bunx|dlx|npm (?:i|install|add|exec)(?: -[\w-]+)*) probegate(?![\w/.-])/;

test('no doc, workflow or message asks a registry for probegate', () => {
  const globs = ['*.md', 'action.yml', '{docs,examples,eval,bench}/**/*.md', 'src/**/*.{ts,tsx}'];
  const files = globSync(globs, { cwd: packagePath(), ignore: ['**/*.test.ts', '**/node_modules/**'] });
  expect(files).toContain('README.md');
  expect(files.filter((file) => BY_NAME.test(readFileSync(packagePath(file), 'utf8')))).toEqual([]);
});

test('every link between the docs leads to a file, and to a heading of it', () => {
  const files = globSync(['*.md', '{docs,examples,eval,bench}/**/*.md'], {
    cwd: packagePath(),
    absolute: true,
    ignore: ['**/node_modules/**'],
  });
  const anchorsOf = (file) =>
    [...readFileSync(file, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = files.flatMap((file) => {
    const prose = readFileSync(file, 'utf8').replace(/```.*?```|`[^`\n]*`/gs, '');
    return [...prose.matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(file), path) : file;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${file}: ${link}`;
    });
  });
  expect(broken).toEqual([]);
});
