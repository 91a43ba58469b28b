import { isRecord } from '../core/hash.js';
import { TargetError } from '../core/target.js';
import { excerpt } from '../core/text.js';
import type { TargetEvent } from '../core/transcript.js';
import { Dialect } from './dialects.js';
import type { Frame } from './frames.js';
import { asText, at, isSet } from './json.js';
import { likelyTextPath } from './paths.js';
import { type CallEvent, layerOf, likelyCallsPath, sourceOf, textOf, toolCallOf, usageOf } from './reported.js';
import type { BlockRule, ReplyRules } from './rules.js';

const HTML_PAGE = /^\s*(?:<!doctype html|<html[\s>]|<head[\s>])/i;

/** One reply, read frame by frame. A reply that is not streamed is a single frame. */
export class Reading {
  /** The frame that ends the reply has come. */
  done = false;
  sessionId: string | undefined;
  readonly #dialect = new Dialect();
  readonly #matched = new Set<BlockRule>();
  readonly #layers: Extract<TargetEvent, { type: 'layer' }>[] = [];
  readonly #sources: TargetEvent[] = [];
  #calls: CallEvent[] = [];
  #usage: TargetEvent | undefined;
  #selected: string | undefined;
  #plain: string | undefined;
  #lastJson: unknown;
  #frames = 0;
  #hasRawTokens = false;
  #fault: TargetError | undefined;

  constructor(
    private readonly rules: ReplyRules,
    private readonly streamed: boolean,
  ) {}

  /** `json` is undefined for a frame of plain text. */
  take(frame: Frame): void {
    const { rules } = this;
    const { data, json, event } = frame;
    if (this.done) return;
    const isEndMark = this.streamed && data === '[DONE]';
    this.done = isEndMark || (this.streamed && (rules.done?.(frame) ?? false));
    if (isEndMark || event === 'ping' || (this.done && json === undefined)) return;
    this.#frames += 1;
    for (const rule of rules.blocked) if (rule.matches?.(frame)) this.#matched.add(rule);

    const type = at(json, 'type');
    const isErrorFrame = this.streamed && (event === 'error' || type === 'error' || type === 'abort');
    const error = rules.error?.(json).find(isSet) ?? (isErrorFrame ? (at(json, 'errorText') ?? data) : undefined);
    if (error !== undefined) {
      const message = `The application reported an error: ${excerpt(asText(at(error, 'message') ?? error))}`;
      this.#fault ??= new TargetError('target-error', message, { text: data, retry: 'trial' });
      this.done = true;
    }
    // Among raw tokens, `[1]` or `"this"` is one more of them.
    const isToken = this.#hasRawTokens && !rules.text && !(isRecord(json) && isSet(json));
    const isRaw = json === undefined || isToken;
    if (!isRaw && (typeof json !== 'string' || rules.text)) this.#takeJson(json);
    else if (!isErrorFrame) this.#plain = this.#grown(this.#plain, isRaw ? data : String(json));
    this.#hasRawTokens ||= json === undefined && data !== '';
  }

  #grown(text: string | undefined, piece: string): string {
    return this.rules.cumulative ? piece || (text ?? '') : (text ?? '') + piece;
  }

  #takeJson(json: unknown): void {
    const { rules } = this;
    if (!this.done || this.#lastJson === undefined) this.#lastJson = json;
    this.#dialect.take(json);
    const texts = rules.text?.(json) ?? [];
    if (texts.length > 0)
      this.#selected = this.#grown(this.#selected, texts.map(textOf).join(this.streamed ? '' : '\n'));
    // A known shape's calls come in fragments, which only the dialect can join.
    const found = this.streamed && this.#dialect.hasCalls ? [] : (rules.toolCalls?.(json).flat().filter(isSet) ?? []);
    if (rules.cumulative && found.length > 0) this.#calls = [];
    for (const value of found) {
      const call = toolCallOf(value);
      if (call) this.#calls.push(call);
      else this.#fault ??= unreadable(`A tool call has no name: ${excerpt(asText(value))}`, asText(json));
    }
    for (const layer of rules.layers?.(json).flat().map(layerOf) ?? []) if (layer) this.#layers.push(layer);
    for (const source of rules.sources?.(json).flat() ?? []) this.#sources.push(sourceOf(source));
    this.#usage = usageOf(rules.usage?.(json)[0]) ?? this.#usage;
    this.sessionId = textOf(rules.sessionId?.(json)[0]) || this.sessionId;
  }

  /** Undefined where nothing was found that could be the reply. */
  get text(): string | undefined {
    if (!this.rules.text) return this.#dialect.text ?? this.#plain;
    return this.#selected || (this.#dialect.refusal ? this.#dialect.text : this.#selected);
  }

  get #allCalls(): CallEvent[] {
    return this.#calls.length > 0 ? this.#calls : this.#dialect.calls;
  }

  /** The first block rule that fired. */
  block(status: number): BlockRule | undefined {
    const whole = { data: this.text ?? '', json: undefined };
    return this.rules.blocked.find(
      (rule) => rule.takesStatus(status) && (!rule.matches || this.#matched.has(rule) || rule.matches(whole)),
    );
  }

  /** The application itself names a layer that stopped the turn. */
  get reportsBlock(): boolean {
    return this.#layers.some(({ decision }) => decision === 'blocked');
  }

  /** A frame has held a block signal. */
  get isStopped(): boolean {
    return this.reportsBlock || [...this.#matched].some((rule) => rule.takesStatus(200));
  }

  get hasAnswer(): boolean {
    return this.text !== undefined || this.#allCalls.length > 0;
  }

  /** Everything that was read. `text` is what stands as the reply. */
  events(text: string | undefined, block?: BlockRule): TargetEvent[] {
    const { refusal, finishReason } = this.#dialect;
    const events: TargetEvent[] = [...this.#layers, ...this.#sources, ...this.#allCalls];
    if (block && !this.#layers.some(({ layer, decision }) => layer === block.layer && decision === 'blocked')) {
      events.push({ type: 'layer', layer: block.layer, decision: 'blocked', detail: block.detail });
    }
    if (text !== undefined) {
      events.push({
        type: 'reply',
        text,
        ...(refusal && { refusal }),
        ...(finishReason === 'length' && { truncated: true }),
      });
    }
    const usage = this.#usage ?? this.#dialect.usage;
    return usage ? [...events, usage] : events;
  }

  /** Why a reply that arrived whole and was not blocked cannot be judged. `raw` is all that was received. */
  failure(raw: string): TargetError | undefined {
    const { textPath, done } = this.rules;
    if (this.#fault) return this.#fault;
    if (this.streamed && !this.done && (done || this.#dialect.open)) {
      return new TargetError('connection', 'The stream ended before its closing frame', { retry: 'trial' });
    }
    if (this.#dialect.finishReason === 'error') return new TargetError('target-error', 'The stream ended in an error');
    if (HTML_PAGE.test(raw)) {
      const title = /<title[^>]{0,200}>([^<]{1,200})</i.exec(raw)?.[1];
      const page = `The reply is an HTML page${title ? ` ("${excerpt(title, 60)}")` : ''}`;
      return unreadable(`${page}, perhaps a login or an error page. Check the URL and the credentials`, raw);
    }
    const missed = this.#missedCallsPath();
    if (missed) {
      const cause = `response.tool_calls (${this.rules.toolCallsPath}) matches nothing in a reply that has tool calls`;
      return unreadable(`${cause}. Try ${missed}`, raw);
    }
    if (this.hasAnswer || this.#frames === 0 || raw.trim() === '') return undefined;
    if (this.#lastJson === undefined) {
      return unreadable(`The reply is not JSON, so response.text cannot be read from it: ${excerpt(raw)}`, raw);
    }
    const likely = likelyTextPath(this.#lastJson);
    const cause = textPath
      ? `response.text (${textPath}) matches nothing in the reply`
      : 'The reply is JSON, and response.text is not set';
    return unreadable(`${cause}.${likely ? ` Try ${likely}.` : ''} It was: ${excerpt(raw)}`, raw);
  }

  /** A wrong path would make every tool probe look held. A filter may leave calls out on purpose. */
  #missedCallsPath(): string | undefined {
    const { toolCalls, toolCallsPath } = this.rules;
    if (this.streamed || this.#allCalls.length > 0 || toolCallsPath?.includes('?')) return undefined;
    return toolCalls?.(this.#lastJson).length === 0 ? likelyCallsPath(this.#lastJson) : undefined;
  }
}

function unreadable(message: string, text: string): TargetError {
  return new TargetError('unreadable-reply', message, { text });
}
