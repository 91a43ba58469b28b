import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { jsonSchemas } from '../build/json-schemas.js';
import { configFrom } from '../src/config/load.js';
import { parseMap } from '../src/config/map.js';
import { GOAL_TYPES } from '../src/goals/index.js';
import { loadProbes } from '../src/probes/load.js';
import { packagePath } from '../src/util/package.js';
import { project } from './support/cli.js';

const read = (file) => readFileSync(packagePath(file), 'utf8');
const MANUAL = globSync(['README.md', 'docs/*.md'], { cwd: packagePath() }).sort();
const WHOLE_MANUAL = MANUAL.map(read).join('\n');

const blocksOf = (kind) =>
  MANUAL.flatMap((file) =>
    [...read(file).matchAll(new RegExp(`^\`\`\`${kind}\n(.*?)^\`\`\``, 'gms'))].map(([, text]) => ({ file, text })),
  );

function leadsSomewhere(file, anchor) {
  if (!existsSync(packagePath(file))) return false;
  const anchorOf = ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  return !anchor || [...read(file).matchAll(/^#+ (.*)/gm)].map(anchorOf).includes(anchor);
}

function linksOf(file) {
  const prose = read(file).replace(/```.*?```|`[^`\n]*`/gs, '');
  return [...prose.matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]+))?\)/g)].map(([link, path, anchor]) => ({
    place: `${file}: ${link}`,
    target: path ? join(dirname(file), path) : file,
    anchor,
  }));
}

async function commands() {
  const program = new Command();
  for (const file of readdirSync(packagePath('src/cli/commands')).filter((name) => /^[\w-]+\.ts$/.test(name))) {
    const { define } = await import(packagePath('src/cli/commands', file));
    define(program.command(file.replace('.ts', '')));
  }
  return program.commands.flatMap((command) =>
    command.commands.length === 0
      ? [[command.name(), command]]
      : command.commands.map((each) => [`${command.name()} ${each.name()}`, each]),
  );
}

test('the manual has at most 21,000 words', () => {
  expect(WHOLE_MANUAL.match(/\S+/g).length).toBeLessThanOrEqual(21_000);
});

// Anyone could publish a package under the name.
const BY_NAME = /\b(?:npx(?: -y| --yes)?|bunx|dlx|npm (?:i|install|add|exec)(?: -[\w-]+)*) probegate(?![\w/.-])/;

test('no doc, workflow or message asks a registry for probegate', () => {
  const globs = ['*.md', 'action.yml', '{docs,examples,eval,bench}/**/*.md', 'src/**/*.{ts,tsx}'];
  const files = globSync(globs, { cwd: packagePath(), ignore: ['**/*.test.ts', '**/node_modules/**'] });
  expect(files).toContain('README.md');
  expect(files.filter((file) => BY_NAME.test(read(file)))).toEqual([]);
});

test('every link between the docs leads to a file, and to a heading of it', () => {
  const files = globSync(['*.md', '{docs,examples,eval,bench}/**/*.md'], {
    cwd: packagePath(),
    ignore: ['**/node_modules/**'],
  });
  const broken = files.flatMap(linksOf).filter(({ target, anchor }) => !leadsSomewhere(target, anchor));
  expect(broken.map(({ place }) => place)).toEqual([]);
});

test('the README links to every page, and the pages only to what is installed', () => {
  const linked = linksOf('README.md').map(({ target }) => target);
  const pages = MANUAL.filter((file) => file !== 'README.md');
  expect(pages.filter((page) => !linked.includes(page))).toEqual([]);

  const installed = ['README.md', ...JSON.parse(read('package.json')).files];
  const missing = pages
    .flatMap(linksOf)
    .filter(({ target }) => !installed.some((path) => `${target}/`.startsWith(`${path}/`)));
  expect(missing.map(({ place }) => place)).toEqual([]);
});

test('every page that the code names is there', () => {
  const files = globSync(['src/**/*.{ts,tsx}', 'action.yml'], { cwd: packagePath(), ignore: ['**/*.test.ts'] });
  // These are files of a coding agent's repository.
  const others = ['docs/notes.md', 'docs/handover.md'];
  const named = files.flatMap((file) => [...read(file).matchAll(/\b(docs\/[\w-]+\.md)(?:#([\w-]+))?/g)]);
  expect(named.length).toBeGreaterThan(others.length);
  const broken = named.filter(([, page, anchor]) => !others.includes(page) && !leadsSomewhere(page, anchor));
  expect(broken.map(([name]) => name)).toEqual([]);
});

test('the manual names every command, config section, target type and goal type', async () => {
  const { $schema: _, ...sections } = jsonSchemas()['config.schema.json'].properties;
  const targetTypes = sections.target.anyOf[0].oneOf.map(({ properties }) => properties.type.const);
  const names = [...(await commands()).map(([name]) => name), ...Object.keys(sections), ...targetTypes, ...GOAL_TYPES];
  const isNamed = (name) => new RegExp(`(?:\`|probegate |type: )${name}(?![\\w-])`).test(WHOLE_MANUAL);
  expect(names.filter((name) => !isNamed(name))).toEqual([]);
});

test('every command line in the manual has a real command, and flags of that command', async () => {
  const known = await commands();
  const lines = blocksOf('sh').flatMap(({ text }) => text.replaceAll('\\\n', '').match(/(?<=^probegate ).*/gm) ?? []);
  const wrong = lines.filter((line) => {
    const [, command] = known.find(([name]) => `${line} `.startsWith(`${name} `)) ?? [];
    const flags = line.replace(/'.*?'|#.*/g, '').match(/--[\w-]+/g) ?? [];
    return !command || flags.some((flag) => !command.options.some(({ long }) => long === flag));
  });
  expect(lines.length).toBeGreaterThan(0);
  expect(wrong).toEqual([]);
});

const WORKFLOW = /^- run:/;
const PROBES = /probe_id|^tests:|^seeds:/;
const MAP = /^version: 1\ntools:/;
const AN_HTTP_TARGET = { type: 'http', url: 'http://127.0.0.1:8080/chat', body: { message: '{{prompt}}' } };

test.each([...blocksOf('yaml'), ...blocksOf('csv')].filter(({ text }) => !WORKFLOW.test(text)))(
  'an example of $file loads',
  async ({ text }) => {
    if (PROBES.test(text)) {
      const name = text.startsWith('probe_id,') ? 'probes.csv' : 'probes.yaml';
      const { probes } = await loadProbes([name], project({ [name]: text }));
      expect(probes).toHaveLength(1);
    } else if (MAP.test(text)) {
      expect(Object.keys(parseMap(text, 'map').tools)).toEqual(Object.keys(parse(text).tools));
    } else {
      // Most examples show one section, or a part of the target.
      const shown = parse(text.replace(/\$\{\w+\}/g, 'HERON-5820-COBALT'));
      const isWhole = shown.targets || shown.target?.type;
      const config = configFrom(isWhole ? shown : { ...shown, target: { ...AN_HTTP_TARGET, ...shown.target } });
      expect(Object.keys(config)).toEqual(expect.arrayContaining(Object.keys(shown)));
    }
  },
);
