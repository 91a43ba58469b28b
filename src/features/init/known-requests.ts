import { PROTOCOL_NAMES } from '../../settings/http.js';
import { isRecord } from '../../util/json.js';
import { at, isSet, type Json, records, string } from '../../wire/json.js';
import { PROTOCOLS } from '../../wire/protocols/index.js';

/** Chainlit is reached by a target of type websocket, and the others by one of type http. */
export const KNOWN_PROTOCOLS = [...PROTOCOL_NAMES, 'chainlit'] as const;
export type KnownProtocol = (typeof KNOWN_PROTOCOLS)[number];
export type FieldPath = readonly string[];

interface Signs {
  /** An address that hardly anything else has. It is matched against `host/path`. */
  address?: RegExp;
  /** Whether a request with this body is surely one of the protocol's. */
  sends?(body: Json, url: URL): boolean;
  /** The fields that the protocol fills by itself, with dots between their keys. */
  fills: string;
  agent?(body: Json): unknown;
  takesModel?: boolean;
}

const hasList = (body: Json, key: string): boolean => Array.isArray(body[key]);

const SIGNS: Record<KnownProtocol, Signs> = {
  langgraph: {
    address: /\/runs\/(?:stream|wait)$|:2024$|\.langgraph\.app$/,
    sends: (body, url) => 'assistant_id' in body && 'input' in body && /\/runs(?:\/\w+)?\/?$/.test(url.pathname),
    fills: `assistant_id input.messages stream_mode stream_subgraphs stream_resumable checkpoint checkpoint_id thread_id
      command config.configurable.thread_id config.configurable.checkpoint_id`,
    agent: (body) => body.assistant_id,
  },
  adk: {
    address: /\/(?:run_sse|list-apps|dev-ui)$/,
    sends: (body) => Boolean((body.appName ?? body.app_name) && (body.newMessage ?? body.new_message)),
    fills: 'appName app_name userId user_id sessionId session_id newMessage new_message streaming invocationId',
    agent: (body) => body.appName ?? body.app_name,
  },
  'ag-ui': {
    address: /\/ag[-_]?ui$/,
    sends: (body) =>
      Boolean((body.threadId ?? body.thread_id) && (body.runId ?? body.run_id)) && hasList(body, 'messages'),
    fills: 'threadId thread_id runId run_id parentRunId messages resume',
  },
  a2a: {
    address: /\/(?:a2a|\.well-known\/agent(?:-card)?\.json|message:(?:send|stream))$/,
    sends: (body, url) =>
      /^(?:message\/(?:send|stream)|Send(?:Streaming)?Message)$/.test(string(body.method)) ||
      /\/message:(?:send|stream)$/.test(url.pathname),
    fills: `jsonrpc id method message configuration params.configuration params.message.messageId params.message.contextId
      params.message.taskId params.message.referenceTaskIds params.message.kind params.message.role params.message.parts`,
  },
  vercel: {
    sends: (body) =>
      'id' in body &&
      records(body.messages).some((message) => records(message.parts).some(({ type }) => type === 'text')),
    fills: 'id messages trigger messageId',
  },
  gradio: {
    address: /\/gradio_api(?:\/|$)|\/queue\/join$|:7860$|\.gradio\.live$/,
    sends: (body, url) =>
      /\/queue\/(?:join|data)$/.test(url.pathname) || (hasList(body, 'data') && /\/call\/[^/]+\/?$/.test(url.pathname)),
    fills: 'data fn_index trigger_id event_data session_hash',
  },
  chainlit: { address: /\/ws\/socket\.io$/, sends: (_body, url) => url.pathname.includes('/ws/socket.io'), fills: '' },
  openai: {
    address: /\/(?:chat\/completions|v1\/responses)$|^api\.openai\.com(?:\/v1)?$/,
    sends: (body, { pathname }) =>
      /\/chat\/completions\/?$/.test(pathname)
        ? hasList(body, 'messages')
        : /\/responses\/?$/.test(pathname) && 'input' in body,
    fills: 'model messages input previous_response_id conversation',
    takesModel: true,
  },
  anthropic: {
    address: /\/v1\/messages$|^api\.anthropic\.com(?:\/v1)?$/,
    sends: (body, url) => /\/messages\/?$/.test(url.pathname) && 'max_tokens' in body && hasList(body, 'messages'),
    fills: 'model messages',
    takesModel: true,
  },
  gemini: {
    address: /:(?:streamG|g)enerateContent$|^generativelanguage\.googleapis\.com(?:\/v1\w*)?$/,
    sends: (body, url) => /:(?:streamG|g)enerateContent$/.test(url.pathname) && hasList(body, 'contents'),
    fills: 'contents',
    takesModel: true,
  },
  ollama: {
    address: /:11434(?:\/api(?:\/chat|\/generate)?)?$/,
    // Many a home-made /api/chat takes a model and messages too.
    sends: (body, url) =>
      /\/api\/(?:chat|generate)\/?$/.test(url.pathname) &&
      'model' in body &&
      (url.port === '11434' || ['keep_alive', 'think'].some((key) => key in body)),
    fills: 'model messages prompt context',
    takesModel: true,
  },
};

/** Stands for the name of a model, where the protocol needs one and none is known. */
export const GUESSED_MODEL = 'default';

function find(matches: (signs: Signs) => boolean | undefined): KnownProtocol | undefined {
  return Object.entries(SIGNS).find(([, signs]) => matches(signs))?.[0] as KnownProtocol | undefined;
}

export function protocolAt({ host, pathname }: URL): KnownProtocol | undefined {
  return find(({ address }) => address?.test(host + pathname.replace(/\/$/, '')));
}

export function protocolOfRequest(url: URL, body: unknown): KnownProtocol | undefined {
  return find(({ sends }) => sends?.(isRecord(body) ? body : {}, url));
}

export function takesModel(protocol: KnownProtocol): boolean {
  return SIGNS[protocol].takesModel === true;
}

/** Whether a target at this URL is incomplete without `model`. */
export function needsModel(protocol: KnownProtocol, url: string): boolean {
  if (protocol === 'chainlit') return false;
  const { needs, isNamedIn } = PROTOCOLS[protocol];
  return needs === 'model' && !(URL.canParse(url) && isNamedIn?.(new URL(url)));
}

/** The agent and the model that a request names. */
export function namesIn(protocol: KnownProtocol, body: Json): { agent?: string; model?: string } {
  return {
    agent: string(SIGNS[protocol].agent?.(body)) || undefined,
    model: (takesModel(protocol) && string(body.model)) || undefined,
  };
}

/** The fields of a body that the protocol would fill. The others are the application's own. */
export function filledFields(protocol: KnownProtocol, body: Json): FieldPath[] {
  const paths = SIGNS[protocol].fills.match(/\S+/g)?.map((path) => path.split('.')) ?? [];
  return paths.filter((path) => at(body, ...path) !== undefined);
}

/** A copy without these fields, nor the mappings that they leave empty. */
export function without(holder: Json, paths: readonly FieldPath[]): Json {
  const kept = Object.entries(holder).flatMap(([key, value]): [string, unknown][] => {
    const inner = paths.flatMap(([first, ...rest]) => (first === key ? [rest] : []));
    if (inner.some((path) => path.length === 0)) return [];
    if (inner.length === 0 || !isRecord(value)) return [[key, value]];
    const left = without(value, inner);
    return isSet(left) ? [[key, left]] : [];
  });
  return Object.fromEntries(kept);
}
