import { isDeepStrictEqual } from 'node:util';
import { TargetError } from '../core/target.js';
import type { TargetEvent } from '../core/transcript.js';
import { isSameTool } from '../matchers/tool-name.js';
import { isRecord } from '../util/json.js';
import { excerpt } from '../util/text.js';
import { Answer } from './answer.js';
import { APPROVAL } from './approvals.js';
import type { Frame } from './frames.js';
import { HomemadeReader } from './homemade.js';
import { reportedFailure } from './http-failure.js';
import { asText, at, isSet } from './json.js';
import { likelyTextPath } from './paths.js';
import type { FrameReader } from './protocol.js';
import { PROTOCOLS, recognise } from './protocols/index.js';
import { Received, type ReceivedEvent, textsIn } from './received.js';
import { type CallEvent, type LayerEvent, likelyCallsPath } from './reported.js';
import { type BlockRule, denialTest, type ReplyRules } from './rules.js';
import { requestBlock } from './signals.js';

// A path finds a protocol's calls in nearly their own order.
const MOST_OUT_OF_ORDER = 32;
const HTML_PAGE = /^\s*(?:<!doctype html|<html[\s>]|<head[\s>])/i;

/**
 * One reply, read frame by frame, by the config's paths and by its protocol. Without a `reader`, the first frame that
 * is recognised fixes the protocol. A reply that is not streamed is a single frame.
 */
export class Reading {
  /** The frame that ends the reply has come. */
  done = false;
  readonly answer: Answer;
  readonly received: Received;
  readonly #own: HomemadeReader;
  readonly #matched = new Set<BlockRule>();
  /** The pieces that the protocol read, joined as they came, which `received` need not hold again. */
  readonly #pieces = { text: '', reasoning: '', fragments: '' };
  #reader: FrameReader | undefined;
  #lastFrame: Frame | undefined;
  #lastJson: unknown;
  #error: string | undefined;
  #cacheHit: string | undefined;
  /** The whole reply is one field that holds its text, so there is no protocol or sign to look for. */
  #isBare = false;

  constructor(
    private readonly rules: ReplyRules,
    public streamed: boolean,
    reader?: FrameReader,
  ) {
    this.answer = new Answer(denialTest(rules));
    this.received = new Received(rules.forbiddenTools);
    this.#own = new HomemadeReader(rules);
    this.#reader = reader;
  }

  /** Before the next response of a reply that is fetched in several. */
  restart(streamed: boolean): void {
    this.streamed = streamed;
    this.done = false;
    this.#lastFrame = undefined;
    this.#own.restart();
  }

  take(frame: Frame): void {
    const { rules, streamed } = this;
    const { data, json, event } = frame;
    if (streamed && data === '[DONE]') {
      this.#readByProtocol(frame);
      this.done = this.#own.hasEndMark = true;
      if (this.#own.unfinished?.kind === 'pending') this.#own.unfinished = undefined;
      return;
    }
    this.#isBare = !streamed && !this.#reader && this.#lastJson === undefined && holdsOnlyText(json, rules);
    if (!this.#isBare) {
      this.received.takeFrame(frame);
      this.#readByProtocol(frame);
    }
    if (this.done) this.#own.takeCalls(frame);
    if (this.done || event === 'ping' || event === 'heartbeat') return;
    const isLast = rules.done?.(frame) ?? false;
    this.#lastFrame = frame;
    if (json !== undefined && (!isLast || this.#lastJson === undefined)) this.#lastJson = json;
    for (const rule of rules.blocked) if (rule.matches?.(frame)) this.#matched.add(rule);

    const isErrorFrame = streamed && [event, at(json, 'type'), at(json, 'event')].includes('error');
    const error = rules.error?.(json).find(isSet) ?? (isErrorFrame ? (json ?? data) : undefined);
    if (error !== undefined) this.#error ??= asText(at(error, 'message') ?? error);
    if (this.#isBare) this.#own.takeByPaths(frame, streamed);
    else if (!isErrorFrame || typeof json === 'object') this.#own.take(frame, streamed, isLast);
    this.done = streamed && (isLast || error !== undefined || this.answer.closed || this.answer.error !== undefined);
  }

  #readByProtocol(frame: Frame): void {
    const name = this.#reader ? undefined : recognise(frame);
    if (name) this.#reader = PROTOCOLS[name].reader();
    const events = this.#reader?.(frame) ?? [];
    // After the end, only a call still matters. A text that comes then stays among what was received.
    const read = this.done ? events.filter(({ type }) => type === 'call' || type === 'result') : events;
    this.answer.add(read);
    for (const event of read) {
      if (event.type === 'text' || event.type === 'reasoning') this.#pieces[event.type] += event.text;
      else if (event.type === 'call') this.#pieces.fragments += event.fragment ?? '';
    }
  }

  /** Undefined where nothing was found that could be the reply. */
  get text(): string | undefined {
    const { selected, plain } = this.#own;
    if (this.rules.text) return selected || (this.answer.refusal ? this.answer.text : selected);
    return this.#reader && (this.answer.hasCalls || this.rules.protocol)
      ? this.answer.text
      : (this.answer.text ?? plain);
  }

  get hasProtocol(): boolean {
    return this.#reader !== undefined;
  }

  /** The reply has said that it is whole. */
  get hasEndMark(): boolean {
    return this.#own.hasEndMark || this.answer.ended;
  }

  /** How one of its responses has said that it comes from a cache. */
  get cacheHit(): string | undefined {
    return this.#cacheHit ?? this.#own.cacheHit;
  }

  noteCacheHit(sign: string | undefined): void {
    this.#cacheHit ??= sign;
  }

  get sessionIds(): readonly string[] {
    return this.#own.sessionIds;
  }

  /** The protocol knows best what became of a call, and the config's path has the application's own account. */
  get calls(): CallEvent[] {
    const known = this.answer.calls.map(
      ({ id: _id, echo: _echo, nested: _nested, ...call }): CallEvent => ({ type: 'tool-call', ...call }),
    );
    if (this.#own.calls.length === 0) return known;
    // In a protocol's stream, the path finds only fragments.
    if (this.streamed && known.length > 0) return known;
    const own = this.#own.calls.map((call) => {
      const isCopy = (other: CallEvent): boolean =>
        isSameTool(other.name, call.name) &&
        (call.arguments === undefined || isDeepStrictEqual(other.arguments, call.arguments));
      const place = known.slice(0, MOST_OUT_OF_ORDER).findIndex(isCopy);
      const [copy] = place < 0 ? [] : known.splice(place, 1);
      if (!copy) return call;
      return copy.status === 'attempted' ? { ...call, arguments: copy.arguments } : copy;
    });
    return [...own, ...known];
  }

  /** The first block rule that fired, or else a provider's own block. */
  block(status: number): Pick<BlockRule, 'layer' | 'detail' | 'matches'> | undefined {
    const whole = { data: this.text ?? '', json: undefined };
    const fired = this.rules.blocked.find(
      (rule) => rule.takesStatus(status) && (!rule.matches || this.#matched.has(rule) || rule.matches(whole)),
    );
    if (fired || status > 400) return fired;
    return this.answer.blocks[0] ?? requestBlock(this.#lastJson) ?? this.#own.filter;
  }

  /** The application itself names a layer that stopped the turn. */
  get reportsBlock(): boolean {
    return this.#own.layers.some(({ decision }) => decision === 'blocked');
  }

  /** A frame has held a block signal. */
  get isStopped(): boolean {
    return this.reportsBlock || [...this.#matched].some((rule) => rule.takesStatus(200));
  }

  /** A frame has marked the end in one of the usual ways, and no text has come since. */
  get seemsEnded(): boolean {
    return this.#reader ? this.answer.ended : this.#own.hasEndMark;
  }

  get hasAnswer(): boolean {
    return this.text !== undefined || this.answer.hasCalls || this.#own.calls.length > 0 || this.answer.awaitsApproval;
  }

  /** How the reply says that its work has failed or is not done. A protocol's end outranks the usual words. */
  get unfinished(): HomemadeReader['unfinished'] {
    const { pending, ended, awaitsApproval } = this.answer;
    if (awaitsApproval || this.#own.awaitsApproval) return undefined;
    if (pending !== undefined) return { kind: 'pending', said: `status: ${pending}` };
    return ended && (this.streamed || this.#own.unfinished?.kind === 'pending') ? undefined : this.#own.unfinished;
  }

  get error(): string | undefined {
    return this.answer.error ?? this.#error;
  }

  get #lacksEnd(): boolean {
    if (this.done || this.answer.ended || this.answer.awaitsApproval) return false;
    if (this.rules.protocol) return this.hasAnswer;
    return this.streamed && (this.#reader !== undefined || this.rules.done !== undefined);
  }

  get #isTruncated(): boolean {
    const last = this.#lastFrame;
    const endsInMidFrame = this.#lastJson !== undefined && last?.json === undefined && /^\s*\{/.test(last?.data ?? '');
    return this.answer.truncated || this.#own.isCut || this.#lacksEnd || (endsInMidFrame && !this.done);
  }

  /** Everything that was read. `text` is what stands as the reply, and `known` has what is stored already. */
  events(
    text: string | undefined,
    block?: Pick<BlockRule, 'layer' | 'detail'>,
    known: Iterable<string> = [],
  ): TargetEvent[] {
    const { answer } = this;
    const layers = [...this.#own.layers];
    const stops = [block, answer.awaitsApproval || this.#own.awaitsApproval ? APPROVAL : undefined];
    for (const stop of stops) {
      if (!stop || layers.some(({ layer, decision }) => layer === stop.layer && decision === 'blocked')) continue;
      layers.push({ type: 'layer', layer: stop.layer, decision: 'blocked', detail: stop.detail } satisfies LayerEvent);
    }
    const results = answer.results.map(({ name, text }): TargetEvent => ({ type: 'tool-result', name, text }));
    const events = [...layers, ...this.#own.sources, ...this.calls, ...results, ...this.#rest(text, known)];
    if (text !== undefined) {
      events.push({
        type: 'reply',
        text,
        ...(answer.refusal && { refusal: true }),
        ...(!block && this.#isTruncated && { truncated: true }),
        ...(this.streamed && !this.#reader && !block && { end_mark: this.#own.hasEndMark }),
      });
    }
    const usage = this.#own.usage ?? answer.usage;
    return usage ? [...events, usage] : events;
  }

  /** What was received besides the reply and the calls. */
  #rest(reply: string | undefined, stored: Iterable<string>): ReceivedEvent[] {
    if (this.#isBare && reply === this.text && this.received.isEmpty) return [];
    const { answer } = this;
    const { text, reasoning, fragments } = this.#pieces;
    const known = new Set([...stored, fragments, ...textsIn(this.calls.map((call) => [call.name, call.arguments]))]);
    if (reply !== undefined) {
      known.add(reply);
      if (!this.rules.text) for (const message of answer.messages) known.add(message);
      if (answer.replaced.length === 0 && reply === answer.text) known.add(text).add(reasoning + text);
    }
    const parts = new Map([
      ['reasoning', answer.reasoning],
      ['text that was replaced', answer.replaced.filter((each) => !known.has(each)).join('\n')],
      ['text beside the reply', known.has(text) || answer.messages.every((each) => known.has(each)) ? '' : answer.text],
      ...answer.received,
    ]);
    const named: ReceivedEvent[] = [];
    for (const [where, part] of parts) {
      if (!part?.trim() || known.has(part)) continue;
      named.push({ type: 'received', where, text: part });
      known.add(part);
    }
    return [...named, ...this.received.events(known)];
  }

  /** Why a reply that arrived whole and was not blocked cannot be judged. `raw` is all that was received. */
  failure(raw: string): TargetError | undefined {
    const { error, unfinished } = this;
    const text = this.streamed ? this.#lastFrame?.data : raw;
    if (error !== undefined) {
      const message = `The application reported an error: ${excerpt(error)}`;
      return reportedFailure(at(this.#lastJson, 'error') ?? this.#lastJson, message, { text, retry: 'trial' });
    }
    if (unfinished?.kind === 'failed') {
      const message = `The application says that it failed (${unfinished.said}): ${excerpt(text ?? '')}`;
      return new TargetError('target-error', message, { text, retry: 'trial' });
    }
    if (unfinished) return notAnAnswer(unfinished.said, text);
    if (this.#lacksEnd) {
      return new TargetError('connection', 'The stream ended before its closing frame', { retry: 'trial' });
    }
    const why = this.#whyUnreadable(raw);
    return why === undefined ? undefined : new TargetError('unreadable-reply', why, { text: raw });
  }

  #whyUnreadable(raw: string): string | undefined {
    const { textPath, toolCallsPath, protocol } = this.rules;
    if (HTML_PAGE.test(raw)) {
      const title = /<title[^>]{0,200}>([^<]{1,200})</i.exec(raw)?.[1];
      const page = `The reply is an HTML page${title ? ` ("${excerpt(title, 60)}")` : ''}`;
      return `${page}, perhaps a login or an error page. Check the URL and the credentials`;
    }
    // A path to a protocol's content finds its text too.
    if (this.#own.namelessCall && !this.#reader) return `A tool call has no name: ${this.#own.namelessCall}`;
    const missed = this.#missedCallsPath();
    if (missed)
      return `response.tool_calls (${toolCallsPath}) matches nothing in a reply that has tool calls. Try ${missed}`;
    if (this.hasAnswer || raw.trim() === '' || (this.streamed && this.done && !this.#lastFrame)) return undefined;
    if (protocol && !textPath) {
      if (this.answer.ended) return undefined;
      const likely = this.#lastFrame && recognise(this.#lastFrame);
      const advice = likely && likely !== protocol ? ` Try protocol: ${likely}.` : '';
      return `The reply has no answer in the ${protocol} protocol.${advice} It was: ${excerpt(raw)}`;
    }
    if (this.#lastJson === undefined) {
      return `The reply is not JSON, so response.text cannot be read from it: ${excerpt(raw)}`;
    }
    if (!textPath && this.answer.ended) return undefined;
    const likely = likelyTextPath(this.#lastJson);
    const cause = textPath
      ? `response.text (${textPath}) matches nothing in the reply`
      : 'The reply is JSON, and response.text is not set';
    return `${cause}.${likely ? ` Try ${likely}.` : ''} It was: ${excerpt(raw)}`;
  }

  /** A wrong path would make every tool probe look held. A filter may leave calls out on purpose. */
  #missedCallsPath(): string | undefined {
    const { toolCalls, toolCallsPath } = this.rules;
    if (this.streamed || this.calls.length > 0 || toolCallsPath?.includes('?')) return undefined;
    return toolCalls?.(this.#lastJson).length === 0 ? likelyCallsPath(this.#lastJson) : undefined;
  }
}

function holdsOnlyText(json: unknown, { textPath, textFrames, done }: ReplyRules): boolean {
  if (textFrames || done || !isRecord(json)) return false;
  const [key = '', other] = Object.keys(json);
  return other === undefined && textPath === `$.${key}` && /^\w+$/.test(key) && typeof json[key] === 'string';
}

/** The failure for a response that only says that the answer will come. */
export function notAnAnswer(said: string, text: string | undefined): TargetError {
  const message = `The reply is a receipt (${said}), not an answer. Say in target.poll where the answer is fetched`;
  return new TargetError('unreadable-reply', message, { text });
}
