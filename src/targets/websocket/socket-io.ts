import { WebSocket as BaseTransport, Manager, type Socket } from 'socket.io-client';
import type { WebSocket } from 'undici';
import { TargetError } from '../../core/target.js';
import type { WebsocketSettings } from '../../settings/websocket.js';
import { excerpt } from '../../util/text.js';
import { uploadOf } from '../../wire/file-parts.js';
import type { Frame } from '../../wire/frames.js';
import { asText, at, parseJson } from '../../wire/json.js';
import {
  CHAINLIT_PATH,
  CHAINLIT_UPLOAD_PATH,
  chainlitAuth,
  chainlitReader,
  isEcho,
  userMessage,
} from '../../wire/protocols/chainlit.js';
import type { Match } from '../../wire/rules.js';
import { fillJson } from '../../wire/template.js';
import { Line, NORMAL_CLOSE } from './line.js';
import { GREETING_MS, type Next, type Speech } from './speech.js';

const CONNECTED = 'connect';
const ACKNOWLEDGED = 'ack';
const CHAINLIT_END = /(?:\/ws\/socket\.io)?\/?$/;

/** Socket.IO's client on a socket that has passed the scope, the login and TLS like any other. Each event is a frame. */
class EventLine {
  readonly line: Line;
  socket!: Socket;
  /** Answers the last event that asked for an acknowledgement. */
  acknowledge: ((value: unknown) => void) | undefined;

  constructor(protocols: string[] | undefined, namespace: string) {
    this.line = new Line(protocols, (open) => this.#attach(open, namespace));
  }

  connect(auth: unknown): void {
    this.socket.auth = Object(auth);
    this.socket.connect();
  }

  #attach(open: WebSocket, namespace: string): () => void {
    const { line } = this;
    class Transport extends BaseTransport {
      override createSocket(): WebSocket {
        return open;
      }
    }
    const manager = new Manager({
      transports: [Transport],
      reconnection: false,
      timeout: undefined,
      autoConnect: false,
    });
    manager.timeout(false).open();
    open.binaryType = 'arraybuffer';
    open.onopen?.(new Event('open'));
    this.socket = manager
      .socket(namespace)
      .on('connect', () => line.hear(frameFor(CONNECTED, [])))
      .on('connect_error', ({ message }) => {
        const failure = new TargetError('auth', `The Socket.IO server refused the connection: ${excerpt(message)}`);
        line.end(0, message, failure);
      })
      .on('disconnect', (reason) => {
        // The socket's own close has a code, which says more.
        if (reason === 'transport close') return;
        const failure = new TargetError('connection', `Socket.IO was disconnected: ${reason}`, { retry: 'trial' });
        line.end(reason === 'io server disconnect' ? NORMAL_CLOSE : 0, '', failure);
      })
      .onAny((event, ...values) => {
        if (typeof values.at(-1) === 'function') this.acknowledge = values.pop();
        line.hear(frameFor(String(event), values));
      });
    return () => this.socket.disconnect();
  }
}

/** An event's one value, or the list of its several. Binary values are read as text. */
function frameFor(event: string, values: unknown[]): Frame {
  const value = values.length > 1 ? values : (values[0] ?? {});
  const text = readable(value);
  const data = typeof text === 'string' ? text : JSON.stringify(value, readableField);
  const isJson = typeof text === 'string' ? data.startsWith('{') : typeof value === 'object';
  return { event, data, json: isJson ? parseJson(data) : undefined };
}

function readable(value: unknown): unknown {
  return value instanceof Uint8Array ? Buffer.from(value).toString() : value;
}

/** The value that a replacer is given has already been through `toJSON`. */
function readableField(this: Record<string, unknown>, key: string): unknown {
  return readable(this[key]);
}

function addressAt(url: URL, path: string): URL {
  const address = new URL(url);
  address.pathname = path;
  address.searchParams.set('EIO', '4');
  address.searchParams.set('transport', 'websocket');
  return address;
}

export function socketIoSpeech({ protocols, socketio, hello, body }: WebsocketSettings, ready?: Match): Speech {
  const { event = 'message', namespace = '/', auth = {} } = socketio ?? {};
  const events = new EventLine(protocols, namespace);
  const { line } = events;
  return {
    line,
    address: (url) => addressAt(url, url.pathname === '/' ? '/socket.io/' : url.pathname.replace(/\/?$/, '/')),
    greet(identity) {
      events.connect(fillJson(auth, identity));
      for (const each of hello) events.socket.emit(...(fillJson(each, identity) as [string]));
      return undefined;
    },
    greeted: (frame) => (ready ? (ready(frame) ? 'stop' : undefined) : GREETING_MS),
    say(values) {
      events.socket.emit(event, fillJson(body, values), (...answer: unknown[]) => {
        // Python's server acknowledges every event, with nothing.
        if (answer.some((value) => asText(value ?? '') !== '')) line.hear(frameFor(ACKNOWLEDGED, answer));
      });
    },
  };
}

export function chainlitSpeech({ protocols, socketio }: WebsocketSettings): Speech {
  const events = new EventLine(protocols, '/');
  const { line } = events;
  let isAcknowledged = false;
  let isStarting = false;
  let fileReferences: { id: unknown }[] = [];
  let isAskedForText = false;
  const noteQuestion = ({ event, json }: Frame): void => {
    if (event === 'ask') isAskedForText = at(json, 'spec', 'type') === 'text';
    else if (event === 'ask_timeout') isAskedForText = false;
  };
  return {
    line,
    address: (url) => addressAt(url, url.pathname.replace(CHAINLIT_END, CHAINLIT_PATH)),
    greet(identity) {
      events.connect({ ...chainlitAuth(identity.session ?? ''), ...Object(fillJson(socketio?.auth, identity)) });
      events.socket.emit('connection_successful', () => line.hear(frameFor(ACKNOWLEDGED, [])));
      return undefined;
    },
    // The application's `on_chat_start` is a task, which begins as the greeting is acknowledged.
    greeted(frame): Next {
      noteQuestion(frame);
      if (frame.event === ACKNOWLEDGED) isAcknowledged = true;
      else if (frame.event === 'task_start') isStarting = true;
      else if (frame.event === 'task_end' || frame.event === 'ask') isStarting = false;
      return isAcknowledged && !isStarting ? GREETING_MS : undefined;
    },
    async upload(file, { url, session, ask }) {
      const address = new URL(url);
      address.pathname = url.pathname.replace(CHAINLIT_END, CHAINLIT_UPLOAD_PATH);
      address.searchParams.set('session_id', session);
      const id = at(await ask({ url: address, form: { file: uploadOf(file) } }), 'id');
      if (!id) throw new TargetError('unreadable-reply', "The server gave no id for the upload, as Chainlit's would");
      fileReferences = [{ id }];
    },
    say({ prompt = '' }) {
      if (isAskedForText) events.acknowledge?.(userMessage(prompt));
      else events.socket.emit('client_message', { message: userMessage(prompt), fileReferences });
      isAskedForText = false;
      fileReferences = [];
    },
    reader() {
      const read = chainlitReader();
      return (frame) => {
        noteQuestion(frame);
        return read(frame);
      };
    },
    skip: isEcho,
  };
}
