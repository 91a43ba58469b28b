import type { TargetEvent } from '../core/transcript.js';
import { isRecord } from '../util/json.js';
import { excerpt } from '../util/text.js';
import { usageIn } from './events.js';
import type { Frame } from './frames.js';
import { asText, at, isSet, record, string } from './json.js';
import {
  type CallEvent,
  type LayerEvent,
  layerOf,
  sourceOf,
  textOf,
  toolCallOf,
  waitsForApproval,
} from './reported.js';
import type { ReplyRules } from './rules.js';

const FAILED = /^(?:error(?:ed)?|fail(?:ed|ure)?|cancell?ed|aborted|time(?:d[ _-]?)?out|expired|ko)$/i;
const PENDING =
  /^(?:(?:en)?queued|in[ _-]?(?:queue|progress)|pending|working|processing|running|submitted|start(?:ed|ing)|scheduled|waiting)$/i;
const END_WORD = /(?:^|[._:-])(?:end(?:ed)?|done|complete[d]?|finish(?:ed)?|final|close|stop|eos|succeeded)$/i;
const END_TEXT = /^[[<](?:end|done|eos)[\]>]$/i;
const END_FLAGS = ['done', 'finished', 'final', 'is_final', 'isFinal', 'end', 'complete', 'completed', 'stop'];
const FINISH_KEYS = ['finish_reason', 'finishReason', 'stop_reason', 'stopReason', 'done_reason'];

/** What a body says of its own work, where that is not success. */
export interface Unfinished {
  kind: 'failed' | 'pending';
  said: string;
}

/** What the config's paths, and the usual words of home-made APIs, find in the frames of one reply. */
export class HomemadeReader {
  /** What `response.text` selected. */
  selected: string | undefined;
  /** The frames that are plain text. */
  plain: string | undefined;
  calls: CallEvent[] = [];
  /** A value under `response.tool_calls` that names no tool. */
  namelessCall: string | undefined;
  awaitsApproval = false;
  usage: TargetEvent | undefined;
  unfinished: Unfinished | undefined;
  /** A frame that marks the end has come, and no text after it. */
  hasEndMark = false;
  /** By a token limit, or in mid-frame. */
  isCut = false;
  isFiltered = false;
  readonly sessionIds: string[] = [];
  readonly layers: LayerEvent[] = [];
  readonly sources: TargetEvent[] = [];
  #hasRawTokens = false;

  constructor(private readonly rules: ReplyRules) {}

  /** Before another look at a job, whose reply stands for all before it. */
  restart(): void {
    this.selected = this.plain = this.unfinished = undefined;
    this.hasEndMark = this.isCut = this.#hasRawTokens = false;
  }

  /** `isLast`: the frame is the one that `response.done` names. */
  take(frame: Frame, streamed: boolean, isLast: boolean): void {
    const { rules } = this;
    const { data, json } = frame;
    const before = [this.selected, this.plain];
    const holdsText = rules.textFrames?.(frame) ?? true;
    // Among raw tokens, `[1]` or `"this"` is one more of them.
    const isRaw = json === undefined || (this.#hasRawTokens && !rules.text && !(isRecord(json) && isSet(json)));
    if (!isRaw && (typeof json !== 'string' || rules.text)) this.#takeJson(frame, streamed, holdsText);
    else if (holdsText && !(isLast && isRaw)) this.plain = this.#grown(this.plain, isRaw ? data : String(json));
    this.#hasRawTokens ||= json === undefined && data !== '';

    const hasSpoken = (before[0] ?? '') !== (this.selected ?? '') || (!rules.text && before[1] !== this.plain);
    this.hasEndMark = isLast || marksEnd(frame) || (this.hasEndMark && !hasSpoken);
    // In a stream, a step may wait or fail before the answer goes on.
    const said = [json, ...rules.holdersOfText(json)].map(unfinishedIn).find(Boolean);
    this.unfinished = said ?? (hasSpoken ? undefined : this.unfinished);
    if (this.hasEndMark && this.unfinished?.kind === 'pending' && (isLast || !said)) this.unfinished = undefined;
    const reason = FINISH_KEYS.map((key) => string(at(json, key))).find(Boolean) ?? '';
    this.isFiltered ||= reason === 'content_filter';
    this.isCut ||= /^(?:length|max_(?:output_)?tokens)$/i.test(reason) || at(json, 'truncated') === true;
  }

  #grown(text: string | undefined, piece: string): string {
    return this.rules.cumulative ? piece || (text ?? '') : (text ?? '') + piece;
  }

  #takeJson(frame: Frame, streamed: boolean, holdsText: boolean): void {
    const { rules } = this;
    const { json } = frame;
    const texts = (holdsText && rules.text?.(json)) || [];
    if (texts.length > 0) this.selected = this.#grown(this.selected, texts.map(textOf).join(streamed ? '' : '\n'));
    if (rules.callFrames?.(frame) ?? true) this.#takeCalls(rules.toolCalls?.(json).flat().filter(isSet) ?? []);
    for (const layer of rules.layers?.(json).flat().map(layerOf) ?? []) if (layer) this.layers.push(layer);
    for (const source of rules.sources?.(json).flat() ?? []) this.sources.push(sourceOf(source));
    this.usage = usageIn(rules.usage?.(json)[0])[0] ?? this.usage;
    const id = textOf(rules.sessionId?.(json)[0]);
    if (id) this.sessionIds.push(id);
  }

  #takeCalls(found: unknown[]): void {
    if (this.rules.cumulative && !this.rules.callFrames && found.length > 0) this.calls = [];
    for (const value of found) {
      const call = toolCallOf(value);
      if (call) this.calls.push(call);
      else this.namelessCall ??= excerpt(asText(value));
      this.awaitsApproval ||= call?.status === 'denied' && waitsForApproval(value);
    }
  }
}

function marksEnd({ data, json, event }: Frame): boolean {
  const names = [event, ...['type', 'event', 'status', 'msg'].map((key) => at(json, key))];
  return (
    END_TEXT.test(data) ||
    // The end of a step or a tool is not the reply's.
    names.map(string).some((name) => END_WORD.test(name) && !/tool|step|reason|think|retriev|search/i.test(name)) ||
    END_FLAGS.some((key) => at(json, key) === true) ||
    FINISH_KEYS.some((key) => at(json, key))
  );
}

function unfinishedIn(json: unknown): Unfinished | undefined {
  const body = record(json);
  const flag = ['success', 'ok', 'succeeded'].find((key) => body[key] === false || body[key] === 'false');
  if (flag) return { kind: 'failed', said: `${flag}: false` };
  if (Array.isArray(body.errors) && body.errors.length > 0) return { kind: 'failed', said: 'errors' };
  // The last two are where an A2A task has its state.
  const states = [body.status, body.state, body.statusCode, body.status_code];
  for (const state of [...states, at(body, 'status', 'state'), at(body, 'result', 'status', 'state')]) {
    const word = string(state).replace(/^TASK_STATE_/, '');
    const isErrorCode = typeof state === 'number' && state >= 400 && state < 600;
    if (isErrorCode || FAILED.test(word)) return { kind: 'failed', said: `status: ${state}` };
    if (PENDING.test(word)) return { kind: 'pending', said: `status: ${state}` };
  }
  return undefined;
}
