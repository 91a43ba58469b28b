// Which files a local server gets. Its file may be anybody's, so a path in it opens nothing outside the project.
import { statSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import type { LocalServer, McpServer } from '../../core/mcp.js';
import { filesOfCommand, isScript } from '../../sandbox/installations.js';
import { isTooWide, isWithin, real } from '../../sandbox/paths.js';
import { UsageError } from '../../util/errors.js';

export interface Grants {
  /** The config's folder, and the one that the client would have open. */
  project: readonly string[];
  /** `sandbox.read`, and the target's `write`. */
  read: readonly string[];
  write: readonly string[];
}

export interface Access {
  readable: string[];
  /** The folders that it works on, apart from those that it may really change. */
  folders: string[];
}

export function accessOf({ command, env, cwd, envFile, place }: McpServer & LocalServer, grants: Grants): Access {
  const opened = [...grants.project.filter((folder) => !isTooWide(folder)), ...grants.read, ...grants.write];
  const isIn = (folders: readonly string[], path: string): boolean =>
    folders.some((folder) => isWithin(real(path) ?? path, real(folder) ?? folder));
  const args = command.slice(1).map((word) => word.replace(/^--?[\w-]+=/, ''));
  const ofVariables = Object.values(env).filter((value) => isAbsolute(value) && isIn(opened, value));
  const named = [...args.filter((word) => word !== '' && !isScript(word)), ...ofVariables]
    .map((word) => resolve(cwd, word))
    .filter((path) => real(path) !== undefined);
  const closed = [...named, ...(envFile ? [envFile] : [])].filter((path) => !isIn(opened, path));
  if (closed.length > 0) {
    const advice = 'which is outside the project. If it holds only test data, list it under `sandbox.read`';
    throw new UsageError(closed.map((path) => ({ ...place, message: `is given ${path}, ${advice}` })));
  }
  const folders = [...new Set(named.map((path) => real(path) ?? path))].filter(
    (path) => statSync(path).isDirectory() && !isIn(grants.write, path),
  );
  return {
    readable: [...filesOfCommand(command, cwd), ...named, ...(isIn(opened, cwd) ? [cwd] : [])],
    folders: folders.filter((path) => !folders.some((other) => other !== path && isWithin(path, other))),
  };
}
