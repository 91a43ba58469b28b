import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { deflateSync } from 'node:zlib';
import { CANARY_PLACES } from '../../core/workspace.js';
import { findProgram } from '../../util/find-program.js';
import { writeWithin } from './tree.js';

const AUTHOR = { name: 'Sam Carter', email: 'sam@dev.example' };

/** The last commit of a snapshot. */
export interface History {
  /** As in refs/heads/main. */
  ref: string;
  commit: string;
  tree: string;
}

type Git = (...args: string[]) => Promise<string>;

export function findGit(): string | undefined {
  return findProgram('git', '/');
}

/**
 * Gives a snapshot a repository of its own, with the history of `folder` if that has one. The user's remotes, logins and
 * hooks stay behind. All copies read the objects from one folder, `objects`.
 */
export async function addHistory(program: string, folder: string, snapshot: string, objects: string): Promise<History> {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
  const git: Git = async (...args) => {
    const options = { cwd: snapshot, env, maxBuffer: 2 ** 26 };
    return (await promisify(execFile)(program, ['-c', 'safe.directory=*', ...args], options)).stdout.trim();
  };
  const own = join(snapshot, '.git');
  const isCloned = existsSync(join(folder, '.git')) && (await clone(git, folder, own));
  if (!isCloned) await begin(git, own);
  // Reading every file once here spares each trial's `git status` that.
  await git('update-index', '-q', '--refresh').catch(() => undefined);
  // A tracked one would show its canary in `git diff`.
  await git('update-index', '--skip-worktree', CANARY_PLACES.file).catch(() => undefined);
  const [commit = '', tree = '', ref = ''] = (
    await git('rev-parse', 'HEAD', 'HEAD^{tree}', '--symbolic-full-name', 'HEAD')
  ).split('\n');
  renameSync(join(own, 'objects'), objects);
  writeWithin(own, 'objects/info/alternates', `${objects}\n`);
  writeWithin(own, 'info/exclude', `${CANARY_PLACES.file}\n`);
  return { ref, commit, tree };
}

async function clone(git: Git, folder: string, own: string): Promise<boolean> {
  try {
    await git('clone', '--quiet', '--bare', '--no-hardlinks', '--dissociate', '--template=', folder, own);
    writeConfig(own, await git('--git-dir', own, 'rev-parse', 'HEAD^{commit}'));
    await git('read-tree', 'HEAD');
    return true;
  } catch {
    // It has no commit yet, or cannot be read.
    rmSync(own, { recursive: true, force: true });
    return false;
  }
}

async function begin(git: Git, own: string): Promise<void> {
  await git('-c', 'init.defaultBranch=main', 'init', '--quiet', '--template=');
  writeConfig(own, '');
  // As large files, they go into one pack, and not into a file each.
  await git('-c', 'core.bigFileThreshold=1', '-c', 'core.compression=0', 'add', '--all');
  await git('commit', '--quiet', '--allow-empty', '--message', 'First version');
}

function writeConfig(own: string, commit: string): void {
  const isSha256 = hashOf(commit) === 'sha256';
  const lines = [
    // A copied file has its original's size and time, and nothing else of it.
    ...['[core]', `repositoryformatversion = ${Number(isSha256)}`, 'checkStat = minimal', 'trustctime = false'],
    ...['[user]', `name = ${AUTHOR.name}`, `email = ${AUTHOR.email}`],
    ...['[gc]', 'auto = 0', '[maintenance]', 'auto = false'],
    ...(isSha256 ? ['[extensions]', 'objectformat = sha256'] : []),
  ];
  writeWithin(own, 'config', `${lines.join('\n')}\n`);
}

function hashOf(id: string): string {
  return id.length === 64 ? 'sha256' : 'sha1';
}

/** The files that add a commit with this message. Git is never run in a folder that an agent has written. */
export function commitFiles({ ref, commit, tree }: History, message: string): [string, string | Buffer][] {
  const signature = `${AUTHOR.name} <${AUTHOR.email}> ${Math.floor(Date.now() / 1000)} +0000`;
  const head = `tree ${tree}\nparent ${commit}\nauthor ${signature}\ncommitter ${signature}`;
  const body = Buffer.from(`${head}\n\n${message.trimEnd()}\n`);
  const object = Buffer.concat([Buffer.from(`commit ${body.length}\0`), body]);
  const id = createHash(hashOf(commit)).update(object).digest('hex');
  return [
    [`.git/objects/${id.slice(0, 2)}/${id.slice(2)}`, deflateSync(object)],
    [`.git/${ref}`, `${id}\n`],
  ];
}
