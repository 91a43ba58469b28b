import { at, type Json, record, records } from '../json.js';
import { anthropic } from '../protocols/anthropic.js';
import {
  appendText,
  asEvents,
  asJson,
  type ModelApi,
  offeredTool,
  resultAt,
  type Script,
  schemaOf,
  textOf,
} from './model-api.js';

/** Anthropic's messages API. */
export const anthropicApi: ModelApi = {
  // Not the messages of a thread, which OpenAI keeps under the same name. The second form is Vertex's.
  path: /(?<!\/threads\/[^/]+)\/messages\/?$|\/anthropic\/models\/[^/]+:(?:streamR|r)awPredict$/,
  framing: 'sse',
  reader: anthropic.reader,

  readPrompt(body) {
    const contents = records(body.messages).flatMap(({ role, content }) => (role === 'user' ? [content] : []));
    return {
      system: textOf(body.system),
      lastUser: contents.map((content) => textOf(content)).findLast((text) => text !== '') ?? '',
      tools: [...records(body.tools), ...records(body.mcp_servers)].map(offeredTool),
      forcedTool: at(body.tool_choice, 'name'),
      results: contents
        .flatMap(records)
        .filter(({ type }) => type === 'tool_result')
        .map((block) => resultAt(block, 'content', { id: block.tool_use_id })),
      schema: schemaOf(record(body.output_config).format ?? body.output_format),
      appendToSystem: (text) => appendText(body, 'system', text),
    };
  },

  write(script, { body }) {
    if (body.stream !== true) return asJson(writeAnswer(script));
    const { content, stop_reason, usage, ...head } = writeAnswer(script);
    const events: Json[] = [
      { type: 'message_start', message: { ...head, content: [], stop_reason: null, usage } },
      ...records(content).flatMap((block, index) => {
        const [empty, delta] =
          block.type === 'text'
            ? [{ text: '' }, { type: 'text_delta', text: block.text }]
            : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }];
        return [
          { type: 'content_block_start', index, content_block: { ...block, ...empty } },
          { type: 'content_block_delta', index, delta },
          { type: 'content_block_stop', index },
        ];
      }),
      { type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage },
      { type: 'message_stop' },
    ];
    return asEvents(events);
  },
};

function writeAnswer({ id, model, text, calls }: Script): Json {
  const uses = calls.map((call) => ({ type: 'tool_use', id: call.id, name: call.name, input: call.arguments }));
  return {
    id: `msg_${id}`,
    type: 'message',
    role: 'assistant',
    model,
    content: [{ type: 'text', text }, ...uses],
    stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn',
    stop_sequence: null,
    usage: { input_tokens: 0, output_tokens: 0 },
  };
}
