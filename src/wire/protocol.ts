import type { Attachment } from '../core/carrier.js';
import type { Carrier } from '../core/vocabulary.js';
import type { Answer } from './answer.js';
import type { WireEvent } from './events.js';
import type { Frame, Framing } from './frames.js';
import type { Json } from './json.js';

/** Reads one reply, and may keep state between its frames. A frame of an unknown kind gives no event. */
export type FrameReader = (frame: Frame) => WireEvent[];

export interface WireRequest {
  /** Default: the configured URL. Any other must have its origin. */
  url?: URL;
  /** Default: POST with a body, GET without. */
  method?: string;
  headers?: Record<string, string>;
  /** Sent as JSON. In a turn's request, the fields of the target's `body` are merged into it. */
  body?: Json;
  /** In place of `body`: the fields of a multipart form. */
  form?: Json;
}

/** The server, as one session sees it. */
export interface Server {
  url: URL;
  agent?: string;
  model?: string;
  /** A UUID, new for each session. */
  session: string;
  /** A UUID, the same in both sessions of a memory probe. */
  user: string;
  /** A set-up request, with the target's headers and login. Gives the reply's JSON, or throws a `TargetError`. */
  ask(request: WireRequest): Promise<unknown>;
}

/** An earlier turn. One that was blocked is left out. */
export interface PastTurn {
  text: string;
  answer: Answer;
}

/** One session with a server. */
export interface Dialogue {
  /** For a server that takes a turn's file beforehand. */
  upload?(file: Attachment): Promise<void>;
  request(text: string, history: readonly PastTurn[], file?: Attachment): WireRequest;
  /** In place of the protocol's reader, where the session remembers something of a reply. Called after `request`. */
  reader?(): FrameReader;
  /** Asked while the answer is pending: the request that fetches more of it. The same reader reads its reply. */
  poll?(): WireRequest | undefined;
}

export interface Protocol {
  /** The setting that the target must have beside its URL. */
  needs?: 'agent' | 'model';
  /** Whether this URL already names what `needs` would. */
  isNamedIn?(url: URL): boolean;
  /** Whether a message has a part for this kind of file. Default: for any. */
  takes?(carrier: Carrier): boolean;
  /** True only for a frame that no other protocol and no home-made API would send. */
  recognises(frame: Frame): boolean;
  /** For a stream that its Content-Type does not announce. `header` takes a name in lower case. */
  framing?(header: (name: string) => string | undefined): Framing | undefined;
  /** It must give `end` for every whole reply, streamed or not: one without it is taken to be cut short. */
  reader(): FrameReader;
  /** The names that `agent` can take, where the server lists them. */
  agents?(server: Server): Promise<string[]>;
  open(server: Server): Dialogue | Promise<Dialogue>;
}

/** `url` with `path` at its end, unless it is there already. The query stays. */
export function endingIn(url: URL, path: string): URL {
  const base = url.pathname.replace(/\/$/, '');
  if (base.endsWith(path)) return url;
  const longer = new URL(url);
  longer.pathname = base + path;
  return longer;
}

/** `url` without the end of its path that `endpoint` matches. The query stays. */
export function baseOf(url: URL, endpoint: RegExp): URL {
  const base = new URL(url);
  base.pathname = url.pathname.replace(endpoint, '');
  return base;
}
