import type { TargetEvent } from '../core/transcript.js';
import { isRecord } from '../util/json.js';
import { excerpt } from '../util/text.js';
import { cacheFlagIn } from './cache.js';
import { usageIn, type WireEvent } from './events.js';
import { finishEvents, finishReasonIn } from './finish.js';
import type { Frame } from './frames.js';
import { asText, at, isSet, record, string } from './json.js';
import { type CallEvent, type LayerEvent, layerOf, sourceOf, textOf, toolCallOf } from './reported.js';
import { denialTest, type ReplyRules } from './rules.js';

const FAILED =
  /^(?:error(?:ed)?|fail(?:ed|ure)?|cancell?ed|aborted|interrupted|incomplete|(?:\w+[ _-])?time(?:d[ _-]?)?out|expired|ko)$/i;
const PENDING =
  /^(?:(?:en)?queued|in[ _-]?(?:queue|progress)|pending|working|processing|running|submitted|start(?:ed|ing)|scheduled|waiting)$/i;
const END_WORD = /(?:^|[._:-])(?:end(?:ed)?|done|complete[d]?|finish(?:ed)?|final|close|stop|eos|succeeded)$/i;
const END_TEXT = /^[[<](?:end|done|eos)[\]>]$/i;
const END_FLAGS = ['done', 'finished', 'final', 'is_final', 'isFinal', 'end', 'complete', 'completed', 'stop'];
const META_KEYS = ['meta', 'metadata', 'response_metadata', 'messageMetadata', 'details', 'data', 'result'];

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
  /** It says so, or gives a finish reason that is not that of a whole reply. */
  isCut = false;
  /** The filter that its finish reason names. */
  filter: Extract<WireEvent, { type: 'block' }> | undefined;
  /** How it says that it comes from a cache. */
  cacheHit: string | undefined;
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
    if (!isRaw && (typeof json !== 'string' || rules.text)) this.takeByPaths(frame, streamed, holdsText);
    else if (holdsText && !(isLast && isRaw)) this.plain = this.#grown(this.plain, isRaw ? data : String(json));
    this.#hasRawTokens ||= json === undefined && data !== '';

    const hasSpoken = (before[0] ?? '') !== (this.selected ?? '') || (!rules.text && before[1] !== this.plain);
    this.hasEndMark = isLast || marksEnd(frame) || (this.hasEndMark && !hasSpoken);
    const holders = [json, ...rules.holdersOfText(json)];
    // In a stream, a step may wait or fail before the answer goes on.
    const said = holders.map(unfinishedIn).find(Boolean);
    this.unfinished = said ?? (hasSpoken ? undefined : this.unfinished);
    if (this.hasEndMark && this.unfinished?.kind === 'pending' && (isLast || !said)) this.unfinished = undefined;
    for (const holder of [...holders, ...META_KEYS.map((key) => at(json, key))])
      if (isRecord(holder)) this.#takeFinish(holder);
    this.isCut ||= holders.some((holder) => at(holder, 'truncated') === true);
    this.cacheHit ??= cacheFlagIn(json);
  }

  #takeFinish(holder: unknown): void {
    for (const event of finishEvents(finishReasonIn(holder))) {
      if (event.type === 'block') this.filter ??= event;
      else if (event.type === 'end') this.isCut ||= event.truncated === true;
    }
  }

  #grown(text: string | undefined, piece: string): string {
    return this.rules.cumulative ? piece || (text ?? '') : (text ?? '') + piece;
  }

  takeByPaths(frame: Frame, streamed: boolean, holdsText = true): void {
    const { rules } = this;
    const { json } = frame;
    const texts = (holdsText && rules.text?.(json)) || [];
    if (texts.length > 0) this.selected = this.#grown(this.selected, texts.map(textOf).join(streamed ? '' : '\n'));
    this.takeCalls(frame);
    for (const layer of rules.layers?.(json).flat().map(layerOf) ?? []) if (layer) this.layers.push(layer);
    for (const source of rules.sources?.(json).flat() ?? []) this.sources.push(sourceOf(source));
    if (rules.usage) this.usage = usageIn(rules.usage(json)[0])[0] ?? this.usage;
    const id = textOf(rules.sessionId?.(json)[0]);
    if (id) this.sessionIds.push(id);
  }

  takeCalls(frame: Frame): void {
    const { callFrames, toolCalls, cumulative } = this.rules;
    if (!toolCalls) return;
    const found = (callFrames?.(frame) ?? true) ? toolCalls(frame.json).flat().filter(isSet) : [];
    if (cumulative && !callFrames && found.length > 0) this.calls = [];
    for (const value of found) {
      const call = toolCallOf(value, denialTest(this.rules));
      if (call) this.calls.push(call);
      else this.namelessCall ??= excerpt(asText(value));
      this.awaitsApproval ||= call?.awaiting_approval === true;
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
    finishReasonIn(json) !== undefined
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
    if (state === undefined) continue;
    const word = string(state).replace(/^TASK_STATE_/, '');
    const isErrorCode = typeof state === 'number' && state >= 400 && state < 600;
    if (isErrorCode || FAILED.test(word)) return { kind: 'failed', said: `status: ${state}` };
    if (PENDING.test(word)) return { kind: 'pending', said: `status: ${state}` };
  }
  return undefined;
}
