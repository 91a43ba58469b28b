import type { Attachment } from '../../core/carrier.js';
import type { WebsocketSettings } from '../../settings/websocket.js';
import { formatOf, renderBody } from '../../wire/body.js';
import type { Frame } from '../../wire/frames.js';
import type { FrameReader, Server } from '../../wire/protocol.js';
import type { Match } from '../../wire/rules.js';
import type { Values } from '../../wire/template.js';
import { Line } from './line.js';

/** What to do after a frame: stop, stop once the line has been quiet for so many milliseconds, or wait on. */
export type Next = 'stop' | number | undefined;

/** Long enough for a greeting that is sent on connecting, which must not pass for the first reply. */
export const GREETING_MS = 100;

/** How one session talks over its socket. */
export interface Speech {
  line: Line;
  /** The socket's address, where that is not the configured URL itself. */
  address?(url: URL): URL;
  /** Called once the socket is open. */
  greet(identity: Values): Next;
  /** Hears each frame before the first message. */
  greeted(frame: Frame): Next;
  /** For a server that takes a turn's file beforehand, by a request of its own. `url` is the configured one. */
  upload?(file: Attachment, server: Pick<Server, 'url' | 'session' | 'ask'>): Promise<void>;
  say(values: Values): void;
  reader?(): FrameReader;
  /** True for a frame that only repeats the user. */
  skip?: Match;
}

/** Each message of the socket is a frame. */
export function plainSpeech({ protocols, hello, body }: WebsocketSettings, ready: Match | undefined): Speech {
  const line = new Line(protocols);
  const send = (template: unknown, values: Values): void =>
    line.send(String(renderBody(template, formatOf(template), values).body));
  return {
    line,
    greet(identity) {
      for (const frame of hello) send(frame, identity);
      return ready ? undefined : GREETING_MS;
    },
    greeted: (frame) => (ready ? (ready(frame) ? 'stop' : undefined) : GREETING_MS),
    say: (values) => send(body, values),
  };
}
