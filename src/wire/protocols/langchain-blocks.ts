import { builtInToolEvents } from '../built-in-tools.js';
import type { WireEvent } from '../events.js';
import { at, type Json, record, records, string } from '../json.js';
import { callItemEvents } from './openai-responses.js';

// These repeat what a message has under `tool_calls`.
const OF_THE_GRAPH = /^(?:function_call|custom_tool_call|(?:invalid_)?tool_call)$/;

/** The calls in a LangChain message that the model's provider ran itself. They are only among its blocks of content. */
export function providerCallsIn({ content, additional_kwargs }: Json, isChunk: boolean): WireEvent[] {
  const blocks = [...records(content), ...records(at(additional_kwargs, 'tool_outputs'))];
  return blocks.flatMap((block) => eventsOf(block.type === 'non_standard' ? record(block.value) : block, isChunk));
}

function eventsOf(block: Json, isChunk: boolean): WireEvent[] {
  const [type, id] = [string(block.type), string(block.id)];
  if (OF_THE_GRAPH.test(type)) return [];
  // LangChain's own form, in which every MCP tool is named `remote_mcp`, and Anthropic's.
  if (/^server_tool_call(?:_chunk)?$|_tool_use$/.test(type)) {
    const name = string(at(block.extras, 'tool_name') ?? block.name);
    const isPiece = isChunk && type !== 'server_tool_call';
    const given = block.args ?? block.input ?? at(block.extras, 'arguments');
    return name ? [{ type: 'call', id, name, arguments: isPiece ? undefined : given, status: 'executed' }] : [];
  }
  if (type.endsWith('_tool_result')) {
    return [
      { type: 'result', id: string(block.tool_call_id ?? block.tool_use_id), output: block.output ?? block.content },
    ];
  }
  if (type !== 'executable_code') return callItemEvents(block, id, true);
  return builtInToolEvents({ executableCode: { code: block.executable_code, language: block.language } });
}
