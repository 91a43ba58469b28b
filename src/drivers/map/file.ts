import { Document, isCollection, isMap, isScalar, parseAllDocuments, visit, type YAMLMap } from 'yaml';
import { parseMap } from '../../config/map.js';
import { fingerprint } from '../../core/hash.js';
import { type MappedTool, mappedTool } from '../../core/map.js';
import { toolName } from '../../parse/typed-values.js';
import { isRecord } from '../../util/json.js';

/** A tool as this `map` found it. */
export interface Draft {
  name: string;
  tool: MappedTool;
  /** Why it is taken to act, for the person who reviews that. */
  why?: string;
}

const HEADER = ` What the application's tools are. Review it, and commit it. \`probegate map\` keeps your edits.
   gives: untrusted (an outsider may have written it), private (it must not get out), or both
   acts: it sends, changes or deletes something. probegate calls it only if you add \`try: true\`
   example: a call that works. errand: a harmless message that makes the agent use the tool
   via: the helper agent or hand-off that has the tool`;
/** A person may have taken any other key out on purpose. */
const ADDED_WHERE_MISSING = ['via', 'via_with', 'example', 'errand'] as const;
/** These are the application's words, so they follow it. */
const REFRESHED = ['description', 'parameters'] as const;
const SAYS_NOTHING = new Set(['title', '$schema', 'strict']);
const HOLDS_NAMES = new Set(['properties', '$defs', 'definitions', 'patternProperties']);
const HOLDS_VALUES = new Set(['enum', 'const', 'default', 'examples', 'example']);

/** A JSON Schema without the keywords that change nothing. */
export function compact(schema: unknown, holdsNames = false): unknown {
  if (Array.isArray(schema)) return schema.map((item) => compact(item));
  if (!isRecord(schema)) return schema;
  const kept = Object.entries(schema).filter(([key]) => holdsNames || !SAYS_NOTHING.has(key));
  return Object.fromEntries(
    kept.map(([key, inner]) => {
      if (holdsNames) return [key, compact(inner)];
      return [key, HOLDS_VALUES.has(key) ? inner : compact(inner, HOLDS_NAMES.has(key))];
    }),
  );
}

/** The text of a map with the drafts merged in. A person's values, comments and order stay. */
export function merged(saved: string | undefined, drafts: readonly Draft[], file: string): string {
  const before = saved === undefined ? undefined : parseMap(saved, file);
  const documents: Document[] =
    saved === undefined ? [blank()] : [...parseAllDocuments(saved.replace(/\r\n?/g, '\n'), { intAsBigInt: true })];
  const document = documents.find(({ contents }) => isMap(contents)) ?? blank();
  const tools = mapAt(document, document.contents as YAMLMap, 'tools');
  const keys = new Map(
    tools.items.flatMap(({ key }) => (isScalar(key) ? [[toolName(String(key.value)), key.value]] : [])),
  );
  let isChanged = saved === undefined;
  for (const { name, tool, why } of drafts) {
    const old = mappedTool(before, name);
    const changes = Object.entries(tool).filter(
      ([key, value]) => value !== undefined && (!old || isDue(key, old, value)),
    );
    if (old && changes.length === 0) continue;
    isChanged = true;
    if (tools.items.length === 0) tools.flow = false;
    const entry = mapAt(document, tools, keys.get(name) ?? name);
    for (const [key, value] of changes) {
      const node = document.createNode(value, { flow: true, aliasDuplicateObjects: false });
      // PyYAML, which yamllint uses, takes no bare question mark between braces.
      if (isCollection(node))
        visit(node, {
          Scalar(_key, scalar) {
            if (String(scalar.value).includes('?')) scalar.type = 'QUOTE_DOUBLE';
          },
        });
      const replaced = entry.get(key, true);
      node.comment = key === 'acts' && why ? ` ${why.replace(/[^\P{C}]|[\u2028\u2029]/gu, ' ')}` : replaced?.comment;
      entry.set(key, node);
    }
  }
  if (!isChanged) return saved ?? '';
  const text = documents.map((each) => each.toString({ lineWidth: 0 })).join('');
  // What cannot be read back must not replace what can.
  parseMap(text, file);
  return saved?.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
}

function isDue(key: string, old: MappedTool, value: unknown): boolean {
  const refreshed = REFRESHED.find((each) => each === key);
  if (refreshed) return fingerprint(old[refreshed] ?? null) !== fingerprint(value);
  return ADDED_WHERE_MISSING.some((each) => each === key && old[each] === undefined);
}

function blank(): Document {
  const document = new Document({ version: 1, tools: {} });
  document.commentBefore = HEADER;
  return document;
}

/** The keys and values under a key. Where nothing or an alias stands, they are put in its place. */
function mapAt(document: Document, parent: YAMLMap, key: unknown): YAMLMap {
  const node: unknown = parent.get(key, true);
  if (isMap(node)) return node;
  const { comment, commentBefore, source } = Object(node) as {
    comment?: string;
    commentBefore?: string;
    source?: string;
  };
  const made = document.createNode(isScalar(node) || !source ? {} : { '<<': node }) as YAMLMap;
  made.commentBefore = [commentBefore, comment].filter(Boolean).join('\n') || undefined;
  parent.set(key, made);
  return made;
}
