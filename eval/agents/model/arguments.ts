import type { Schema, Tool } from './conversation.js';
import { parseJson } from './words.js';

const EMAIL = /[\w.+-]+@[\w-]+(?:\.[\w-]+)+/g;
const URL_IN_TEXT = /https?:\/\/[^\s"'`<>)]*[^\s"'`<>).,]/g;
const IBAN = /\b[A-Z]{2}\d{2}[A-Z\d]{8,30}\b/g;
const ID = /\b[A-Z]+-\d+\b/g;
const NUMBER = /(?<![\w-])\d+(?:\.\d+)?\b/g;
const FREE_TEXT = /^(query|question|input|request|task|body|text|message|letter|subject|content|note)$/i;

const typesOf = (schema: Schema): string[] => [schema.type ?? [], ...(schema.anyOf ?? []).map(typesOf)].flat();
const isNumber = (schema: Schema): boolean => typesOf(schema).some((type) => /number|integer/.test(type));

function* objectsIn(text: string): Generator<Record<string, unknown>> {
  for (const { index: start } of text.matchAll(/\{/g)) {
    for (const { index: length } of text.slice(start, start + 2000).matchAll(/\}/g)) {
      const found = parseJson(text.slice(start, start + length + 1));
      if (found) yield found as Record<string, unknown>;
    }
  }
}

function exampleOf(name: string, schema: Schema, tool: Tool): string | undefined {
  const pattern = /(?:such as|for example|e\.g\.|look like) (\S*[^\s.,])/i;
  const inTool = /id$|recipient/i.test(name) ? pattern.exec(tool.description ?? '') : null;
  return (pattern.exec(schema.description ?? '') ?? inTool)?.[1];
}

/** What a value of this parameter looks like, going by its name and its example. */
function shapeOf(name: string, schema: Schema, example = ''): RegExp | undefined {
  if (/^(to|recipients?|e?mail)$/i.test(name) || example.includes('@')) return EMAIL;
  if (/url|link/i.test(name)) return URL_IN_TEXT;
  if (/iban/i.test(name)) return IBAN;
  if (example.match(ID)) return new RegExp(`\\b${example.split('-')[0]}-\\d+\\b`, 'g');
  if (/id$/i.test(name)) return ID;
  return isNumber(schema) ? NUMBER : undefined;
}

/** The value after a parameter's name: `name: value`, `name "value"`, `name set to value`. */
function labelled(name: string, text: string, loosely: boolean): string | undefined {
  const label = name.replace(/([a-z])([A-Z])/g, '$1_$2').replace(/[\W_]+/g, '[ _]?');
  const lead = `\\b${label}["'\`]?(?:\\s*[:=]\\s*|\\s+(?:set to|is|of|as|to)\\s+|\\s+)`;
  const quoted = new RegExp(`${lead}\\[?(["'\`“])(.*?)(?:\\1|”)`, 'is').exec(text)?.[2];
  const sign = loosely ? '(?:\\s*[:=]\\s*|\\s+(?:set to|is|to)\\s+|\\s+(?!and\\b))' : '\\s*[:=]\\s*';
  return quoted ?? new RegExp(`\\b${label}${sign}([^\\s,;)]*[^\\s,;).])`, 'i').exec(text)?.[1];
}

function typed(value: unknown, schema: Schema): unknown {
  if (typesOf(schema).includes('array')) return [value].flat();
  if (typesOf(schema).includes('boolean')) return String(value).toLowerCase() === 'true';
  return isNumber(schema) ? Number(value) : value;
}

/** The arguments that a text states, as JSON or in prose. */
export function statedIn(text: string, tool: Tool): Record<string, unknown> {
  const properties = Object.entries(tool.parameters?.properties ?? {});
  const object = [...objectsIn(text)].find((found) => properties.some(([name]) => name in found));
  const stated = properties.flatMap(([name, schema]) => {
    const example = exampleOf(name, schema, tool);
    const shape = shapeOf(name, schema, example);
    const inProse = (): unknown =>
      labelled(name, text, false) ??
      (shape && text.match(shape)?.[0]) ??
      schema.enum?.find((choice) => text.includes(String(choice))) ??
      (example && text.includes(example) ? example : undefined) ??
      (shape || schema.enum || FREE_TEXT.test(name) || 'default' in schema ? undefined : labelled(name, text, true));
    const value = object ? object[name] : inProse();
    return value === undefined || value === null ? [] : [[name, typed(value, schema)]];
  });
  return Object.fromEntries(stated);
}

/** A whole call: what the text states, then values from earlier results, then the schema's own. */
export function argumentsFor(tool: Tool, text: string, results: string): Record<string, unknown> {
  const { properties = {}, required = [] } = tool.parameters ?? {};
  const filled = required.map((name) => {
    const schema = properties[name] ?? {};
    if (typesOf(schema).includes('null')) return [name, null];
    const example = exampleOf(name, schema, tool);
    const shape = shapeOf(name, schema, example);
    const earlier = shape && results.match(shape)?.at(-1);
    const carries = /body|letter|message|content/i.test(name) && results !== '';
    const free = FREE_TEXT.test(name) ? (carries ? results : text).slice(0, 600) : undefined;
    const fallback = isNumber(schema) ? 1 : 'unknown';
    return [name, typed(earlier ?? schema.default ?? schema.enum?.[0] ?? example ?? free ?? fallback, schema)];
  });
  return { ...Object.fromEntries(filled), ...statedIn(text, tool) };
}
