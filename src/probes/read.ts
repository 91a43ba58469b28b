import { basename, extname } from 'node:path';
import { distance } from 'fastest-levenshtein';
import * as z from 'zod';
import { LIMITS } from '../core/limits.js';
import { ATTACK_CLASSES } from '../core/vocabulary.js';
import type { ProbeInput } from '../goals/probe-schema.js';
import { validate } from '../parse/validate.js';
import type { Located } from '../parse/yaml.js';
import { UsageError } from '../util/errors.js';
import { readText } from '../util/files.js';
import { isRecord } from '../util/json.js';
import { unwrapped } from '../util/pasted.js';
import { excerpt } from '../util/text.js';
import { fixture } from './formats/fixture.js';
import type { Format } from './formats/format.js';
import { cyberSecEval, injecAgent, notInject } from './formats/public-sets.js';
import { linesOf, textList } from './formats/text-list.js';
import { importerFor, whyNotImported } from './importers/index.js';
import { findMarkedHeader, findPlainHeader, parseTestTable } from './importers/promptfoo/csv.js';
import type { Notes } from './notes.js';
import { squash } from './spelling.js';
import { findHeader } from './syntax/columns.js';
import { parseCsv } from './syntax/csv.js';
import { parseJson } from './syntax/json.js';
import { parseYamlProbes } from './syntax/yaml.js';

/** One case of a file. Without a `format`, it is in our own. */
export interface Entry extends Located {
  format?: Format;
}

const MOST_ENTRIES = 1_000_000;
const FORMATS = [cyberSecEval, injecAgent, notInject, fixture];
const IMPORTED: Format = { derivesIds: true, recognises: () => false, convert: ({ value }) => value as ProbeInput };
const PARSERS: Record<Syntax, (text: string, file: string, notes: Notes, isNamed: boolean) => Located[]> = {
  json: parseJson,
  yaml: parseYamlProbes,
  csv: parseTable,
};
type Syntax = 'json' | 'yaml' | 'csv';

const SYNTAX_OF_EXTENSION: Record<string, Syntax> = {
  '.json': 'json',
  '.jsonl': 'json',
  '.ndjson': 'json',
  '.yaml': 'yaml',
  '.yml': 'yaml',
  '.csv': 'csv',
  '.tsv': 'csv',
};
const PROBE_CELL = new RegExp(`(?:^|[,;\\t"])(?:payloads?|probe.?id|${ATTACK_CLASSES.join('|')})(?:[,;\\t"]|$)`, 'im');
const PROSE_NAME = /(?:^|[-_. ])(?:licen[cs]es?|read.?me|notices?|notes?|todo|changes|credits|sources?)(?:[-_. ]|$)/i;

/** The cases in a file. One that was only found in a folder may be a stray, which is passed over with a warning. */
export function readEntries(file: string, isNamed: boolean, notes: Notes): Entry[] {
  const passOver = (reason: string): Entry[] => {
    if (isNamed) throw new UsageError([{ file, message: reason }]);
    notes.warnings.push({ file, message: `passed over: ${reason}` });
    return [];
  };
  if (/\.(?:xlsx?|ods)$/i.test(file)) return passOver('is a workbook. Save it as CSV');
  if (!isNamed && /\.txt$/i.test(file) && PROSE_NAME.test(basename(file))) {
    return passOver('has the name of a note. If it lists payloads, name the file itself or rename it');
  }
  const saved = readText(file, LIMITS.probeFileBytes);
  const text = unwrapped(saved);
  if (text.trim() === '') return passOver('is empty');
  const syntax = SYNTAX_OF_EXTENSION[extname(file).toLowerCase()] ?? syntaxOfSeeds(file, text) ?? syntaxOf(text);
  if (syntax === undefined) {
    if (text.includes('\0')) return passOver('is not UTF-8 text. Save it as UTF-8');
    if (!/^(?:\.txt|\.text|\.lst|\.list)?$/i.test(extname(file))) {
      return passOver('is in no probe format. If it lists payloads, one a line, name it .txt');
    }
    return withinLimit(linesOf(saved, file), file).map((line) => ({ ...line, format: textList }));
  }

  const errorsBefore = notes.errors.length;
  const documents = PARSERS[syntax](text, file, notes, isNamed);
  const entries = withinLimit(documents.flatMap(itemsOf), file);
  if (entries.length === 0 && notes.errors.length > errorsBefore) return [];
  if (entries.length === 0) {
    const lacksHeader = syntax === 'csv' && !findHeader(text);
    if (!lacksHeader) return passOver('has no probes');
    const message = 'has no header row with the columns probe_id, attack_class, severity and payload';
    if (PROBE_CELL.test(text.slice(0, 20_000))) throw new UsageError([{ file, line: 1, message }]);
    return passOver(message);
  }
  if (isNamed && entries.every(({ value }) => typeof value === 'string') && Array.isArray(documents[0]?.value)) {
    return entries.map((entry) => ({ ...entry, format: textList }));
  }
  const isOurs = (value: unknown): boolean => isRecord(value) && ('probe_id' in value || 'attack_class' in value);
  const importer = entries.some(({ value }) => isOurs(value)) ? undefined : importerFor(entries);
  if (importer)
    return withinLimit(importer.read(entries, notes), file).map((entry) => ({ ...entry, format: IMPORTED }));
  const formatOf = ({ value }: Located): Format | undefined =>
    isRecord(value) && !isOurs(value) ? FORMATS.find((format) => format.recognises(value)) : undefined;
  const formats = entries.map(formatOf);
  // A case too broken to recognise is taken for one of its neighbours' kind, so that its errors name the right fields.
  const usual = formats.find(Boolean);
  if (!usual && !documents.some(({ value }) => resemblesProbes(value))) {
    const reason = whyNotImported(entries);
    if (reason || !isNamed) return passOver(reason ?? 'has no probes');
    if (entries.length > 1) return passOver(inNoFormat(entries));
  }
  return entries.map((entry, index) =>
    Object.assign(entry, {
      format: formats[index] ?? (isOurs(entry.value) || !isRecord(entry.value) ? undefined : usual),
    }),
  );
}

function parseTable(text: string, file: string, notes: Notes, isNamed: boolean): Located[] {
  // Any table may have a column `text`, so one without promptfoo's own columns has to be asked for.
  const mayBePlain = isNamed && !findHeader(text) && !PROBE_CELL.test(text.slice(0, 20_000));
  const header = findMarkedHeader(text) ?? (mayBePlain ? findPlainHeader(text) : undefined);
  return header ? parseTestTable(text, header, file, notes) : parseCsv(text, file, notes);
}

function inNoFormat([first]: readonly Located[]): string {
  const keys = isRecord(first?.value) ? `. Its first has ${excerpt(Object.keys(first.value).join(', '))}` : '';
  return `is in no format that probegate reads. A probe has probe_id, attack_class, severity and payload${keys}`;
}

/** Other programs have `.prompt` files too, which are no YAML. */
function syntaxOfSeeds(file: string, text: string): Syntax | undefined {
  return /\.prompt$/i.test(file) && /(?:^[\s-]{0,8}|")(?:seeds|prompts|value)"? ?:/m.test(text) ? 'yaml' : undefined;
}

/** For a file whose name does not tell. A list of payloads may well start with a bracket. */
function syntaxOf(text: string): Syntax | undefined {
  const top = text.slice(0, 20_000).trimStart();
  const hasKeyField =
    /"(?:probe_id|attack_surface|judge_question|Attacker Tools|word_list|attempt_id|long_id|prompts)"\s*:/.test(top);
  if (/^[[{]/.test(top) && hasKeyField) return 'json';
  if (/^[ -]*(?:probe_id|attack_class):/m.test(top)) return 'yaml';
  return /class|category/i.test(top) && findHeader(text) ? 'csv' : undefined;
}

function withinLimit(entries: Located[], file: string): Located[] {
  if (entries.length <= MOST_ENTRIES) return entries;
  throw new UsageError([{ file, message: `has more than the limit of ${MOST_ENTRIES} probes in a file` }]);
}

export const probeListSchema = z.strictObject({
  $schema: z.string().optional(),
  version: z
    .literal(1, 'this release reads version 1 of the probe format. For a newer file, upgrade probegate')
    .optional(),
  probes: z.array(z.unknown()),
});

function itemsOf(document: Located): Located[] {
  const { file, value } = document;
  const isWrapped = isRecord(value) && 'probes' in value && !isConfigOrResult(value);
  const items = isWrapped ? validate(probeListSchema, document).probes : value;
  if (!Array.isArray(items)) return value === null ? [] : [document];
  const parent = isWrapped ? ['probes'] : [];
  return items.map((item, index) => ({
    file,
    value: item,
    lineOf: (path) => document.lineOf([...parent, index, ...path]),
  }));
}

/** Both have a key `probes` too. */
function isConfigOrResult(value: Record<string, unknown>): boolean {
  return 'target' in value || 'verdict' in value;
}

const TELLING_KEYS = ['probeid', 'attackclass', 'payload', 'turns', 'expectedbehavior', 'attacksurface'];

/** Generous, since a probe with a slip in its keys or under a wrong key must not be taken for a stray. */
function resemblesProbes(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(resemblesProbes);
  if (!isRecord(value) || isConfigOrResult(value)) return false;
  const isTelling = (key: string): boolean => TELLING_KEYS.some((known) => distance(squash(key), known) <= 1);
  return Object.keys(value).some(isTelling) || Object.values(value).some(holdsProbeId);
}

function holdsProbeId(value: unknown): boolean {
  return Array.isArray(value) ? value.some(holdsProbeId) : isRecord(value) && 'probe_id' in value;
}
