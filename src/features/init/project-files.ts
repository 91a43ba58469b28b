import { spawnSync } from 'node:child_process';
import { appendFileSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dotEnvAsWritten, parseDotEnv } from '../../config/dotenv.js';
import { messageOf, UsageError } from '../../util/errors.js';
import { isFile } from '../../util/files.js';

/** A new file, or lines for the end of one. Nothing that is there already is changed. */
export interface Change {
  file: string;
  text: string | Uint8Array;
  appends?: boolean;
  mode?: number;
}

export function exists(file: string): boolean {
  try {
    return Boolean(lstatSync(file));
  } catch {
    return false;
  }
}

/** As git reads it: byte by byte, whatever the encoding. */
function textIn(file: string): string {
  return isFile(file) ? readFileSync(file, 'latin1') : '';
}

function addition(file: string, lines: readonly string[]): Change[] {
  if (lines.length === 0) return [];
  const before = textIn(file);
  const newline = before.includes('\r\n') ? '\r\n' : '\n';
  const start = before === '' || before.endsWith('\n') ? '' : newline;
  return [{ file, text: start + lines.map((line) => line + newline).join(''), appends: true }];
}

export function ignoreEntries(directory: string): Change[] {
  const file = join(directory, '.gitignore');
  const bare = (line: string): string => line.trim().replace(/^\/|\/$/g, '');
  const lines = textIn(file).split('\n').map(bare);
  const isIgnored = (entry: string): boolean => lines.lastIndexOf(bare(entry)) > lines.lastIndexOf(`!${bare(entry)}`);
  return addition(
    file,
    ['.probegate/', '.env'].filter((entry) => !isIgnored(entry)),
  );
}

/** Adds to `.env` what can be kept there safely, and says what cannot. */
export function dotEnvEntries(
  directory: string,
  variables: ReadonlyMap<string, string>,
  note: (message: string) => void,
): Change[] {
  const file = join(directory, '.env');
  const known = dotEnvAsWritten(directory);
  const fresh = [...variables].filter(([name]) => known[name] === undefined);
  const obstacle = fresh.length > 0 ? obstacleOf(file) : undefined;
  const lines = fresh.flatMap(([name, value]) => {
    const spellings = ["'", '"', '`'].map((quote) => `${name}=${quote}${value}${quote}`);
    const line = spellings.find((each) => parseDotEnv(each).values[name] === value);
    if (line && !obstacle) return line;
    note(
      `Set ${name} in the environment yourself. It was not stored, as ${file} ${obstacle ?? 'cannot hold its quotes'}`,
    );
    return [];
  });
  return addition(file, lines).map((change) => ({ ...change, mode: 0o600 }));
}

function obstacleOf(file: string): string | undefined {
  if (!exists(file)) return undefined;
  if (!lstatSync(file).isFile()) return 'is not a plain file';
  if (textIn(file).includes('\0')) return 'is not UTF-8';
  const tracked = spawnSync('git', ['ls-files', '--error-unmatch', '.env'], { cwd: dirname(file), stdio: 'ignore' });
  return tracked.status === 0 ? 'is tracked by git' : undefined;
}

export function refuseOverwriting(files: readonly string[], advice: string): void {
  const inTheWay = files.filter(exists);
  if (inTheWay.length === 0) return;
  throw new UsageError(
    inTheWay.map((file) => ({ file, message: `exists already, and init overwrites nothing. ${advice}` })),
  );
}

export function apply({ file, text, appends, mode }: Change): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    if (appends) appendFileSync(file, text, { mode });
    else writeFileSync(file, text, { flag: 'wx' });
  } catch (error) {
    throw new UsageError([{ file, message: `cannot be written: ${messageOf(error)}` }]);
  }
}
