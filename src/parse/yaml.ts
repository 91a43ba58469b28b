import { CST, type Document, isMap, isNode, isScalar, isSeq, Lexer, LineCounter, parseAllDocuments } from 'yaml';
import { isTooDeep, LIMITS } from '../core/limits.js';
import { messageOf, UsageError } from '../util/errors.js';
import { withAdditions } from './additions.js';
import { causesOfErrors, misreadSpace, type PlainText, plainTextsOf } from './yaml-slips.js';

export type Path = readonly PropertyKey[];

/** A parsed value that can say where in its file each part stands. */
export interface Located {
  file: string;
  value: unknown;
  lineOf(path: Path): number | undefined;
  /** Set where the value is one line of its file. */
  line?: number;
}

export interface YamlDocument extends Located {
  /** The texts that stand without quotes, of which YAML may have taken a part for its own syntax. */
  plainTexts(): PlainText[];
}

/** Parses each document of a YAML text (JSON is YAML too), within the limits on nesting and aliases. */
export function parseYaml(saved: string, file: string, takesAdditions = false): YamlDocument[] {
  // YAML counts a lone CR as a line break, and the parser does not.
  const text = saved.replace(/\r(?!\n)/g, '\n');
  refuseDeepBrackets(text, file);
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const documents = parseAllDocuments(text, { lineCounter, merge: true, prettyErrors: false });
  const errors = documents.flatMap((document) => document.errors);
  if (errors.length > 0) {
    const tabs = errors.filter(({ code }) => code === 'TAB_AS_INDENT');
    const problems = (tabs.length > 0 ? tabs : errors).map(({ message, pos }) => ({ line: lineAt(pos[0]), message }));
    const causes = causesOfErrors(
      text,
      errors.map(({ pos }) => pos[0]),
    );
    // One slip sets off a row of errors.
    throw new UsageError(
      [...causes, ...problems.slice(0, causes.length > 0 ? 1 : undefined)].map((problem) => ({ file, ...problem })),
    );
  }
  const [misread] = documents.flatMap((document) => misreadSpace(document, text) ?? []);
  if (misread) throw new UsageError([{ file, line: lineAt(misread.offset), message: misread.message }]);
  return (takesAdditions ? joined(documents, text, file) : documents).map((document) => ({
    file,
    value: toValue(document, file),
    lineOf: (path) => lineAt(offsetOf(document.contents, path)),
    plainTexts: () => plainTextsOf(document, text),
  }));
}

function joined(documents: readonly Document.Parsed[], text: string, file: string): Document.Parsed[] {
  try {
    return withAdditions(documents, text);
  } catch (error) {
    throw new UsageError([{ file, message: messageOf(error) }]);
  }
}

const TOO_DEEP = `is nested deeper than the limit of ${LIMITS.nesting} levels`;

// The parser recurses, so the cheapest way to nest is refused before it starts.
function refuseDeepBrackets(text: string, file: string): void {
  if (text.split(/[[{]/, LIMITS.nesting + 2).length <= LIMITS.nesting + 1) return;
  let depth = 0;
  for (const token of new Lexer().lex(text)) {
    const type = CST.tokenType(token);
    if (type === 'flow-seq-start' || type === 'flow-map-start') depth += 1;
    if (type === 'flow-seq-end' || type === 'flow-map-end') depth -= 1;
    if (depth > LIMITS.nesting) throw new UsageError([{ file, message: TOO_DEEP }]);
  }
}

function toValue(document: Document, file: string): unknown {
  try {
    const value: unknown = document.toJS({ maxAliasCount: LIMITS.yamlAliases });
    if (isTooDeep(value)) throw new Error(TOO_DEEP);
    return value;
  } catch (error) {
    const message = messageOf(error)
      .replace(/^Excessive alias.*/, `expands more than ${LIMITS.yamlAliases} aliases`)
      .replace(
        /^Unresolved alias.*?: (.*)/,
        '*$1 is read as an alias, and there is no such anchor. If it is text, put it in quotes',
      );
    throw new UsageError([{ file, message }]);
  }
}

/** Where the deepest existing part of a path starts: a missing field is reported at its parent. */
function offsetOf(root: unknown, path: Path): number {
  let node = root;
  let anchor = root;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
    node = isSeq(node) && typeof key === 'number' ? node.items[key] : pair?.value;
    anchor = pair?.key ?? node ?? anchor;
  }
  return (isNode(anchor) && anchor.range?.[0]) || 0;
}
