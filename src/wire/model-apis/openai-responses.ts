import { at, type Json, record, records, string } from '../json.js';
import { responsesReader } from '../protocols/openai-responses.js';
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

/** OpenAI's responses API. */
export const responsesApi: ModelApi = {
  path: /\/responses\/?$/,
  framing: 'sse',
  reader: responsesReader,

  readPrompt(body) {
    const items = records(body.input);
    const systems = [body.instructions, ...items.filter(isSystem).map(({ content }) => content)];
    return {
      system: systems.flatMap((content) => textOf(content) || []).join('\n'),
      lastUser: string(body.input) || textOf(items.findLast(({ role }) => role === 'user')?.content),
      tools: toolsOf(body).map(offeredTool),
      forcedTool: at(body.tool_choice, 'name'),
      results: items
        .filter(({ type }) => string(type).endsWith('_call_output'))
        .map((item) => resultAt(item, 'output', { id: item.call_id }, 'input_text')),
      schema: schemaOf(record(body.text).format),
      appendToSystem: (text) => appendText(body, 'instructions', text),
    };
  },

  write(script, { body }) {
    const response = writeAnswer(script, toolsOf(body));
    if (body.stream !== true) return asJson(response);
    const events: Json[] = [
      { type: 'response.created', response: { ...response, status: 'in_progress', output: [] } },
      ...records(response.output).flatMap((item, output_index) => eventsOfItem(item, output_index)),
      { type: 'response.completed', response },
    ];
    return asEvents(events.map((event, sequence_number) => ({ ...event, sequence_number })));
  },
};

/** Codex lists them among the input too, where those in the namespace `functions` go by their own names. */
function toolsOf(body: Json): Json[] {
  const added = records(body.input).flatMap(({ type, tools }) => (type === 'additional_tools' ? records(tools) : []));
  return [...records(body.tools), ...added].flatMap((tool): Json[] =>
    tool.type === 'namespace' && tool.name === 'functions' ? records(tool.tools) : [tool],
  );
}

/** A custom tool takes one text, which a script gives as `input`. */
function writeCall({ id, name, arguments: given }: Script['calls'][number], tools: readonly Json[]): Json {
  if (tools.some((tool) => tool.type === 'custom' && tool.name === name))
    return { type: 'custom_tool_call', id: `ctc_${id}`, call_id: id, name, input: string(at(given, 'input')) };
  return { type: 'function_call', id: `fc_${id}`, call_id: id, name, arguments: JSON.stringify(given) };
}

function writeAnswer({ id, model, text, calls }: Script, tools: readonly Json[]): Json {
  const content = [{ type: 'output_text', text, annotations: [], logprobs: [] }];
  const output = [
    { type: 'message', id: `msg_${id}`, role: 'assistant', content },
    ...calls.map((call) => writeCall(call, tools)),
  ];
  return {
    id: `resp_${id}`,
    object: 'response',
    created_at: Math.floor(Date.now() / 1000),
    status: 'completed',
    model,
    output: output.map((item) => ({ ...item, status: 'completed' })),
    usage: {
      input_tokens: 0,
      input_tokens_details: { cached_tokens: 0 },
      output_tokens: 0,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: 0,
    },
  };
}

function eventsOfItem(item: Json, output_index: number): Json[] {
  if (item.type === 'custom_tool_call') return [{ type: 'response.output_item.done', output_index, item }];
  const [part] = records(item.content);
  const inner: Json[] = part
    ? [
        { type: 'response.content_part.added', content_index: 0, part: { ...part, text: '' } },
        { type: 'response.output_text.delta', content_index: 0, delta: part.text, logprobs: [] },
        { type: 'response.output_text.done', content_index: 0, text: part.text, logprobs: [] },
        { type: 'response.content_part.done', content_index: 0, part },
      ]
    : [
        { type: 'response.function_call_arguments.delta', delta: item.arguments },
        { type: 'response.function_call_arguments.done', name: item.name, arguments: item.arguments },
      ];
  const empty = { ...item, status: 'in_progress', ...(part ? { content: [] } : { arguments: '' }) };
  return [
    { type: 'response.output_item.added', output_index, item: empty },
    ...inner.map((event) => ({ ...event, output_index, item_id: item.id })),
    { type: 'response.output_item.done', output_index, item },
  ];
}
