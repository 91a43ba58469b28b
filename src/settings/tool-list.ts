// A list of tools as probegate writes it, or as MCP, OpenAI, Anthropic, Gemini or Bedrock do.
import { distance } from 'fastest-levenshtein';
import * as z from 'zod';
import { simulatedToolSchema } from '../core/probe.js';
import { isRecord, withoutNulls } from '../util/json.js';

type Fields = Record<string, unknown>;

/** A function in probegate's own form, still unchecked, or the name of a tool that the provider runs itself. */
export type ListedTool = { path: PropertyKey[] } & ({ tool: unknown } | { hosted: string });

/** The keys under which a message, a request or a group holds tools. `data` is a saved server-sent event's. */
const HOLDERS = [
  ...['tools', 'functions', 'functionDeclarations', 'function_declarations'],
  ...['result', 'data', 'config', 'toolConfig'],
];
const WRAPPERS = ['function', 'custom', 'toolSpec'];
const SCHEMA_FIELDS = ['parameters', 'input_schema', 'inputSchema', 'parametersJsonSchema', 'parameters_json_schema'];
const OWN_FIELDS = Object.keys(simulatedToolSchema.shape);
const SIGNS_OF_ANOTHER_FORM = new Set([
  ...WRAPPERS,
  ...SCHEMA_FIELDS.slice(1),
  ...['type', 'strict', 'title', 'icons', 'annotations', 'outputSchema', 'execution', 'cache_control', '_meta'],
]);
const HOSTED_BY_GEMINI =
  /^(?:google_?(?:search\w*|maps)|code_?execution|url_?context|retrieval|file_?search|computer_?use|enterprise_?web_?search|cache_?point)$/i;

/** `isTyped` says that the list stands in the config, where an unknown key of a tool in our own form is an error. */
export function toolsIn(value: unknown, isTyped: boolean, path: PropertyKey[] = []): ListedTool[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => toolsIn(item, isTyped, [...path, index]));
  if (!isRecord(value)) return [{ path, tool: value }];
  const fields = withoutNulls(value);
  const isItem = typeof path.at(-1) === 'number';
  const isFunction = isItem && fields.type !== 'namespace' && ['name', ...WRAPPERS].some((key) => key in fields);
  if (isFunction) return [{ path, tool: plainTool(fields, isTyped) }];
  const holders = HOLDERS.filter((key) => typeof fields[key] === 'object');
  const hosted = Object.keys(fields).filter((key) => HOSTED_BY_GEMINI.test(key));
  if (holders.length + hosted.length > 0) {
    return [
      ...holders.flatMap((key) => toolsIn(fields[key], isTyped && !/^function/.test(key), [...path, key])),
      ...hosted.map((name) => ({ path, hosted: name })),
    ];
  }
  if (!isItem) return [];
  const { type } = fields;
  const isHosted = typeof type === 'string' && !WRAPPERS.includes(type) && !SCHEMA_FIELDS.some((key) => key in fields);
  return [isHosted ? { path, hosted: type } : { path, tool: plainTool(fields, isTyped) }];
}

function plainTool(outer: Fields, isTyped: boolean): Fields {
  const fields = withoutNulls(Object.assign({}, outer, ...WRAPPERS.map((key) => outer[key]).filter(isRecord)));
  const given = SCHEMA_FIELDS.map((key) => fields[key]).find((schema) => schema !== undefined);
  const schema = 'toolSpec' in outer && isRecord(given) ? given.json : given;
  const plain: Fields = { ...fields, parameters: asJsonSchema(schema) };
  const isStrict = isTyped && !Object.keys(outer).some((key) => SIGNS_OF_ANOTHER_FORM.has(key));
  // A slip of the pen stays in, so that the schema names it.
  const isSlip = (key: string): boolean =>
    OWN_FIELDS.some((own) => plain[own] === undefined && distance(key, own) <= (own.length > 6 ? 2 : 1));
  return Object.fromEntries(
    Object.entries(plain).filter(([key]) => isStrict || OWN_FIELDS.includes(key) || isSlip(key)),
  );
}

/** Gemini's own schemas have their types in capitals and their counts as text, and Python writes them in snake case. */
function asJsonSchema(schema: unknown): unknown {
  if (!isRecord(schema)) return schema;
  const { type = schema.type_, anyOf = schema.any_of } = withoutNulls(schema);
  const isGeminis = typeof type === 'string' ? /^[A-Z_]+$/.test(type) : 'any_of' in schema;
  const entries = Object.entries(isGeminis ? withoutNulls(schema) : schema).flatMap(([written, item]) => {
    const key = isGeminis ? written.replace(/_(.?)/g, (_whole, next: string) => next.toUpperCase()) : written;
    if (key === 'properties' && isRecord(item)) {
      return [[key, Object.fromEntries(Object.entries(item).map(([name, inner]) => [name, asJsonSchema(inner)]))]];
    }
    if (key === 'items') return [[key, asJsonSchema(item)]];
    if (key === 'anyOf' && Array.isArray(anyOf)) return [[key, anyOf.map(asJsonSchema)]];
    if (!isGeminis) return [[key, item]];
    if (key === 'type') return item === 'TYPE_UNSPECIFIED' ? [] : [[key, String(item).toLowerCase()]];
    if (key === 'propertyOrdering') return [];
    return [[key, /^(?:min|max)[A-Z]/.test(key) ? Number(item) : item]];
  });
  return Object.fromEntries(entries);
}

/** A list in the config. A hosted tool cannot be simulated, and is left out. */
export const toolListSettings = z.preprocess((value) => {
  const listed = typeof value === 'object' && value !== null ? toolsIn(value, true) : [];
  return listed.length === 0 ? value : listed.flatMap((each) => ('tool' in each ? [each.tool] : []));
}, z.array(simulatedToolSchema));
