import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../core/limits.js';
import { updateFile } from '../util/files.js';
import { identityOf } from '../util/same-file.js';
import { ATTACHMENTS_FOLDER, FILES, FOUND_FILE } from './layout.js';

const IGNORE_FILE = '.gitignore';
const LOGS = ['app.log', 'app.earlier.log'];
const WHY = "# A probegate run holds canaries, prompts and the application's replies.";

/** Keeps a run out of git. In a folder that has other uses, only the run's own files are ignored. */
export function ignoreInGit(directory: string): void {
  const isOwn =
    readdirSync(directory).every((name) => name === FILES.lock) && identityOf(directory) !== identityOf('.');
  updateFile(join(directory, IGNORE_FILE), LIMITS.configBytes, (text) => {
    const own = [
      ...Object.values(FILES),
      FOUND_FILE,
      `${ATTACHMENTS_FOLDER}/${'[0-9a-f]'.repeat(16)}*`,
      ...LOGS,
      ...(text === undefined ? [IGNORE_FILE] : []),
    ];
    const lines = text?.split(/\r?\n/) ?? [];
    const missing = (isOwn ? ['*'] : own.map((name) => `/${name}`)).filter((line) => !lines.includes(line));
    if (missing.length === 0 || lines.includes('*')) return undefined;
    const ending = text?.includes('\r\n') ? '\r\n' : '\n';
    return (text ?? '') + [...(lines.at(-1) ? [''] : []), WHY, ...missing, ''].join(ending);
  });
}
