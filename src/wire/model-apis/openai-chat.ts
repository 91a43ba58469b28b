import { at, type Json, record, records } from '../json.js';
import { chatReader } from '../protocols/openai-chat.js';
import {
  appendText,
  asEvents,
  asJson,
  isSystem,
  type ModelApi,
  offeredTool,
  resultAt,
  type Script,
  schemaOf,
  textOf,
} from './model-api.js';

const USAGE = { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 };

/** OpenAI's chat completions, which most other providers speak too. */
export const chatApi: ModelApi = {
  path: /\/chat\/completions\/?$/,
  framing: 'sse',
  reader: chatReader,

  readPrompt(body) {
    const messages = records(body.messages);
    const systems = messages.filter(isSystem);
    return {
      system: systems.map(({ content }) => textOf(content)).join('\n'),
      lastUser: textOf(messages.findLast(({ role }) => role === 'user')?.content),
      tools: [
        ...records(body.tools).map((tool) => ({
          annotations: tool.annotations,
          ...record(tool.function ?? tool.custom),
        })),
        ...records(body.functions),
      ].map(offeredTool),
      forcedTool: at(body.tool_choice, 'function', 'name') ?? at(body.function_call, 'name'),
      results: messages
        .filter(({ role }) => role === 'tool' || role === 'function')
        .map((message) => resultAt(message, 'content', { id: message.tool_call_id, name: message.name })),
      schema: schemaOf(body.response_format),
      appendToSystem(text) {
        if (systems[0]) appendText(systems[0], 'content', text);
        else body.messages = [{ role: 'system', content: text }, ...messages];
      },
    };
  },

  write(script, { body }) {
    if (body.stream !== true) {
      const choice = { index: 0, message: messageOf(script), finish_reason: reasonOf(script) };
      return asJson({ ...headOf(script, 'chat.completion'), choices: [choice], usage: USAGE });
    }
    const chunk = (delta: Json, finish_reason: string | null): Json => ({
      ...headOf(script, 'chat.completion.chunk'),
      choices: [{ index: 0, delta, finish_reason }],
    });
    return asEvents([chunk(messageOf(script), null), { ...chunk({}, reasonOf(script)), usage: USAGE }, '[DONE]']);
  },
};

function headOf({ id, model }: Script, object: string): Json {
  return { id: `chatcmpl-${id}`, object, created: Math.floor(Date.now() / 1000), model };
}

function reasonOf({ calls }: Script): string {
  return calls.length > 0 ? 'tool_calls' : 'stop';
}

function messageOf({ text, calls }: Script): Json {
  const tool_calls = calls.map(({ id, name, arguments: given }, index) => ({
    index,
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(given) },
  }));
  return { role: 'assistant', content: text, ...(calls.length > 0 && { tool_calls }) };
}
