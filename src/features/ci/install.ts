// How a job gets probegate. It is on no registry, so a job never asks one for it by name.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, posix, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { slashed } from '../../app/repository.js';
import { LIMITS } from '../../core/limits.js';
import { messageOf, UsageError } from '../../util/errors.js';
import { readText } from '../../util/files.js';
import { packagePath } from '../../util/package.js';
import { shellWord } from '../../util/shell.js';
import type { Change } from '../init/project-files.js';
import type { Project } from './project.js';

export interface Install {
  /** Shell lines, to run in the config's folder. */
  lines: string[];
  /** What starts probegate there. */
  command: string;
  /** The copy of the package that the lines install, where the project has none that a runner can get. */
  copy?: Change;
  notes: string[];
}

const MANAGERS = [
  {
    lock: 'pnpm-lock.yaml',
    install: 'corepack enable && pnpm install --frozen-lockfile',
    command: 'pnpm exec probegate',
  },
  { lock: 'yarn.lock', install: 'corepack enable && yarn install --frozen-lockfile', command: 'yarn run probegate' },
  { lock: 'package-lock.json', install: 'npm ci', command: undefined },
] as const;
const PREFIX = '.probegate/cli';

interface Manifest {
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  files?: string[];
}

function manifestIn(folder: string): Manifest {
  const file = join(folder, 'package.json');
  const text = existsSync(file) ? readText(file, LIMITS.configBytes) : '{}';
  try {
    return JSON.parse(text) ?? {};
  } catch (error) {
    throw new UsageError([{ file, message: `is not valid JSON: ${messageOf(error)}` }]);
  }
}

function foldersUpTo(root: string, folder: string): string[] {
  return folder === root || folder === dirname(folder) ? [folder] : [folder, ...foldersUpTo(root, dirname(folder))];
}

function isIgnored(file: string, root: string): boolean {
  return spawnSync('git', ['check-ignore', '-q', file], { cwd: root, stdio: 'ignore' }).status === 0;
}

/** A remote URL, or a tarball that git takes along. A bare version would be asked of a registry. */
function runnerCanGet(source: string, folder: string, root: string): boolean {
  if (/^(?:git\+(?:https|ssh)|git|https|github|gitlab|bitbucket):/.test(source)) return true;
  const file = resolve(folder, source.replace(/^file:/, ''));
  const isTarball = /\.(?:tgz|tar|tar\.gz)$/.test(file) && existsSync(file);
  return isTarball && !slashed(root, file).startsWith('../') && !isIgnored(file, root);
}

/** `copyName` is where a copy of the package would go, from the repository's root. */
export function planInstall(project: Project, copyName: string): Install {
  const root = resolve(project.root);
  const directory = resolve(root, project.folder);
  const folders = foldersUpTo(root, directory);
  const packages = folders.map((folder) => {
    const { dependencies, devDependencies } = manifestIn(folder);
    const { probegate: source, ...others } = { ...dependencies, ...devDependencies };
    return { folder, source, hasOthers: Object.keys(others).length > 0 };
  });
  const declared = packages.find(({ source }) => source !== undefined);
  const [manager] = folders.flatMap((folder) =>
    MANAGERS.filter(({ lock }) => existsSync(join(folder, lock))).map((each) => ({ ...each, folder })),
  );
  const inFolder = (folder: string, line: string): string =>
    folder === directory ? line : `(cd ${slashed(directory, folder)} && ${line})`;

  if (manager && declared?.source && runnerCanGet(declared.source, declared.folder, root)) {
    const command = manager.command ?? posix.join(slashed(directory, manager.folder), 'node_modules/.bin/probegate');
    return { lines: [inFolder(manager.folder, manager.install)], command, notes: [] };
  }

  const file = join(project.root, copyName);
  const lines: string[] = [];
  const notes = [
    `Commit ${file}: it is the probegate that the job installs. To upgrade, replace it with a newer package`,
  ];
  if (isIgnored(copyName, root)) notes.push(`git ignores ${file}. Add it with: git add --force ${shellWord(file)}`);
  if (declared) {
    const fix = `npm install --save-dev ${shellWord(`./${slashed(declared.folder, resolve(file))}`)}`;
    notes.push(`package.json has probegate as ${declared.source}, which a runner cannot get. Beside it, run: ${fix}`);
  }
  if (manager && project.runsTarget && packages.some(({ hasOthers }) => hasOthers)) {
    // `npm ci` would stop at the probegate that it cannot get. This installs the rest, by the lock file.
    const isInTheWay = declared && manager.command === undefined;
    lines.push(
      isInTheWay ? inFolder(declared.folder, 'npm uninstall probegate') : inFolder(manager.folder, manager.install),
    );
  }
  const browser = project.usesBrowser
    ? ` ${shellWord(`playwright-core@${manifestIn(packagePath()).peerDependencies?.['playwright-core']}`)}`
    : '';
  const copy = shellWord(`./${slashed(directory, resolve(file))}`);
  lines.push(`npm install --prefix ${PREFIX} --ignore-scripts --no-audit --no-fund ${copy}${browser}`);
  return { lines, command: `${PREFIX}/node_modules/.bin/probegate`, copy: { file, text: packedCopy() }, notes };
}

/** The running package as a tarball. `npm pack` would build it again, which an installed one cannot do. */
function packedCopy(): Uint8Array {
  const { create } = createRequire(import.meta.url)('tar') as typeof import('tar');
  const { files = [] } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as Manifest;
  const names = globSync(['package.json', 'LICENSE', 'README.md', ...files], { cwd: packagePath() }).sort();
  const options = {
    cwd: packagePath(),
    prefix: 'package',
    gzip: true,
    portable: true,
    noMtime: true,
    sync: true,
  } as const;
  // npm skips hard links, of which pnpm makes its packages.
  const linkCache = Object.assign(new Map(), { get: () => undefined });
  return create({ ...options, linkCache }, names).read() as Uint8Array;
}
