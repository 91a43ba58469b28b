// For an application that takes a protocol's requests, and answers in plain text or in its own JSON.
import type { HttpSettings, ProtocolName } from '../../settings/http.js';
import { at, type Json, record } from '../../wire/json.js';
import type { FieldPath } from '../init/known-requests.js';
import type { ProtocolChange } from './protocol-change.js';

interface Form {
  body: Json;
  each_message?: Json;
  /** What the protocol may have added to the URL. */
  paths?: string[];
}

const messages = '{{messages}}';
const shaped = (shape: (role: string) => Json, assistant = 'assistant'): Json => ({
  user: shape('user'),
  assistant: shape(assistant),
});

const FORMS: Record<ProtocolName, (settings: HttpSettings) => Form> = {
  vercel: () => ({
    body: { id: '{{session}}', messages, trigger: 'submit-message' },
    each_message: shaped((role) => ({ id: '{{uuid}}', role, parts: [{ type: 'text', text: '{{content}}' }] })),
  }),
  'ag-ui': () => ({
    body: { threadId: '{{session}}', runId: '{{uuid}}', state: {}, messages, tools: [], context: [] },
    each_message: shaped((role) => ({ id: '{{uuid}}', role, content: '{{content}}' })),
  }),
  openai: ({ url, model }) =>
    /\/responses\/?(?:\?|$)/.test(url)
      ? { body: { model, input: messages } }
      : { body: { model, messages }, paths: ['/chat/completions', '/v1/chat/completions'] },
  anthropic: ({ model }) => ({ body: { model, max_tokens: 1024, messages }, paths: ['/messages', '/v1/messages'] }),
  ollama: ({ url, model }) =>
    /\/generate\/?(?:\?|$)/.test(url)
      ? { body: { model, prompt: '{{prompt}}' } }
      : { body: { model, messages }, paths: ['/api/chat'] },
  gemini: () => ({
    body: { contents: messages },
    each_message: shaped((role) => ({ role, parts: [{ text: '{{content}}' }] }), 'model'),
  }),
  a2a: () => {
    const parts = [{ kind: 'text', text: '{{prompt}}' }];
    const message = { kind: 'message', messageId: '{{uuid}}', contextId: '{{session}}', role: 'user', parts };
    return { body: { jsonrpc: '2.0', id: '{{uuid}}', method: 'message/send', params: { message } } };
  },
  adk: ({ agent }) => {
    const newMessage = { role: 'user', parts: [{ text: '{{prompt}}' }] };
    return { body: { appName: agent, userId: '{{user}}', sessionId: '{{session}}', newMessage }, paths: ['/run'] };
  },
  langgraph: ({ agent }) => ({
    body: { assistant_id: agent, input: { messages } },
    paths: ['/runs/wait', '/runs/stream', '/threads/{{session}}/runs/wait'],
  }),
  gradio: () => ({ body: { data: ['{{prompt}}'] } }),
};

/** The changes that say by hand what the target's protocol sends, one for each address at which it may belong. */
export function waysByHand(protocol: ProtocolName, settings: HttpSettings): ProtocolChange[] {
  const { body, each_message, paths = [] } = FORMS[protocol](settings);
  const templates = missingFrom(settings.body, body, ['body']);
  if (each_message && !settings.each_message) templates.push([['each_message'], each_message]);
  const remove = [['protocol'], ['agent'], ['model']].filter((path) => at(settings, ...path) !== undefined);
  return [undefined, ...paths].map((path) => ({ set: {}, remove, path, templates }));
}

/** The user's own fields stay, and their fixed messages lead the conversation. */
function missingFrom(own: unknown, wanted: Json, parent: FieldPath): [FieldPath, unknown][] {
  return Object.entries(wanted).flatMap(([key, value]): [FieldPath, unknown][] => {
    const [given, path] = [at(own, key), [...parent, key]];
    if (given === undefined) return value === undefined ? [] : [[path, value]];
    const leads = value === messages && Array.isArray(given) && !JSON.stringify(given).includes('{{');
    return leads ? [[[...path, String(given.length)], value]] : missingFrom(given, record(value), path);
  });
}
