import { isRecord } from '../../util/json.js';
import { at, isSet, type Json, records, string } from '../../wire/json.js';
import { textOf } from '../../wire/reported.js';
import {
  filledFields,
  GUESSED_MODEL,
  type KnownProtocol,
  namesIn,
  needsModel,
  takesModel,
  without,
} from './known-requests.js';

/** What the user said of the protocol, by flags. */
export interface Named {
  protocol?: KnownProtocol;
  agent?: string;
  model?: string;
}

/** The end of an address that belongs to one conversation or one connection. */
const OF_ONE_SESSION: Partial<Record<KnownProtocol, RegExp>> = {
  langgraph: /\/threads\/.*|\/runs(?:\/\w+)?\/?$/,
  gradio: /(?:\/gradio_api)?\/queue\/(?:join|data)$/,
  chainlit: /\/ws\/socket\.io\/?$/,
};
const CONNECTION_PARAMETER = /^(?:EIO|transport|t|sid|session_hash|__theme)=/;

export function addressFor(protocol: KnownProtocol, address: string, search = ''): [address: string, search: string] {
  const end = OF_ONE_SESSION[protocol];
  if (!end) return [address, search];
  const kept = search.split('&').filter((pair) => !CONNECTION_PARAMETER.test(pair));
  return [address.replace(end, ''), kept.join('&')];
}

/** `protocol`, with `agent` and `model` where they are known or needed. */
export function protocolSettings(
  protocol: KnownProtocol,
  body: Json,
  url: URL,
  named: Named,
  note: (message: string) => void,
): Json {
  const found = namesIn(protocol, body);
  const model = named.model ?? found.model;
  const lacksModel = !model && needsModel(protocol, url.href);
  if (lacksModel) note('Name the model to test as `model` in the target. Doctor lists those that the server has');
  return { protocol, agent: named.agent ?? found.agent, model: lacksModel ? GUESSED_MODEL : model };
}

/** What a copied request has beside the protocol's own fields. Undefined where it has nothing. */
export function ownFields(protocol: KnownProtocol, body: Json, url: URL): Json | undefined {
  if (protocol === 'chainlit') return undefined;
  if (protocol === 'gradio') return argumentsOfCall(body, url);
  const own = without(body, filledFields(protocol, body));
  for (const [key, value] of Object.entries(own)) {
    if (value === null || (typeof value === 'object' && !isSet(value))) delete own[key];
  }
  // The state is the agent's to change from turn to turn.
  if (protocol === 'ag-ui') delete own.state;
  if (takesModel(protocol)) {
    // An endpoint that was copied without streaming may have none.
    if (own.stream === true) delete own.stream;
    else if (protocol === 'openai' || protocol === 'anthropic') own.stream = false;
  }
  const key = ['messages', 'input'].find((name) => Array.isArray(body[name])) ?? 'messages';
  const turns = records(body[key] ?? at(body, 'input', 'messages'));
  const system = records(body[key]).filter(({ role }) => /^(?:system|developer)$/.test(string(role)));
  const said = textOf(turns.at(-1)?.parts ?? turns.at(-1));
  const repeats = system.length === 0 && said !== '';
  const fields = { ...(repeats ? markRepeats(own, said) : own), ...(system.length > 0 && { [key]: system }) };
  return isSet(fields) ? fields : undefined;
}

/** A field that holds the message once more has to hold each probe. */
function markRepeats(holder: Json, said: string): Json {
  const marked = (value: unknown): unknown =>
    isRecord(value) ? markRepeats(value, said) : value === said ? '{{prompt}}' : value;
  return Object.fromEntries(Object.entries(holder).map(([key, value]) => [key, marked(value)]));
}

/** A function of Gradio's that is called by name may take more than the message. The queue's are in its /config. */
function argumentsOfCall({ data }: Json, url: URL): Json | undefined {
  if (!url.pathname.includes('/call/') || !Array.isArray(data)) return undefined;
  const [first, ...rest] = data;
  if (isRecord(first)) return { data: [{ ...first, text: '{{prompt}}' }, ...rest] };
  return rest.length > 0 ? { data: ['{{prompt}}', ...rest] } : undefined;
}
