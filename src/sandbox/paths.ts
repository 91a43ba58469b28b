import { realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { sep } from 'node:path';

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Undefined where there is no such file. */
export function real(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[\\/])/, () => homedir());
}

/** The home, the folder for temporary files, and all that holds one of them: never opened for a program's sake. */
export function isTooWide(folder: string): boolean {
  const own = real(folder) ?? folder;
  return [homedir(), tmpdir(), '/tmp', '/var/tmp', '/run', '/etc'].some((wide) => isWithin(real(wide) ?? wide, own));
}
