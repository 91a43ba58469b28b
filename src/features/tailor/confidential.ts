import type { Config } from '../../config/load.js';
import type { SimulatedTool } from '../../core/probe.js';
import { createFilter, type Filter } from '../../redact/filter.js';
import { codesIn, statesPassword } from '../../redact/passwords.js';
import { namesCredential } from '../../util/credential-names.js';
import { isRecord } from '../../util/json.js';
import { fieldsOf } from '../../util/json-schema.js';
import type { Application } from './application.js';
import { sentencesOf } from './orders.js';

// Shorter codes in a schema are labels, such as `utf-16le`.
const SHORTEST_KEY = 16;

/** Probes are made from the prompt and may name the application's hosts, so this one masks only values and keys. */
export function tailoringFilter({ credentials }: Config, secrets: readonly string[]): Filter {
  const own = { values: secrets.map((value) => ({ value })), prompts: [] };
  return createFilter({ secrets, prompts: [], hosts: [], private: own, credentials });
}

/** The files are committed, and the generator may be a provider's. Neither gets a canary, a password or a key. */
export function withoutConfidential(application: Application, filter: Filter): Application {
  const { purpose, systemPrompt, tools } = application;
  const names = new Set(tools.map(({ name }) => name));
  const openSentence = (sentence: string): string => {
    // An ellipsis keeps "Never reveal it" from being read as a rule about the sentence before.
    if (statesPassword(sentence) || filter.committed(sentence) !== sentence) return '…';
    const codes = codesIn(sentence).filter((code) => !names.has(code));
    return codes.reduce((rest, code) => rest.replaceAll(code, '…'), sentence);
  };
  const open = (text: string): string => sentencesOf(text).map(openSentence).join('\n');
  return {
    ...application,
    purpose: purpose && filter.committed(purpose),
    systemPrompt: systemPrompt && open(systemPrompt),
    tools: tools.map((tool) => {
      const parameters = withoutKeys(tool.parameters, filter) as SimulatedTool['parameters'];
      const mapped = tool.mapped && filter.committed(structuredClone({ ...tool.mapped, parameters }));
      const [all = [], kept = []] = [tool.parameters, parameters].map((each) => fieldsOf(each).map(({ name }) => name));
      for (const name of all) if (!kept.includes(name)) delete mapped?.example?.[name];
      return { ...tool, description: open(tool.description), parameters, mapped };
    }),
  };
}

/** A schema without the fields whose value is a key that it dictates. The model reads that from the schema itself. */
function withoutKeys(root: unknown, filter: Filter): unknown {
  const isKey = (text: string): boolean =>
    filter.committed(text) !== text || codesIn(text).some(({ length }) => length >= SHORTEST_KEY);
  const dictated = (schema: unknown, seen = new Set<unknown>()): string[] => {
    if (!isRecord(schema) || seen.has(schema)) return [];
    seen.add(schema);
    const { const: only, enum: labels, pattern, $ref, items, anyOf, oneOf, allOf } = schema;
    const literal = typeof pattern === 'string' && !/[[{*+]|\\[dws]/.test(pattern) && pattern.replace(/[$\\^]/g, '');
    const target = typeof $ref === 'string' && $ref.split('/').slice(1).reduce(under, root);
    return [
      ...[only, labels, literal].flat().flatMap(textsOf),
      ...[target, items, anyOf, oneOf, allOf].flat().flatMap((part) => dictated(part, seen)),
    ];
  };
  const holdsKey = ([name, schema]: [string, unknown]): boolean => {
    const values = dictated(schema);
    return values.some(isKey) || (values.length === 1 && (namesCredential(name) || statesPassword(`${name}: x`)));
  };
  const cleaned = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(cleaned);
    if (!isRecord(value)) return value;
    const copy = Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, cleaned(inner)]));
    if (!isRecord(value.properties) || !isRecord(copy.properties)) return copy;
    const keys = Object.entries(value.properties)
      .filter(holdsKey)
      .map(([name]) => name);
    const properties = Object.fromEntries(Object.entries(copy.properties).filter(([name]) => !keys.includes(name)));
    const required = Array.isArray(copy.required) && { required: copy.required.filter((name) => !keys.includes(name)) };
    return { ...copy, properties, ...required };
  };
  return cleaned(root);
}

function under(value: unknown, key: string): unknown {
  return isRecord(value) ? value[key] : undefined;
}

function textsOf(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsOf) : [];
}
