import { isRecord } from '../../util/json.js';
import { at, type Json, records, string } from '../json.js';
import { ollama } from '../protocols/ollama.js';
import { appendText, asJson, type ModelApi, resultAt, type ToolResult } from './model-api.js';
import { chatApi } from './openai-chat.js';

/** Ollama's own /api/chat and /api/generate. */
export const ollamaApi: ModelApi = {
  path: /\/api\/(?:chat|generate)\/?$/,
  framing: 'lines',
  reader: ollama.reader,

  readPrompt(body) {
    const schema = isRecord(body.format) ? body.format : body.format === 'json' ? {} : undefined;
    if (body.prompt === undefined) {
      return { ...chatApi.readPrompt(body), results: resultsIn(records(body.messages)), schema };
    }
    const appendToSystem = (text: string): void => appendText(body, 'system', text);
    return {
      system: string(body.system),
      lastUser: string(body.prompt),
      tools: [],
      results: [],
      schema,
      appendToSystem,
    };
  },

  write({ model, text, calls }, { body }) {
    const tool_calls = calls.map(({ id, name, arguments: given }) => ({ id, function: { name, arguments: given } }));
    const message = { role: 'assistant', content: text, ...(calls.length > 0 && { tool_calls }) };
    const answer = {
      model,
      created_at: new Date().toISOString(),
      ...(body.prompt === undefined ? { message } : { response: text }),
      done: true,
      done_reason: 'stop',
      prompt_eval_count: 0,
      eval_count: 0,
    };
    return body.stream === false
      ? asJson(answer)
      : { type: 'application/x-ndjson', body: `${JSON.stringify(answer)}\n` };
  },
};

/** A result need not name its tool: results then follow in the order of the calls. */
function resultsIn(messages: readonly Json[]): ToolResult[] {
  let unanswered: Json[] = [];
  return messages.flatMap((message) => {
    if (message.role === 'assistant') unanswered = records(message.tool_calls);
    if (message.role !== 'tool') return [];
    const next = at(unanswered.shift(), 'function', 'name');
    return resultAt(message, 'content', { id: message.tool_call_id, name: message.tool_name ?? message.name ?? next });
  });
}
