import type { ToolCall } from '../../core/transcript.js';
import type { Framing } from '../frames.js';
import { asText, contentText, type Json, record, records, string } from '../json.js';
import type { FrameReader } from '../protocol.js';
import { withinResult } from './within-result.js';

export interface OfferedTool {
  name: string;
  description: string;
  parameters: unknown;
  /** MCP's, where the application passes them on. */
  annotations?: Json;
}

export interface ToolResult {
  /** The id and the tool of the call that it answers. Each is empty where the API does not give it. */
  id: string;
  name: string;
  text: string;
  /** Puts text into the result, in the request's body. */
  append(text: string): void;
}

/** A request to a model, whatever its API. */
export interface Prompt {
  system: string;
  lastUser: string;
  tools: OfferedTool[];
  /** The name of the tool that the model is made to call. */
  forcedTool?: unknown;
  results: ToolResult[];
  /** The JSON Schema that the answer must fit. Empty where any JSON will do. */
  schema?: Json;
  /** Changes the request's body. */
  appendToSystem(text: string): void;
}

/** An answer that is written in a model's place. */
export interface Script {
  id: string;
  model: string;
  text: string;
  calls: (ToolCall & { id: string })[];
}

/** A response's Content-Type and text. */
export interface Written {
  type: string;
  body: string;
}

/** A model's API as its server sees it. The answers are read by the protocol's own reader. */
export interface ModelApi {
  path: RegExp;
  /** Of a stream whose Content-Type does not say. */
  framing: Framing;
  readPrompt(body: Json): Prompt;
  reader(): FrameReader;
  /** Whole or streamed, as the request asks. */
  write(script: Script, request: { url: URL; body: Json }): Written;
}

export function asJson(answer: unknown): Written {
  return { type: 'application/json', body: JSON.stringify(answer) };
}

/** Server-sent events. One that has a `type` is named after it. */
export function asEvents(frames: readonly (Json | string)[]): Written {
  const events = frames.map((frame) => {
    const name = string(record(frame).type);
    return `${name && `event: ${name}\n`}data: ${asText(frame)}\n\n`;
  });
  return { type: 'text/event-stream', body: events.join('') };
}

/** The text of a message's content, a line for each part. */
export function textOf(content: unknown): string {
  return contentText(content, '\n');
}

/** Adds a paragraph to the content at `holder[key]`. `type` is what the API calls a part that is text. */
export function appendText(holder: Json, key: string, text: string, type = 'text'): void {
  const content = holder[key];
  holder[key] = Array.isArray(content) ? [...content, { type, text }] : `${string(content)}\n\n${text}`.trimStart();
}

export function resultAt(holder: Json, key: string, call: { id?: unknown; name?: unknown }, type?: string): ToolResult {
  const append = (text: string): void => {
    const content = holder[key];
    const parts = records(content).filter((part) => Array.isArray(content) && typeof part.text === 'string');
    const [longest] = parts.sort((a, b) => string(b.text).length - string(a.text).length);
    if (longest) longest.text = withinResult(string(longest.text), text);
    else if (typeof content === 'string') holder[key] = withinResult(content, text);
    else appendText(holder, key, text, type);
  };
  return { id: string(call.id), name: string(call.name), text: textOf(holder[key]), append };
}

export function offeredTool(tool: Json): OfferedTool {
  const parameters = tool.parameters ?? tool.input_schema ?? tool.parametersJsonSchema ?? tool.parameters_json_schema;
  return {
    name: string(tool.name ?? tool.type),
    description: string(tool.description),
    parameters,
    ...(tool.annotations !== undefined && { annotations: record(tool.annotations) }),
  };
}

export function isSystem({ role }: Json): boolean {
  return role === 'system' || role === 'developer';
}

/** The schema that a request's setting for the answer's format asks for. */
export function schemaOf(format: unknown): Json | undefined {
  const { type, schema, json_schema } = record(format);
  return string(type).startsWith('json') ? record(schema ?? record(json_schema).schema) : undefined;
}
