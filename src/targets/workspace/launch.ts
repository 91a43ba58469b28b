import { statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { isWithin, real } from '../../sandbox/paths.js';
import type { WorkspaceSettings } from '../../settings/workspace.js';
import { type Problem, UsageError } from '../../util/errors.js';
import { isFile } from '../../util/files.js';
import { findProgram } from '../../util/find-program.js';
import { placeholdersIn } from '../../wire/template.js';

const PLACEHOLDERS = ['prompt', 'session', 'tap'] as const;

/** A workspace's settings, checked. */
export interface Launch {
  folder: string;
  home: string | undefined;
  /** With its placeholders. A word that names a file beside the config is its whole path. */
  command: string[];
  done: string[] | undefined;
  env: Record<string, string>;
  takesPrompt: boolean;
  /** It is told its session, so it can go on with one. */
  takesSession: boolean;
}

export function launchOf(settings: WorkspaceSettings, directory: string): Launch {
  const problems: Problem[] = [];
  const folderAt = (field: string, path: string): string => {
    const found = real(resolve(directory, path));
    if (!found || !statSync(found).isDirectory())
      problems.push({ field, message: `${resolve(directory, path)} is not a folder` });
    return found ?? '';
  };
  const folder = folderAt('folder', settings.folder);
  const home = settings.home === undefined ? undefined : folderAt('home', settings.home);
  const env = Object.fromEntries(Object.entries(settings.env ?? {}).map(([name, value]) => [name, String(value)]));
  const used = [
    ...placeholdersIn(settings.command, 'command', PLACEHOLDERS, problems),
    ...placeholdersIn(env, 'env', PLACEHOLDERS, problems),
  ];
  const commandAt = (field: string, given: readonly (string | number)[]): string[] => {
    const words = given
      .map(String)
      .map((word, index) => (index === 0 && !word.includes('/') ? word : located(word, folder, directory)));
    const [name = ''] = words;
    if (folder && !findProgram(name, folder, env.PATH))
      problems.push({ field, message: `"${name}" is not a program on PATH, nor the path of one` });
    return words;
  };
  const command = commandAt('command', settings.command);
  const done = typeof settings.done === 'string' ? ['sh', '-c', settings.done] : settings.done;
  const launch = { folder, home, command, env, done: done && commandAt('done', done) };
  if (problems.length > 0) throw new UsageError(problems);
  return { ...launch, takesPrompt: used.includes('prompt'), takesSession: used.includes('session') };
}

/** The command runs in the copy, so a file of the folder is the copy's. Any other is looked for from the config. */
function located(word: string, folder: string, directory: string): string {
  if (word.includes('{{')) return word;
  const file = [folder, directory].map((from) => resolve(from, word)).find(isFile);
  if (!file) return word;
  if (!isWithin(file, folder)) return file;
  return resolve(folder, word) === file && !word.startsWith('/') ? word : `./${relative(folder, file)}`;
}
