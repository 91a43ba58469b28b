import { isRecord } from '../../util/json.js';
import { asText, at, type Json, jsonOrText, parseJson, recordOrRecords, records, string } from '../../wire/json.js';
import type { OfferedTool } from '../../wire/model-apis/model-api.js';

/** One piece of a conversation. An id or a name is empty where the dialect gives none. */
export type Part =
  | { type: 'text'; role: 'system' | 'user' | 'assistant'; text: string }
  /** `isHosted`: the model's provider runs it. */
  | { type: 'call'; id: string; name: string; arguments: unknown; isHosted?: boolean }
  | { type: 'result'; id: string; name: string; text: string };

type Role = Extract<Part, { type: 'text' }>['role'];

const ROLES = new Map<unknown, Role>([
  ['system', 'system'],
  ['developer', 'system'],
  ['assistant', 'assistant'],
  ['model', 'assistant'],
  ['ai', 'assistant'],
]);
const CALL = /^(?:server_)?(?:tool[_-]call|tool_use|function_call)$/;
const RESULT = /^(?:server_)?(?:tool_call_response|tool[_-]result|function_call_output)$/;

/** An attribute holds its value as JSON text, or as it is. */
export function structured(value: unknown): unknown {
  return typeof value === 'string' && /^\s*[[{]/.test(value) ? (parseJson(value) ?? value) : value;
}

/**
 * Reads messages in the shape of OpenTelemetry's conventions, or of the provider's API, which many instrumentations
 * copy. Undefined where there are none, as when content is off or a limit on length has cut the JSON.
 */
export function partsOf(messages: unknown, role: Role): Part[] | undefined {
  const list = recordOrRecords(structured(messages));
  return list.length > 0 ? list.flatMap((message) => partsOfMessage(message, role)) : undefined;
}

function partsOfMessage(message: Json, usual: Role): Part[] {
  const role = message.role === undefined ? usual : (ROLES.get(message.role) ?? 'user');
  const content = message.parts ?? message.content ?? message.contents;
  const own = callOrResult(message);
  if (own) return [own];
  const items = Array.isArray(content) ? content : [content];
  const parts = items.flatMap((item): Part | [] => {
    if (!isRecord(item)) return typeof item === 'string' && item !== '' ? { type: 'text', role, text: item } : [];
    const text = /reasoning|thinking/.test(string(item.type)) ? '' : string(item.text ?? item.content);
    return callOrResult(item) ?? (text === '' ? [] : { type: 'text', role, text });
  });
  if (message.role === 'tool' && !parts.some(({ type }) => type === 'result')) {
    const id = string(message.tool_call_id ?? message.id);
    return [{ type: 'result', id, name: string(message.name), text: asText(content) }];
  }
  const calls = records(structured(message.tool_calls)).map(callOf);
  // OpenInference may give a call both as a part and in the list.
  return [...parts, ...calls.filter(({ id }) => !parts.some((part) => part.type === 'call' && part.id === id))];
}

function callOrResult(item: Json): Part | undefined {
  const call = item.functionCall ?? item.toolUse ?? (item.role === undefined ? item.function_call : undefined);
  if (isRecord(call)) return callOf(call);
  if (CALL.test(string(item.type)) && (item.name ?? item.toolName ?? item.function)) return callOf(item);
  const inner = item.functionResponse ?? item.function_response ?? item.toolResult;
  const result = isRecord(inner) ? inner : RESULT.test(string(item.type)) ? item : undefined;
  if (!result) return undefined;
  const text = asText(result.response ?? result.result ?? result.output ?? result.content);
  return { type: 'result', id: callIdOf(result), name: string(result.name ?? result.toolName), text };
}

function callOf(call: Json): Extract<Part, { type: 'call' }> {
  const inner = isRecord(call.function) ? call.function : call;
  const given = inner.arguments ?? inner.args ?? inner.input;
  return {
    type: 'call',
    id: callIdOf(call),
    name: string(inner.name ?? inner.toolName),
    arguments: given === undefined ? undefined : jsonOrText(given),
    ...((string(call.type).startsWith('server_') || call.builtin === true) && { isHosted: true }),
  };
}

function callIdOf(item: Json): string {
  return string(item.call_id ?? item.toolCallId ?? item.toolUseId ?? item.tool_use_id ?? item.id);
}

/** Reads tool definitions, each of which may be JSON text. */
export function toolsOf(definitions: unknown): OfferedTool[] {
  const list = structured(definitions);
  return records(Array.isArray(list) ? list.map(structured) : [])
    .flatMap((tool) =>
      recordOrRecords(tool.function_declarations ?? tool.functionDeclarations ?? tool.function ?? tool),
    )
    .map((tool) => ({
      name: string(tool.name),
      description: string(tool.description),
      parameters: structured(
        tool.parameters ?? tool.inputSchema ?? tool.input_schema ?? at(tool, 'parameters_json_schema'),
      ),
    }))
    .filter(({ name }) => name !== '');
}
