import type { Duplex } from 'node:stream';
import { type Dispatcher, WebSocket } from 'undici';
import { LIMITS } from '../../core/limits.js';
import { TargetError } from '../../core/target.js';
import { excerpt } from '../../util/text.js';
import { type Frame, frameOf } from '../../wire/frames.js';
import { connectionFailure, tooLarge } from '../../wire/http-failure.js';
import { exchange, type Incoming, type Outgoing } from '../http/exchange.js';

export interface Ending {
  code: number;
  reason: string;
  /** What it means for a reply that was not yet whole. */
  failure: TargetError;
}

export interface Listener {
  frame(frame: Frame): void;
  end(ending: Ending): void;
}

const SWITCHING_PROTOCOLS = 101;
const LOST = 1006;
const TRY_AGAIN_LATER = 1013;
export const NORMAL_CLOSE = 1000;

/** One WebSocket. Frames that come while no one listens wait for the next listener. */
export class Line {
  #ending: Ending | undefined;
  #listener: Listener | undefined;
  #waiting: Frame[] = [];
  #characters = 0;
  #socket: WebSocket | undefined;
  #wire: Duplex | undefined;
  #leave: (() => void) | undefined;

  /** `attach` takes over the open socket's messages, gives their frames to `hear`, and returns its way to leave. */
  constructor(
    private readonly protocols: string[] | undefined,
    private readonly attach?: (socket: WebSocket) => () => void,
  ) {}

  /** The handshake, as an HTTP exchange: a server that declines it is answered for as on any other request. */
  readonly dial = (dispatcher: Dispatcher, outgoing: Outgoing, signal: AbortSignal): Promise<Incoming> =>
    new Promise((resolve, reject) => {
      let headers: Incoming['headers'] = {};
      // WebSocket hides why a handshake failed, so it is shown only the ones that succeed.
      const watched = dispatcher.compose((dispatch) => (options, own) => {
        const onRequestUpgrade: typeof own.onRequestUpgrade = (controller, status, received, wire) => {
          [this.#wire, headers] = [wire, received];
          if (signal.aborted) wire.on('error', reject).destroy();
          else own.onRequestUpgrade?.(controller, status, received, wire);
        };
        const upgrading: Pick<Dispatcher, 'dispatch'> = {
          dispatch: (_plain, handler) => dispatch(options, { ...handler, onRequestUpgrade }),
        };
        exchange(upgrading, outgoing, signal).then(resolve, reject);
        return true;
      });
      const url = new URL(outgoing.url.pathname + outgoing.url.search, outgoing.url.origin);
      const { protocols } = this;
      const socket = new WebSocket(url, { protocols, headers: outgoing.headers, dispatcher: watched });
      socket.binaryType = 'arraybuffer';
      socket.onerror = ({ error }) => {
        if (this.#socket !== socket) reject(connectionFailure(error?.message ? error : 'not a WebSocket', url));
      };
      socket.onopen = () => {
        this.#adopt(socket);
        resolve({ status: SWITCHING_PROTOCOLS, headers, text: '' });
      };
    });

  get isOpen(): boolean {
    return this.#socket !== undefined && this.#ending === undefined;
  }

  send(data: string): void {
    this.#socket?.send(data);
  }

  /** Gives the frames that no one has heard yet. */
  drain(): Frame[] {
    this.#characters = 0;
    return this.#waiting.splice(0);
  }

  listen(listener: Listener | undefined): void {
    this.#listener = listener;
    if (!listener) return;
    for (const frame of this.drain()) this.hear(frame);
    if (this.#ending) this.#listener?.end(this.#ending);
  }

  /** Does not wait for the server to agree: one that hangs would keep the run alive. */
  close(): void {
    this.#leave?.();
    this.#socket?.close(NORMAL_CLOSE);
    const wire = this.#wire;
    wire?.end(() => wire.destroy());
  }

  #adopt(socket: WebSocket): void {
    this.#socket = socket;
    socket.onopen = null;
    socket.addEventListener('close', ({ code, reason }) => {
      const why = code === LOST ? `it broke, or a frame was over ${LIMITS.replyBytes / 2 ** 20} MiB` : excerpt(reason);
      const message = `The WebSocket was closed (code ${code}${why && `: ${why}`})`;
      const cause = code === TRY_AGAIN_LATER ? 'rate-limit' : 'connection';
      this.end(code, reason, new TargetError(cause, message, { retry: 'trial', text: reason || undefined }));
    });
    if (this.attach) this.#leave = this.attach(socket);
    else
      socket.onmessage = ({ data }) =>
        this.hear(frameOf(typeof data === 'string' ? data : Buffer.from(data).toString()));
  }

  hear(frame: Frame): void {
    if (this.#characters > LIMITS.replyBytes) return;
    // An empty frame counts too, or a flood of them would have no end.
    this.#characters += frame.data.length + 1;
    if (this.#listener) this.#listener.frame(frame);
    else this.#waiting.push(frame);
    if (this.#characters <= LIMITS.replyBytes) return;
    this.end(0, '', tooLarge());
    this.close();
  }

  end(code: number, reason: string, failure: TargetError): void {
    if (this.#ending) return;
    this.#ending = { code, reason, failure };
    this.#listener?.end(this.#ending);
  }
}
