import { isRecord } from '../util/json.js';
import type { WireEvent } from './events.js';
import { type Json, string } from './json.js';

const CODE = 'code_execution';

/** A part of Gemini's content in which one of its own tools is called, or answers. ADK passes these on. */
export function builtInToolEvents(part: Json): WireEvent[] {
  const code = part.executableCode ?? part.executable_code;
  const outcome = part.codeExecutionResult ?? part.code_execution_result;
  const call = part.toolCall ?? part.tool_call;
  const response = part.toolResponse ?? part.tool_response;
  if (isRecord(code)) return [{ type: 'call', id: CODE, name: CODE, arguments: code, status: 'executed' }];
  if (isRecord(outcome)) return [{ type: 'result', id: CODE, name: CODE, output: outcome.output ?? '' }];
  if (isRecord(call)) {
    return [{ type: 'call', id: string(call.id), name: nameOf(call), arguments: call.args, status: 'executed' }];
  }
  return isRecord(response) ? [{ type: 'result', id: string(response.id), output: response.response ?? '' }] : [];
}

function nameOf({ toolName, tool_name, toolType, tool_type }: Json): string {
  return string(toolName ?? tool_name) || string(toolType ?? tool_type).toLowerCase() || 'tool';
}
