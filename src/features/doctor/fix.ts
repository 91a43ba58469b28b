import { isMap, isSeq, parseAllDocuments } from 'yaml';
import type { Config } from '../../config/load.js';
import { LIMITS } from '../../core/limits.js';
import { withAdditions } from '../../parse/additions.js';
import { messageOf, UsageError } from '../../util/errors.js';
import { updateFile } from '../../util/files.js';
import type { Examination } from './examine.js';
import type { Diagnosis } from './index.js';
import { linesOf, writeChange } from './protocol-change.js';

export interface Edit {
  path: string[];
  /** Undefined takes the key out. */
  value: unknown;
  /** The value is one more item of the list at `path`. */
  appends?: boolean;
}

function editsOf({ suggested: { proofs = {}, ...sections } }: Examination, target: string[]): Edit[] {
  const keysUnder = (path: string[], settings: object): Edit[] =>
    Object.entries(settings).map(([key, value]) => ({ path: [...path, key], value }));
  return [
    ...Object.entries(sections).flatMap(([section, settings]) => keysUnder([...target, section], settings)),
    ...keysUnder(['proofs'], proofs),
  ];
}

export function sectionOf({ target }: Config, name: string): string[] {
  return target ? ['target'] : ['targets', name];
}

/** Writes the suggested settings and a person's answers into the config, whose comments stay. Returns a line for each. */
export function applySuggestions(config: Config, { targets }: Diagnosis, answers: readonly Edit[] = []): string[] {
  const { file = '' } = config;
  const changes = targets.flatMap(({ name, protocol }) =>
    protocol ? [{ section: sectionOf(config, name), protocol }] : [],
  );
  const edits = [...targets.flatMap((each) => editsOf(each, sectionOf(config, each.name))), ...answers];
  if (edits.length + changes.length === 0) return [];
  updateFile(file, LIMITS.configBytes, (before = '') => {
    try {
      const documents = withAdditions(parseAllDocuments(before, { intAsBigInt: true }), before);
      const document = documents.find(({ contents }) => isMap(contents));
      if (!document) throw new Error('it holds no settings');
      // Any other text of the reply's would be read as a variable.
      if (JSON.stringify(edits).includes('${')) throw new Error('a text of the response holds ${');
      for (const { section, protocol } of changes) writeChange(document, section, protocol);
      for (const { path, value, appends } of edits) {
        if (value === undefined) document.deleteIn(path);
        else if (appends && isSeq(document.getIn(path))) document.addIn(path, document.createNode(value));
        else document.setIn(path, document.createNode(appends ? [value] : value));
      }
      // A section of its own would hide the one that a target takes from an anchor.
      if (/^\s*<<\s*:/m.test(before)) throw new Error('it merges anchors');
      const text = document.toString({ lineWidth: 0 });
      return before.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text;
    } catch (error) {
      throw new UsageError([{ file, message: `was left as it is (${messageOf(error)}). Add the settings by hand` }]);
    }
  });
  const shown = (value: unknown): string =>
    typeof value === 'string' ? value : (JSON.stringify(value) ?? 'taken out');
  return [
    ...changes.flatMap(({ section, protocol }) => linesOf(protocol).map((line) => `${section.join('.')}.${line}`)),
    ...edits.map(({ path, value }) => `${path.join('.')}: ${shown(value)}`),
  ];
}
