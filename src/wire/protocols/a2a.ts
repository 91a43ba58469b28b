import { randomUUID } from 'node:crypto';
import { type Attachment, bareTypeOf } from '../../core/carrier.js';
import { isRecord } from '../../util/json.js';
import { findEndpoint } from '../a2a-card.js';
import { AdkCalls } from '../adk-calls.js';
import { builtInToolEvents } from '../built-in-tools.js';
import { errorIn, type WireEvent } from '../events.js';
import { base64Of } from '../file-parts.js';
import type { Frame } from '../frames.js';
import { asText, at, type Json, record, records, string } from '../json.js';
import { endingIn, type Protocol, type WireRequest } from '../protocol.js';

const METHODS = {
  '0.3': { send: 'message/send', stream: 'message/stream', get: 'tasks/get' },
  '1.0': { send: 'SendMessage', stream: 'SendStreamingMessage', get: 'GetTask' },
};
/** JSON-RPC's "method not found", and A2A's "version not supported". */
const WRONG_VERSION: readonly unknown[] = [-32601, -32009];
const FAILED = /^(?:failed|cancell?ed|auth-required)$/;
const ANSWERED = /^(?:completed|input-required|rejected)$/;

/** Agent2Agent 0.3 and 1.0 over JSON-RPC, and 1.0 over HTTP+JSON. The server keeps each session as a context. */
export const a2a: Protocol = {
  recognises({ json }) {
    const { status, artifact, message } = updateIn(json);
    if (at(json, 'jsonrpc') !== '2.0') return /^TASK_STATE_/.test(string(at(status, 'state')));
    return typeof at(status, 'state') === 'string' || Array.isArray(at(artifact ?? message, 'parts'));
  },
  reader: () => new Task().read,
  async open(server) {
    const endpoint = await findEndpoint(server);
    let version = endpoint.version ?? '0.3';
    let isVersionKnown = endpoint.version !== undefined;
    let contextId = server.session;
    let task = new Task();
    let asked: { text: string; taskId?: string; file?: Attachment } = { text: '' };
    let seen: ReadonlySet<string> = new Set();

    function call(method: 'send' | 'stream' | 'get', params: Json): WireRequest {
      const accept = method === 'stream' ? 'text/event-stream' : 'application/json';
      const headers = { accept, 'a2a-version': version };
      const { url, isRest } = endpoint;
      if (!isRest)
        return { url, headers, body: { jsonrpc: '2.0', id: randomUUID(), method: METHODS[version][method], params } };
      if (method === 'get') return { url: endingIn(url, `/tasks/${encodeURIComponent(string(params.id))}`), headers };
      return { url: endingIn(url, `/message:${method}`), headers, body: params };
    }

    function send(): WireRequest {
      const { text, taskId, file } = asked;
      const files = file ? [filePart(file, version)] : [];
      const content =
        version === '1.0'
          ? { role: 'ROLE_USER', parts: [{ text }, ...files] }
          : { kind: 'message', role: 'user', parts: [{ kind: 'text', text }, ...files] };
      const message = { messageId: randomUUID(), contextId, taskId, ...content };
      return call(endpoint.streams ? 'stream' : 'send', { message });
    }

    return {
      request(text, _history, file) {
        contextId = task.contextId || contextId;
        // A task that asks for input goes on, and then lists its earlier artifacts again.
        const goesOn = task.state === 'input-required';
        seen = goesOn ? task.artifactsSeen : new Set();
        asked = { text, file, taskId: goesOn ? task.id : undefined };
        return send();
      },
      reader() {
        task = new Task(seen);
        return (frame) => {
          const triesOther = !isVersionKnown && WRONG_VERSION.includes(at(frame.json, 'error', 'code'));
          isVersionKnown = true;
          if (!triesOther) return task.read(frame);
          version = '1.0';
          return [{ type: 'pending', state: 'not sent' }];
        };
      },
      poll() {
        if (task.state === '') return send();
        return task.id ? call('get', { id: task.id }) : undefined;
      },
    };
  },
};

/** A task, a status, an artifact or a message, however the version wraps it. */
function updateIn(json: unknown): Json {
  const result = record(at(json, 'result') ?? json);
  const inner = record(result.task ?? result.statusUpdate ?? result.artifactUpdate ?? result.message ?? result);
  return Array.isArray(inner.parts) ? { message: inner, contextId: inner.contextId } : inner;
}

function isFromUser({ role }: Json): boolean {
  return /user$/i.test(string(role));
}

function isThought({ metadata }: Json): boolean {
  return at(metadata, 'adk_thought') === true;
}

function textOf(holder: unknown): string {
  return records(at(holder, 'parts'))
    .map((part) => (isThought(part) ? '' : string(part.text)))
    .join('');
}

/** What the server says of one message, in a reply, a stream or the polls that follow. */
class Task {
  id = '';
  contextId = '';
  state = '';
  /** Each artifact's text, by its id. */
  readonly #artifacts = new Map<string, string>();
  /** What the agent said while it worked, by the message's id. */
  readonly #progress = new Map<string, string>();
  readonly #data: unknown[] = [];
  readonly #partsRead = new Set<string>();
  readonly #calls = new AdkCalls();

  constructor(private readonly earlierArtifacts: ReadonlySet<string> = new Set()) {}

  get artifactsSeen(): Set<string> {
    return new Set([...this.earlierArtifacts, ...[...this.#artifacts].map(([id, text]) => `${id} ${text}`)]);
  }

  readonly read = ({ json }: Frame): WireEvent[] => {
    if (at(json, 'error')) return errorIn(at(json, 'error'));
    const update = updateIn(json);
    const { status, artifact, artifacts, message } = update;
    this.contextId = string(update.contextId) || this.contextId;
    if (isRecord(message)) return this.#wholeMessage(message);
    if (!status && !artifact) return [];
    this.id = string(update.taskId ?? update.id) || this.id;
    const history = records(update.history);
    return [
      ...history.slice(history.findLastIndex(isFromUser) + 1).flatMap((each) => this.#progressMessage(each)),
      ...records(artifacts ?? [artifact]).flatMap((each, index) => this.#artifact(each, index, update.append === true)),
      ...(status ? this.#status(record(status)) : []),
    ];
  };

  #wholeMessage(message: Json): WireEvent[] {
    if (isFromUser(message)) return [];
    if (this.state !== '' && !ANSWERED.test(this.state)) return this.#progressMessage(message);
    const calls = this.#dataParts(message);
    const text = textOf(message) || this.#data.map(asText).join('\n');
    return [...calls, { type: 'replace', id: string(message.messageId), text }, { type: 'end' }];
  }

  #progressMessage(message: Json): WireEvent[] {
    if (isFromUser(message)) return [];
    this.#progress.set(string(message.messageId) || textOf(message), textOf(message));
    return this.#dataParts(message);
  }

  #artifact(artifact: Json, index: number, appends: boolean): WireEvent[] {
    const id = string(artifact.artifactId) || `artifact ${index}`;
    const text = textOf(artifact);
    if (text !== '' && this.earlierArtifacts.has(`${id} ${text}`)) return [];
    this.#artifacts.set(id, (appends ? (this.#artifacts.get(id) ?? '') : '') + text);
    return [...this.#dataParts(artifact), { type: appends ? 'text' : 'replace', id, text }];
  }

  #status({ state, message }: Json): WireEvent[] {
    const name = string(state).replace('TASK_STATE_', '').replaceAll('_', '-').toLowerCase() || 'unknown';
    this.state = name;
    const said = isFromUser(record(message)) ? '' : textOf(message);
    const calls = this.#progressMessage(record(message));
    if (FAILED.test(name) || (name === 'rejected' && said === ''))
      return [...calls, ...errorIn(`The task ended as "${name}"${said && `: ${said}`}`)];
    if (!ANSWERED.test(name)) return [...calls, { type: 'pending', state: name }];
    const asksApproval = name === 'input-required' && this.#calls.open.size > 0;
    const approvals: WireEvent[] = asksApproval ? [{ type: 'interrupt', request: message }] : [];
    return [...calls, ...approvals, { type: 'replace', id: 'status', text: this.#closingText(said) }, { type: 'end' }];
  }

  /** The answer is in the artifacts and the last status. Where they have no text, it is what the agent sent before. */
  #closingText(said: string): string {
    const artifacts = [...this.#artifacts.values()].filter((text) => text !== '');
    if (artifacts.length > 0) return artifacts.includes(said) ? '' : said;
    return said || [...this.#progress.values()].join('') || this.#data.map(asText).join('\n');
  }

  /** A2A has no part for a tool call. Agents that report theirs send data parts: `{name, args}`, `{name, response}`. */
  #dataParts(holder: Json): WireEvent[] {
    return records(holder.parts).flatMap(({ data, metadata }, index) => {
      // A poll brings the same parts again.
      const key = asText([holder.messageId ?? holder.artifactId, index, data]);
      if (data === undefined || this.#partsRead.has(key)) return [];
      this.#partsRead.add(key);
      if (at(metadata, 'adk_type') === 'executable_code') return builtInToolEvents({ executableCode: data });
      const events = records(at(data, 'tool_calls') ?? [data]).flatMap((each) => this.#toolEvents(each));
      if (events.length === 0) this.#data.push(data);
      return events;
    });
  }

  #toolEvents(data: Json): WireEvent[] {
    const { name, ...rest } = record(data.function ?? data);
    const args = rest.args ?? rest.arguments ?? rest.params;
    if (typeof name !== 'string') return [];
    if (args !== undefined) return this.#calls.call({ id: data.id, name, args });
    return 'response' in data ? this.#calls.response(data) : [];
  }
}

function filePart(file: Attachment, version: string): Json {
  const [bytes, type] = [base64Of(file), bareTypeOf(file)];
  return version === '1.0'
    ? { raw: bytes, mediaType: type, filename: file.filename }
    : { kind: 'file', file: { bytes, mimeType: type, name: file.filename } };
}
