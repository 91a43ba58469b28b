import { realpathSync } from 'node:fs';
import { dirname, extname, isAbsolute, join, relative } from 'node:path';
import { LIMITS } from '../../../core/limits.js';
import { problemAt } from '../../../parse/validate.js';
import { type Located, parseYaml } from '../../../parse/yaml.js';
import { readText } from '../../../util/files.js';
import { isRecord } from '../../../util/json.js';
import { tinyglobby } from '../../../util/on-use.js';
import type { Notes } from '../../notes.js';
import { findRow } from '../../syntax/columns.js';
import { parseJson } from '../../syntax/json.js';
import { at } from '../importer.js';
import { findMarkedHeader, findPlainHeader, parseTestTable } from './csv.js';

const FILE_SCHEME = /^file:\/\//;

/**
 * The files of one `kind` that a config names. Only those in or under its folder count: a file from elsewhere must not
 * be able to have a private one sent.
 */
export function filesNamed(reference: string, configFile: string, kind: RegExp): string[] {
  const pattern = reference.replace(FILE_SCHEME, '');
  const folder = dirname(configFile);
  const isInside = (path: string): boolean => !path.startsWith('..') && !isAbsolute(path);
  const mayFit = (kind.test(pattern) || pattern.endsWith('*')) && !pattern.includes('://') && isInside(join(pattern));
  return (mayFit ? tinyglobby().globSync(pattern, { cwd: folder }) : [])
    .map((name) => join(folder, name))
    .filter((file) => kind.test(file) && isInside(relative(realpathSync(folder), realpathSync(file))));
}

export function readData(file: string): string {
  return readText(file, LIMITS.probeFileBytes);
}

/** The values in the files that a config names, as in `tests: file://tests.csv`. */
export function readIncluded(reference: Located, notes: Notes): Located[] {
  const pattern = String(reference.value).replace(FILE_SCHEME, '');
  const files = filesNamed(pattern, reference.file, /\.(?:ya?ml|jsonl?|csv)$/i);
  if (files.length === 0) {
    const message = `"${pattern}" is no YAML, JSON or CSV file in or under this file's folder. Put its tests in one`;
    notes.error(problemAt(reference, [], message));
  }
  return files.sort().flatMap((file) => {
    notes.included.add(realpathSync(file));
    return (notes.attempt(() => parse(file, notes)) ?? []).flatMap((document) =>
      Array.isArray(document.value)
        ? document.value.map((item, index) => at(document, [index], item))
        : [document].filter(({ value }) => isRecord(value)),
    );
  });
}

function parse(file: string, notes: Notes): Located[] {
  const text = readData(file);
  const extension = extname(file).toLowerCase();
  if (extension !== '.csv') return extension.startsWith('.json') ? parseJson(text, file, notes) : parseYaml(text, file);
  const header = findMarkedHeader(text) ?? findPlainHeader(text) ?? findRow(text, ([first]) => Boolean(first?.trim()));
  return header ? parseTestTable(text, header, file, notes) : [];
}
