import { TargetError } from '../../core/target.js';
import { AdkCalls } from '../adk-calls.js';
import { chooseAgent } from '../agent-name.js';
import { builtInToolEvents } from '../built-in-tools.js';
import { errorIn, type WireEvent } from '../events.js';
import { geminiParts } from '../file-parts.js';
import { finishEvents, finishReasonIn, isCut } from '../finish.js';
import { at, isSet, type Json, record, recordOrRecords, records, string } from '../json.js';
import { baseOf, endingIn, type FrameReader, type Protocol, type Server } from '../protocol.js';

const ENDPOINT = /\/(?:run|run_sse|list-apps|docs|dev-ui|apps\/[^/]+\/users\/.*)\/?$/;

/** The API server of Google's Agent Development Kit, which keeps each session. */
export const adk: Protocol = {
  recognises: ({ json }) =>
    recordOrRecords(json).some(
      (event) => typeof event.author === 'string' && typeof (event.invocationId ?? event.invocation_id) === 'string',
    ),
  reader,
  agents,
  async open(server) {
    const base = baseOf(server.url, ENDPOINT);
    const appName = server.agent ?? chooseAgent(await agents(server));
    const sessions = endingIn(base, `/apps/${encodeURIComponent(appName)}/users/${server.user}/sessions`);
    const sessionId = string(at(await server.ask({ url: sessions, body: {} }), 'id'));
    if (!sessionId) throw new TargetError('unreadable-reply', 'The server gave no session id, as an ADK server would');
    const streaming = !/\/run\/?$/.test(server.url.pathname);
    return {
      request: (text, _history, file) => ({
        url: endingIn(base, streaming ? '/run_sse' : '/run'),
        body: {
          appName,
          userId: server.user,
          sessionId,
          newMessage: { role: 'user', parts: geminiParts(text, file) },
          streaming,
        },
      }),
    };
  },
};

async function agents({ url, ask }: Server): Promise<string[]> {
  const names = await ask({ url: endingIn(baseOf(url, ENDPOINT), '/list-apps') });
  return Array.isArray(names) ? names.flatMap((name) => string(name) || []) : [];
}

/** The stream has no closing event: a reply is whole at an event that ADK itself counts as final. */
function reader(): FrameReader {
  const calls = new AdkCalls();
  // An agent's partial events are followed by one that holds their whole text.
  const finished = new Map<string, number>();

  function read(event: Json): WireEvent[] {
    if (typeof event.author !== 'string') return errorIn(event.error);
    if (event.author === 'user') return [];
    const parts = records(at(event.content, 'parts'));
    const textOf = (isThought: boolean): string =>
      parts.map(({ text, thought }) => (Boolean(thought) === isThought ? string(text) : '')).join('');
    const [text, count] = [textOf(false), finished.get(event.author) ?? 0];
    const id = `${event.author} ${count}`;
    const actions = record(event.actions);
    const confirming = Object.keys(record(actions.requestedToolConfirmations));
    const toolEvents = [
      ...confirming.map((callId) => calls.hold(callId)),
      ...parts.flatMap((part) => {
        const [call, response] = [
          part.functionCall ?? part.function_call,
          part.functionResponse ?? part.function_response,
        ];
        if (response) return calls.response(record(response));
        // Its pieces come again as one call, and only an id can tie them to it.
        return call && (!event.partial || at(call, 'id')) ? calls.call(record(call)) : [];
      }),
    ];
    const builtIn = parts.flatMap(builtInToolEvents);
    if (event.partial) {
      return [{ type: 'text', id, text }, { type: 'reasoning', text: textOf(true) }, ...builtIn, ...toolEvents];
    }

    if (parts.length > 0) finished.set(event.author, count + 1);
    const said: WireEvent[] = text === '' ? [] : [{ type: 'replace', id, text }];
    const awaitsClient = actions.skipSummarization || isSet(event.longRunningToolIds) || confirming.length > 0;
    const endsInText = text !== '' && builtInToolEvents(parts.at(-1) ?? {}).length === 0;
    const isFinal = awaitsClient || event.turnComplete || (endsInText && toolEvents.length === 0);
    return [...said, ...builtIn, ...toolEvents, ...endOf(event, Boolean(isFinal))];
  }

  return ({ json }) => recordOrRecords(json).flatMap(read);
}

/** An `errorCode` is the model's finish reason where it stopped early, and else the name of a failure. */
function endOf(event: Json, isFinal: boolean): WireEvent[] {
  const code = event.errorCode ?? event.error_code;
  const ending = finishEvents(code ?? finishReasonIn(event));
  if (isCut(code) && code !== 'MAX_TOKENS') return errorIn(event.errorMessage ?? event.error_message ?? code);
  const isEarly = ending.some((each) => each.type !== 'end' || each.truncated);
  return isFinal || isEarly ? ending : [];
}
