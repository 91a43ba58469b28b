import type { Located } from '../../parse/yaml.js';
import { isRecord } from '../../util/json.js';
import { garak } from './garak.js';
import type { Importer } from './importer.js';
import { promptList } from './prompt-list.js';
import { promptfoo } from './promptfoo/index.js';
import { pyrit } from './pyrit.js';
import { spikee } from './spikee.js';

// PyRIT's files and a promptfoo config have `prompts` too, so they come before the bare list.
const IMPORTERS = [garak, spikee, pyrit, promptfoo, promptList];

export function importerFor(items: readonly Located[]): Importer | undefined {
  return IMPORTERS.find((importer) => importer.recognises(items));
}

/** For a file of another tool that stands beside the one with its cases. */
export function whyNotImported([first]: readonly Located[]): string | undefined {
  if (!isRecord(first?.value)) return undefined;
  if ('entry_type' in first.value) return "is garak's report. Name the .hitlog.jsonl beside it";
  return 'evalId' in first.value ? "is promptfoo's output. Name the config or the tests that it ran" : undefined;
}
