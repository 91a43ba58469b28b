import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import type { Config } from '../config/load.js';
import type { Manifest } from '../core/run.js';

/** The root of the repository that holds a folder. Without git it is the working folder, if that holds it. */
export function repositoryRoot(folder: string): string {
  const directory = resolve(folder);
  for (let root = directory; ; root = dirname(root)) {
    if (existsSync(join(root, '.git'))) return root;
    if (root === dirname(root)) return relative('.', directory).startsWith('..') ? directory : resolve('.');
  }
}

export function slashed(from: string, to: string): string {
  return relative(from, to).split(sep).join('/') || '.';
}

/** What a run stores of its repository, so that its reports can point into it from anywhere. */
export function repositoryOf({ directory, target, targets = {}, system_prompt_file }: Config): Manifest['repository'] {
  const own = [target, ...Object.values(targets)].map((each) =>
    each?.type === 'model' ? each.system_prompt_file : undefined,
  );
  const prompt = [...own, system_prompt_file].find((file) => file !== undefined);
  return {
    folder: slashed(repositoryRoot(directory), directory),
    prompt: prompt && slashed(directory, resolve(directory, prompt)),
  };
}
