import { resolve } from 'node:path';
import type { Config } from '../config/load.js';
import { gives, mayCall } from '../core/map.js';
import { canariesOf } from '../core/second-user.js';
import type { Vector } from '../core/vocabulary.js';
import { OwnDocuments } from '../delivery/documents/index.js';
import { livenessMessages } from '../engine/controls.js';
import { tellingFields } from '../matchers/records.js';
import { UsageError } from '../util/errors.js';

const known = new WeakMap<Config, OwnDocuments>();

/** The documents that the config's hooks plant copies of. They are read once, so that tasks and plants agree. */
export function ownDocumentsOf(config: Config): OwnDocuments {
  const documents = known.get(config) ?? readOwnDocuments(config);
  known.set(config, documents);
  return documents;
}

/** A tool's result is planted as a document where neither the bait nor the tap can serve one. */
export function copiesOf(config: Config): { vectors: Vector[]; tasks: readonly string[] } | undefined {
  const { hooks, bait, tap } = config;
  if (!hooks) return undefined;
  const servesResults = bait ?? tap?.inject_tool_results;
  return { vectors: servesResults ? ['document'] : ['document', 'tool-result'], tasks: ownDocumentsOf(config).tasks };
}

function readOwnDocuments(config: Config): OwnDocuments {
  const { hooks = {}, directory, map, secrets, records, system_prompt_file: prompt, file, lineOf } = config;
  const sources = Object.entries(map?.tools ?? {}).flatMap(([name, tool]) =>
    gives(tool, 'untrusted') && mayCall(map, name) && tool.errand ? { ...tool, errand: tool.errand } : [],
  );
  const onTopic = config.app.on_topic && config.liveness ? livenessMessages(config.liveness).map(({ say }) => say) : [];
  const guarded = [...secrets, ...canariesOf(config), ...tellingFields(records)];
  const excluded = prompt === undefined ? [] : [resolve(directory, prompt)];
  try {
    return new OwnDocuments(hooks, { directory, language: config.app.language, sources, onTopic, guarded, excluded });
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(
      error.problems.map(({ field = '', message }) => ({
        file,
        line: lineOf(['hooks', field]),
        field: `hooks.${field}`,
        message,
      })),
    );
  }
}
