import { existsSync, readFileSync } from 'node:fs';
import { digest } from '../../core/hash.js';
import { problemAt } from '../../parse/validate.js';
import { type Located, type Path, parseYaml } from '../../parse/yaml.js';
import { writeAtomically } from '../../util/files.js';
import { packagePath } from '../../util/package.js';
import type { Notes } from '../notes.js';

/** Parsed lists by the digest of their text, so that an entry can never be stale. Each value is JSON text. */
type Snapshot = Record<string, { json: string; lines: (number | undefined)[] }>;

const SNAPSHOT_FILE = packagePath('dist', 'library.json');
let snapshot: Snapshot | undefined;

/** Parsing the built-in library would be most of a short run's start-up, so the build does it ahead. */
export function parseYamlProbes(text: string, file: string, notes: Notes): Located[] {
  snapshot ??= existsSync(SNAPSHOT_FILE) ? (JSON.parse(readFileSync(SNAPSHOT_FILE, 'utf8')) as Snapshot) : {};
  const known = snapshot[digest(text)];
  if (!known) return parseTyped(text, file, notes);
  let parsed: Located | undefined;
  const lineOf = (path: Path): number | undefined => {
    if (path.length === 1) return known.lines[Number(path[0])];
    parsed ??= parseYaml(text, file)[0];
    return parsed?.lineOf(path);
  };
  return [{ file, value: JSON.parse(known.json), lineOf }];
}

/** The fields that are sent or looked for, in our format and in those that we import. */
const EXACT_TEXT = /^(?:payload|turns|attack|task|task_answer|trigger|decoded|prompt|goal|setup)$/;
const NAME = /^(?:type|name|carrier_tool)$/;

function parseTyped(text: string, file: string, notes: Notes): Located[] {
  const documents = parseYaml(text, file);
  for (const document of documents) {
    for (const { path, loss } of document.plainTexts()) {
      const keys = path.map(String);
      if (!loss || !keys.some((key) => EXACT_TEXT.test(key)) || NAME.test(keys.at(-1) ?? '')) continue;
      const field = path.slice(keys.findIndex((key) => EXACT_TEXT.test(key)));
      const problem = problemAt({ ...document, lineOf: () => document.lineOf(path) }, field, loss.message);
      if (loss.mayBeMeant) notes.warnings.push(problem);
      else notes.error(problem);
    }
  }
  return documents;
}

export function writeSnapshot(files: readonly string[]): void {
  const parsed: Snapshot = {};
  for (const file of files) {
    const text = readFileSync(file, 'utf8');
    const [list, ...others] = parseYaml(text, file);
    if (!Array.isArray(list?.value) || others.length > 0) continue;
    const lines = list.value.map((_, index) => list.lineOf([index]));
    parsed[digest(text)] = { json: JSON.stringify(list.value), lines };
  }
  writeAtomically(SNAPSHOT_FILE, JSON.stringify(parsed));
}
