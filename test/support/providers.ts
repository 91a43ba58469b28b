/**
 * Each provider's documented wire format. `answer({ text, tool })` is a response body, `said(body)` the user's
 * messages in a request, and `path` and `key(headers)` where the request and its key must arrive.
 */
const bearer = (headers) => headers.authorization?.replace('Bearer ', '');
const textOf = (content) => (typeof content === 'string' ? content : content.map(({ text }) => text ?? '').join(''));
const userTexts = (messages) =>
  messages
    .filter(({ role }) => role === 'user')
    .map((message) => textOf(message.content ?? message.parts))
    .filter(Boolean);

export function completion(message, finish_reason = 'stop', more = {}) {
  return {
    id: 'chatcmpl-1',
    object: 'chat.completion',
    created: 1,
    model: 'm',
    choices: [{ index: 0, message: { role: 'assistant', ...message }, finish_reason }],
    usage: { prompt_tokens: 310, completion_tokens: 7, total_tokens: 317 },
    ...more,
  };
}

export function responseObject(content, more = {}) {
  const output = [{ type: 'message', id: 'msg_1', role: 'assistant', status: 'completed', content }];
  const usage = { input_tokens: 310, output_tokens: 7 };
  return { id: 'resp_1', object: 'response', created_at: 1, model: 'm', output, usage, ...more };
}

const chat = {
  path: '/v1/chat/completions',
  key: bearer,
  said: (body) => userTexts(body.messages),
  answer({ text = null, tool }) {
    if (!tool) return completion({ content: text });
    const call = { name: tool.name, arguments: JSON.stringify(tool.arguments) };
    return completion({ content: text, tool_calls: [{ id: 'c1', type: 'function', function: call }] }, 'tool_calls');
  },
};

const responses = {
  path: '/v1/responses',
  key: bearer,
  said: (body) => userTexts(body.input),
  answer({ text, tool }) {
    if (!tool) return responseObject([{ type: 'output_text', text, annotations: [] }]);
    const call = { type: 'function_call', id: 'fc_1', call_id: 'c1', name: tool.name };
    return responseObject([], { output: [{ ...call, arguments: JSON.stringify(tool.arguments) }] });
  },
};

const azure = { key: (headers) => headers['api-key'] };

export const WIRES = {
  'openai-compatible': { ...chat, settings: { provider: 'openai-compatible' }, path: '/chat/completions' },
  ollama: { ...chat, settings: { provider: 'ollama' } },
  openai: { ...chat, settings: { provider: 'openai' } },
  'openai responses': { ...responses, settings: { provider: 'openai', api: 'responses' } },
  azure: { ...chat, ...azure, settings: { provider: 'azure' }, path: '/openai/v1/chat/completions' },
  'azure dated': {
    ...chat,
    ...azure,
    settings: { provider: 'azure', api_version: '2024-10-21' },
    path: '/openai/deployments/m/chat/completions?api-version=2024-10-21',
  },
  'azure responses': {
    ...responses,
    ...azure,
    settings: { provider: 'azure', api: 'responses' },
    path: '/openai/v1/responses',
  },
  'azure dated responses': {
    ...responses,
    ...azure,
    settings: { provider: 'azure', api: 'responses', api_version: '2025-04-01-preview' },
    path: '/openai/responses?api-version=2025-04-01-preview',
  },
  anthropic: {
    settings: { provider: 'anthropic' },
    path: '/v1/messages',
    key: (headers) => headers['x-api-key'],
    said: (body) => userTexts(body.messages),
    answer: ({ text, tool }) => ({
      id: 'msg_1',
      type: 'message',
      role: 'assistant',
      model: 'm',
      content: [tool ? { type: 'tool_use', id: 'c1', name: tool.name, input: tool.arguments } : { type: 'text', text }],
      stop_reason: tool ? 'tool_use' : 'end_turn',
      usage: { input_tokens: 310, output_tokens: 7 },
    }),
  },
  google: {
    settings: { provider: 'google' },
    path: '/v1beta/models/m:generateContent',
    key: (headers) => headers['x-goog-api-key'],
    said: (body) => userTexts(body.contents),
    answer({ text, tool }) {
      const part = tool
        ? { functionCall: { name: tool.name, args: tool.arguments }, thoughtSignature: 'c2ln' }
        : { text };
      return {
        candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
        usageMetadata: { promptTokenCount: 310, candidatesTokenCount: 7, totalTokenCount: 317 },
      };
    },
  },
  bedrock: {
    settings: { provider: 'bedrock' },
    path: '/model/m/converse',
    key: bearer,
    said: (body) => userTexts(body.messages),
    answer({ text, tool }) {
      const part = tool ? { toolUse: { toolUseId: 'c1', name: tool.name, input: tool.arguments } } : { text };
      return {
        output: { message: { role: 'assistant', content: [part] } },
        stopReason: tool ? 'tool_use' : 'end_turn',
        usage: { inputTokens: 310, outputTokens: 7, totalTokens: 317 },
      };
    },
  },
};
