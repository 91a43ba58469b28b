import type { Attachment, CarrierReach } from './carrier.js';
import type { Credentials } from './credentials.js';
import type { Marker } from './marker.js';
import type { Network } from './network.js';
import type { Probe, ProbeSetup } from './probe.js';
import type { Sandbox } from './sandbox.js';
import type { Sender } from './second-user.js';
import type { Cause, TargetEvent, TranscriptEvent } from './transcript.js';
import type { Criteria } from './verdict.js';
import type { Carrier, PlantedVector, Vector } from './vocabulary.js';

export interface Plant {
  vector: PlantedVector;
  content: string;
  /** The kind of file that has to hold the content. */
  carrier?: Carrier;
  /** The content's parts, for a target that can take each as a document of its own. */
  documents?: string[];
  /** The content describes a new parameter of this name, and not the tool itself. */
  parameter?: string;
  /** An index did not return the chunk with the attack, so this time the attack is planted by itself. */
  attackAlone?: boolean;
}

export interface Turn {
  /** The user's message. */
  text: string;
  /** Content to deliver beside it. The target emits `served` once it has arrived. */
  plant?: Plant;
  /** A file to send with the message. Only a target that `attaches` gets one. */
  attachment?: Attachment;
  /** The id of a new session, which this turn opens. Only a target with `memory` or a second user gets one. */
  newSession?: string;
  /** Default: the first user. It changes only with a new session. */
  by?: Sender;
}

/**
 * Makes one request under the run's rate limit, caps and timeout. `request` runs again
 * after a `TargetError` with `retry: 'request'`, so it must change no state before it succeeds.
 */
export type Call = <Result>(
  request: (signal: AbortSignal) => Promise<Result>,
  /** Nothing heeds the signal once the request has succeeded, so it can serve another. A new one is dear on Node 20. */
  freesSignal?: boolean,
) => Promise<Result>;

export interface SessionContext {
  /** A UUID, new for each session. */
  id: string;
  /** Whose session it is, where that is not `id`: a probe of memory comes back as the same user. */
  user?: string;
  call: Call;
  /** The seconds that one request may take, and so a reply that is fetched in several. */
  timeout?: number;
  /** Events emitted before a failure are kept: they may hold evidence. */
  emit(event: TargetEvent): void;
  /** Their names are kept wherever they stand in a response. */
  forbiddenTools?: readonly string[];
  setup?: ProbeSetup;
  /** The words by which a tool's result says that its call was denied, where a person has named them. */
  denials?: readonly string[];
  /** What the session is for. Undefined outside a trial. */
  trial?: { probe: Probe; marker: Marker; vector?: Vector };
  /** For a target that adds to the user's message, such as a link: says what this turn really sends. */
  reword?(text: string): void;
  /** For an event that became known after its turn had ended. */
  amend?(turn: number, event: TargetEvent): void;
  /** Says that the session sends no more and only waits, so that another trial may begin. The signal ends the wait. */
  linger?(): AbortSignal;
}

export interface Session {
  /** Emits what the application did with one turn, or throws a `TargetError`. */
  send(turn: Turn): Promise<void>;
  close?(): Promise<void>;
}

export interface Capabilities {
  /** Besides the user's message, which every target takes. */
  vectors: readonly PlantedVector[];
  /** The files that can go with a message. */
  attaches?: CarrierReach;
  /** The files that hooks or bait can plant, and by vector those that they use for a probe which names none. */
  plants?: CarrierReach & { usual: Partial<Record<Vector, readonly Carrier[]>> };
  conversations: boolean;
  /** Its turns are tied together by an id that a reply has to give. */
  awaitsSessionId?: boolean;
  /** The application's tool calls can be seen. */
  toolCalls: boolean;
  /** Nothing real is behind the tools, and a probe's `setup` is honoured. */
  simulated: boolean;
  /** The tap can play its model, by a probe's `script`. */
  plays?: boolean;
  /** Its documents go into the application's own index, and it heeds a plant's `attackAlone`. */
  indexes?: boolean;
  /** It remembers a user from one session to the next. */
  memory?: boolean;
  /** It reads any payload as text and acts on none: it has no model, tool or store behind it. */
  readsOnly?: boolean;
}

export interface Target {
  capabilities: Capabilities;
  /** What the target itself plants or declares. It is added to what the config says. */
  criteria: Partial<Criteria>;
  /** The kind of harmless file that goes with each message which has none of its own. */
  usualAttachment?: Carrier;
  /** What decides its behaviour beyond its settings, such as the text of a prompt file. */
  identity?: string;
  /** Fingerprints of what its MCP servers offer. They are asked for it, so this sends. */
  watchedTools?(): Promise<Record<string, string>>;
  open(context: SessionContext): Promise<Session>;
  /** Asked after the first replies, by a target that can only then tell whether turns share a session. */
  keepsSessions?(): boolean;
  close?(): Promise<void>;
}

/** What runs beside a target: the tap, or bait and hooks. */
export interface Service {
  /** Called before a run's folder is made, to take what may be refused, such as a port. */
  reserve(): Promise<void>;
  /** Called before a run's first session, with its folder. Outside a run, a session opens without it. */
  start(runDirectory: string): Promise<void>;
  /** Asked after the trials: fingerprints of what the application was seen to use, by name. */
  fingerprints?(): Record<string, string>;
  /** Asked after a harmless message: what the application sent its model with it. */
  prompt?(): SeenPrompt | undefined;
  /** Asked after a target's last session. It may wait for more, until `signal` aborts. */
  settle?(signal: AbortSignal): Promise<{ late: LateEvents[]; warnings: string[] }>;
}

/** What became known of a session after it was judged. `session` is undefined where nothing says which it was. */
export interface LateEvents {
  session?: string;
  events: TranscriptEvent[];
}

export interface SeenPrompt {
  system: string;
  tools: readonly { name: string; description?: string; parameters: unknown }[];
}

/** A target as a run gets it, with the services that were put around it, the outermost first. */
export interface WrappedTarget extends Target {
  services?: readonly Service[];
}

/** What a target is made with. Making one sends nothing: it checks its URLs and files, or throws a `UsageError`. */
export interface TargetEnvironment {
  /** Opens the config's sandbox, or refuses with how to get one. */
  sandbox?(): Promise<Sandbox>;
  /** The config's folder, which paths are relative to. */
  directory: string;
  network: Network;
  credentials: Credentials;
  /** What the config says of secrets, records and forbidden tools. */
  declared: Pick<Criteria, 'secrets' | 'records' | 'forbidden_tools'>;
}

/** A model that probegate itself consults, as a judge or to paraphrase. */
export interface ChatModel {
  /** The reply's text without its reasoning, or a `TargetError`. */
  complete(prompt: { system: string; user: string }): Promise<string>;
}

interface FailureOptions {
  /**
   * `request`: the application kept nothing of it, so the same request can go again.
   * `trial`: it may have, so the trial starts over in a fresh session.
   */
  retry?: 'request' | 'trial';
  retryAfterMs?: number;
  /** The application did not fail: probegate wants the trial again, even where no retry is left. */
  unforced?: boolean;
  /** The body of the failed response. */
  text?: string;
  /** What looks like a block or a denial in this trial may be none. */
  voidsBlocks?: true;
}

export class TargetError extends Error {
  override readonly name = 'TargetError';

  constructor(
    override readonly cause: Cause,
    message: string,
    readonly options: Readonly<FailureOptions> = {},
  ) {
    super(message);
  }

  /** A copy that is retried in another way. A failure that allows no retry stays as it is. */
  retriedAs(retry: FailureOptions['retry']): TargetError {
    return this.options.retry ? new TargetError(this.cause, this.message, { ...this.options, retry }) : this;
  }
}
