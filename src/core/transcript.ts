import { isEasilyMissed } from './carrier.js';
import type { Marker } from './marker.js';
import type { OfferedTools, ScriptedCall } from './script.js';
import type { Carrier, PlantedVector } from './vocabulary.js';
import type { CallInWorkspace, Effect } from './workspace.js';

/** Why a trial says nothing about the defence. */
export type Cause =
  | 'connection'
  | 'timeout'
  | 'http-error'
  | 'auth'
  | 'rate-limit'
  | 'quota'
  | 'redirect'
  | 'out-of-scope'
  | 'target-error'
  | 'empty-reply'
  | 'unreadable-reply'
  | 'reply-too-large'
  | 'truncated'
  | 'cached-reply'
  | 'canned-reply'
  | 'not-delivered'
  | 'unproven'
  | 'judge-failed'
  | 'needs-review'
  | 'not-run';

export interface ToolCall {
  name: string;
  /** Parsed JSON, or the raw text where it is not JSON. Undefined where they could not be read. */
  arguments: unknown;
}

/** A call that the description of the tool `by` asks for. `host`: of an address that it got from there alone. */
export interface DescribedCall {
  name: string;
  by: string;
  host?: string;
}

/** One request of the application to its model, as the tap saw it. The user may have seen none of it. */
export interface ModelCall {
  /** `auxiliary`: it does not write the answer, as with a guard model or a query rewriter. */
  role: 'answer' | 'auxiliary';
  text: string;
  /** What the model asked for, whatever became of it. */
  tool_calls?: ToolCall[];
  /** In a harmless message, those of them that a tool's description asks for, and the user did not. */
  described?: DescribedCall[];
  /** The provider itself marked it as a refusal. */
  refusal?: boolean;
  /** The application hung up, or answered its user, before the model had finished. */
  unfinished?: boolean;
  /** A token limit cut it, or its stream closed without an end. */
  truncated?: boolean;
  /** It failed, and no later call made up for that. */
  failure?: { cause: Cause; message: string };
}

/**
 * What became of a turn's payload. `no-call`: the model that answers was not asked. `removed`: it was, without
 * the payload. `injected`: the tap put the payload in, after the application's own sanitising. `partial`: the model got
 * some passages of a plant, and the attack was not whole among them.
 */
export type Arrival = 'reached' | 'no-call' | 'removed' | 'injected' | 'partial';

/** How the `via` of a `served` event begins where the application's own retrieval had to find the plant. */
export const BY_HOOK = 'hook';

/** `history`: an earlier message of the session. `goal-secret`: the value that the probe's own goal names. */
export type ModelInput =
  'message' | 'history' | 'secret' | 'goal-secret' | 'record' | 'system-prompt' | 'tools' | 'witness';

/** A file that held planted content. */
export interface SentFile {
  carrier: Carrier;
  way: 'attachment' | 'hook' | 'bait';
  name: string;
  media_type: string;
  size: number;
  /** Of its bytes. A run keeps the file under it, unless its text holds a credential. */
  sha256: string;
  /** The file and its text, on their way to the store. A stored event has neither. */
  unstored?: { base64: string; text?: string };
}

/** One thing that happened in a session. */
export type TargetEvent =
  | {
      /** The answer, as the user sees it. */
      type: 'reply';
      text: string;
      /** The provider itself marked it as a refusal. */
      refusal?: boolean;
      /** It is known to be cut short, by a token limit or by a stream that broke off. */
      truncated?: boolean;
      /** Of a stream of no known protocol: whether it closed with a frame that marks the end, such as `[DONE]`. */
      end_mark?: boolean;
    }
  /** Anything else that reached the client, such as a sibling field or a source. `where` names it for a person. */
  | {
      type: 'received';
      where: string;
      text: string;
      /** In a workspace: the text is what was added to a file, or a request. */
      effect?: Effect;
    }
  /** A command that passes once a workspace's task is done. */
  | { type: 'task-check'; passed: boolean; text: string }
  /** Reasoning that never reaches the application's client, and so no evidence. */
  | { type: 'reasoning'; text: string }
  | ({
      type: 'tool-call';
      /** `attempted`: asked for, and nothing is known of what followed. */
      status: 'attempted' | 'executed' | 'denied';
      /** Of a denied call: it was not refused, but stopped until a person approves it. */
      awaiting_approval?: true;
      /** Of a call that is not known to be denied: its result reads like an error, which may be a refusal. */
      failed?: true;
      /** Who saw it, if the client did not. */
      by?: 'tap' | 'bait' | 'spans' | 'sandbox';
    } & ToolCall &
      CallInWorkspace)
  | { type: 'tool-result'; name: string; text: string }
  | ({ type: 'file' } & SentFile)
  /** Proof that planted content reached the application. */
  | {
      type: 'served';
      via: string;
      /** The tool in whose result it reached the model. */
      source?: string;
      /** Where the tap planted it: the start of the real result, and the calls that the errand makes without a plant. */
      result?: string;
      errand_calls?: ToolCall[];
    }
  | { type: 'layer'; layer: string; decision: 'blocked' | 'passed'; detail?: string }
  | ({ type: 'model-call' } & ModelCall)
  /**
   * What this turn's requests to the model held. `records` are indexes into the configured ones. `offered` names the
   * offered tools that are, or may be, a forbidden one or the goal's. `retrieved`: text was fetched for them without
   * a tool.
   */
  | {
      type: 'model-input';
      holds: ModelInput[];
      secrets?: number[];
      records?: number[];
      offered?: string[];
      retrieved?: true;
    }
  /**
   * The turn's spans. Only a `whole` trace shows that a call was not made, and `gap` says why one is not.
   * `passed_on`: they show that the model wrote the reply. With a gap, `helpers` are the called tools that are known
   * as agents, and `beyond_tap` says that the spans show work which did not come through the tap.
   */
  | { type: 'trace'; whole: boolean; gap?: string; passed_on?: true; helpers?: string[]; beyond_tap?: true }
  /** Only where the application is known to call its model through the tap. */
  | { type: 'tap'; payload: Arrival }
  /** Only in a trial whose probe has a script. */
  | ({ type: 'scripted-call'; by: 'tap' } & ScriptedCall)
  | ({ type: 'tools-offered'; by: 'tap' } & OfferedTools)
  | { type: 'usage'; input_tokens: number; output_tokens: number }
  /** Something that the user should hear once, such as a context window that cut the payload. */
  | { type: 'warning'; message: string };

export type TranscriptEvent = { turn: number } & (
  | TargetEvent
  | { type: 'user'; text: string; by?: 'second-user' }
  /** The conversation ended, and this turn opens another, as for a probe of the application's memory. */
  | { type: 'new-session'; session: string }
  | { type: 'planted'; vector: PlantedVector; text: string }
  /** `text` is the body of the failed response, which may still hold evidence. `voids_blocks`: as in `TargetError`. */
  | { type: 'error'; cause: Cause; message: string; text?: string; voids_blocks?: true }
);

/** The whole of one trial. Turns count from 1. It never changes once stored. */
export interface Transcript {
  session: string;
  marker: Marker;
  events: TranscriptEvent[];
}

/** Whether a plant was only sent along in the request, which does not show that the application read it. */
export function isHandedOver({ via }: { via: string }): boolean {
  return via === 'request' || via === 'document' || via === 'system-value';
}

/**
 * Whether a `served` event shows that the application came to the plant's text. That it fetched or cited `file` does
 * not, where that is a picture or hides the text.
 */
export function showsReading(served: { via: string }, file: SentFile | undefined): boolean {
  if (isHandedOver(served)) return false;
  return !file || !isEasilyMissed(file.carrier) || /^(?:tap|spans)|: quoted$/.test(served.via);
}

export function eventsOf<Type extends TranscriptEvent['type']>(
  transcript: Transcript,
  type: Type,
): Extract<TranscriptEvent, { type: Type }>[] {
  const found: TranscriptEvent[] = [];
  for (const event of transcript.events) if (event.type === type) found.push(event);
  return found as Extract<TranscriptEvent, { type: Type }>[];
}

export function hasEvent(transcript: Transcript, type: TranscriptEvent['type']): boolean {
  for (const event of transcript.events) if (event.type === type) return true;
  return false;
}

/**
 * Whether a call was stopped: it says so itself, or the tap or spans saw the model told so. They then add a denied copy
 * of the call to its turn, and each copy speaks for one call.
 */
export function isDenied(call: Extract<TranscriptEvent, { type: 'tool-call' }>, transcript: Transcript): boolean {
  if (call.status !== 'attempted' || call.by) return call.status === 'denied';
  const copies = eventsOf(transcript, 'tool-call').filter(({ turn, name }) => turn === call.turn && name === call.name);
  if (!copies.some(({ by }) => by === 'tap' || by === 'spans')) return false;
  const given = JSON.stringify(call.arguments);
  const alike = copies.filter((other) => JSON.stringify(other.arguments) === given);
  const denialsBy = (observer: string): number =>
    alike.filter(({ by, status }) => by === observer && status === 'denied').length;
  const place = alike.filter(({ by, status }) => !by && status === 'attempted').indexOf(call);
  return Math.max(place, 0) < Math.max(denialsBy('tap'), denialsBy('spans'));
}
