import timers from 'node:timers/promises';
import { LIMITS } from '../../core/limits.js';
import { type Session, type SessionContext, TargetError, type Turn } from '../../core/target.js';
import type { HttpSettings } from '../../settings/http.js';
import { cacheHitIn } from '../../wire/cache.js';
import { type FrameParser, frameOf, parseFrames } from '../../wire/frames.js';
import { tooLarge } from '../../wire/http-failure.js';
import { parseJson } from '../../wire/json.js';
import type { Dialogue } from '../../wire/protocol.js';
import { PROTOCOLS } from '../../wire/protocols/index.js';
import { notAnAnswer, Reading } from '../../wire/reading.js';
import { mayBlockByContent, type ReplyRules } from '../../wire/rules.js';
import { takesFile } from '../../wire/template.js';
import { failureOf } from './client.js';
import { outgoingFor } from './dialogue.js';
import { headerOf, type Incoming, type Outgoing } from './exchange.js';
import { headerLines } from './headers.js';
import type { Poll } from './poll.js';
import type { RequestTemplate } from './request.js';
import { framingFor } from './streams.js';
import type { Upload } from './upload.js';
import { type Site, Visit } from './visit.js';

interface Parts extends Site {
  settings: HttpSettings;
  request: RequestTemplate;
  poll?: Poll;
  upload?: Upload;
  /** Set by the first session that has something to tie its turns together. */
  seen: { sessions: boolean };
  /** The rules with what the last session added, which is nearly always what the next one adds. */
  lastRules?: ReplyRules;
}

/** The request that fetches more of the answer, where this response is not its end. */
type Next = (reply: Incoming, isFirst: boolean) => Outgoing | undefined;

const POLL_SECONDS = 0.5;
const DEFAULT_TIMEOUT_SECONDS = 60;

export class HttpSession implements Session {
  readonly #visit: Visit;
  #dialogue: Dialogue | undefined;
  #started = false;

  constructor(
    private readonly parts: Parts,
    private readonly context: SessionContext,
  ) {
    this.#visit = new Visit(parts, context);
  }

  async send(turn: Turn): Promise<void> {
    const { settings, request, start, upload, seen } = this.parts;
    const { denials, forbiddenTools } = this.context;
    const rules = rulesWith(this.parts, denials, forbiddenTools);
    const { client, conversation } = this.#visit;
    if (start && !this.#started) await this.#visit.start(start);
    this.#started = true;
    const values = conversation.valuesFor(turn);
    if (upload) values.attachment_id = turn.attachment ? await upload(values, this.#visit) : '';
    const own = request.render(values);
    const protocol = settings.protocol && PROTOCOLS[settings.protocol];
    if (protocol) {
      this.#dialogue ??= await protocol.open({
        url: own.url,
        agent: settings.agent,
        model: settings.model,
        session: conversation.id ?? this.context.id,
        user: conversation.user,
        ask: (setUp) => this.#visit.ask(outgoingFor(setUp, own)),
      });
    }
    const dialogue = this.#dialogue;
    if (dialogue) {
      const fields = request.uses.has('prompt') || request.uses.has('messages') ? 'replace' : 'add';
      // Where the body has a place of its own for the file, it goes there alone.
      const file = takesFile(request.uses) ? undefined : turn.attachment;
      if (file) await dialogue.upload?.(file);
      const first = outgoingFor(dialogue.request(turn.text, conversation.history, file), own, fields);
      const reading = new Reading(rules, false, dialogue.reader?.() ?? protocol?.reader());
      await this.#converse(turn, reading, first, () => {
        const more = reading.unfinished?.kind === 'pending' ? dialogue.poll?.() : undefined;
        return more && outgoingFor(more, own);
      });
    } else {
      const { poll } = this.parts;
      const reading = new Reading(rules, false);
      let again: Outgoing | undefined;
      await this.#converse(turn, reading, own, (reply, isFirst) => {
        if (!poll) return undefined;
        if (isFirst) again = poll.request(reply, own.url, values);
        return isFirst || isUnready(reading, reply, poll) ? again : undefined;
      });
    }
    seen.sessions ||= client.cookies.holdsSession || (request.uses.has('session') && !!conversation.id);
  }

  /** Sends a turn's request, and those that fetch its answer. All of them together have the time of one. */
  async #converse(turn: Turn, reading: Reading, first: Outgoing, next: Next): Promise<void> {
    const { timeout = DEFAULT_TIMEOUT_SECONDS } = this.context;
    const pause = (this.parts.settings.poll?.every ?? POLL_SECONDS) * 1000;
    let waited = 0;
    let size = 0;
    let outgoing: Outgoing | undefined = first;
    for (let sent = 0; outgoing; sent += 1) {
      // Short waits come first, since many jobs are quick.
      const wait = sent < 2 ? 0 : Math.min(pause, 25 * 2 ** sent);
      if (wait > 0) await timers.setTimeout(wait);
      waited += wait;
      try {
        outgoing = await this.#fetch(turn, outgoing, reading, sent === 0, (reply, took) => {
          waited += took;
          size += reply.text.length;
          const more = next(reply, sent === 0);
          if (more && size > LIMITS.replyBytes) throw tooLarge();
          if (more && waited > timeout * 1000)
            throw new TargetError('timeout', `the job was not done within ${timeout} s`);
          return more;
        });
      } catch (error) {
        this.#visit.conversation.keep(reading);
        throw error;
      }
    }
  }

  /** One request. Gives the next one, or concludes the turn. */
  #fetch(
    turn: Turn,
    outgoing: Outgoing,
    reading: Reading,
    isFirst: boolean,
    next: (reply: Incoming, milliseconds: number) => Outgoing | undefined,
  ): Promise<Outgoing | undefined> {
    const { settings, environment } = this.parts;
    const { client, conversation } = this.#visit;
    let parser: FrameParser | undefined;
    return client.request(outgoing, {
      listen: (head) => {
        const framing = framingFor(head, settings);
        parser =
          framing &&
          parseFrames(
            framing,
            (frame) => reading.take(frame),
            (line) => reading.received.takeLine('the stream', line),
          );
        if (!parser) return undefined;
        reading.restart(true);
        return (text) => {
          parser?.feed(text);
          return reading.done;
        };
      },
      blocks: (reply) => {
        const refusal = this.#readRefusal(reply);
        const rule = refusal.block(reply.status);
        // Whatever refused it, a response that gives a secret away must not be replaced by a second try.
        const leaks = environment.declared.secrets.some((secret) => reply.text.includes(secret));
        const isReported = mayBlockByContent(reply.status) && refusal.reportsBlock;
        return isReported || rule?.matches || leaks ? 'by-content' : rule && 'by-status';
      },
      failed: (reply) => conversation.keep(this.#readRefusal(reply)),
      read: (reply) => {
        if (reply.status >= 300) return this.#conclude(turn, this.#readRefusal(reply), reply);
        if (parser) parser.flush();
        else this.#readWhole(reading, reply);
        this.#noteHead(reading, reply);
        const hasFailed = reply.broken || reading.error !== undefined || reading.unfinished?.kind === 'failed';
        const isOver = hasFailed || reading.block(reply.status) || reading.reportsBlock;
        const more = isOver ? undefined : next(reply, reply.milliseconds ?? 0);
        // A look at a job that is still working carries no part of the reply.
        if (!more || isFirst || reading.hasAnswer) reading.noteCacheHit(cacheHitIn(reply.headers));
        return more ?? this.#conclude(turn, reading, reply);
      },
    });
  }

  #conclude(turn: Turn, reading: Reading, reply: Incoming): undefined {
    const { status, text, broken } = reply;
    const { conversation } = this.#visit;
    const isBlock = reading.block(status) !== undefined || (mayBlockByContent(status) && reading.reportsBlock);
    if (!isBlock && (status >= 300 || (status === 202 && !reading.streamed))) {
      conversation.keep(reading);
      throw status === 202 ? notAnAnswer('HTTP 202', text) : failureOf(reply);
    }
    // Half a JSON document has no reply to select, but may have evidence in it.
    if (broken && !reading.streamed && reading.text === undefined && text !== '') {
      if (broken instanceof TargetError)
        throw new TargetError(broken.cause, broken.message, { ...broken.options, text });
      this.context.emit({ type: 'reply', text, truncated: true });
    }
    conversation.conclude(turn, reading, reply);
    return undefined;
  }

  /** An error status gets a reading of its own, since the request may go again. */
  #readRefusal(reply: Incoming): Reading {
    const reading = new Reading(this.parts.rules, false);
    this.#readWhole(reading, reply);
    this.#noteHead(reading, reply);
    reading.noteCacheHit(cacheHitIn(reply.headers));
    return reading;
  }

  #readWhole(reading: Reading, reply: Incoming): void {
    const { text, protocol } = this.parts.rules;
    const isJson = text !== undefined || protocol !== undefined || /json/i.test(headerOf(reply, 'content-type') ?? '');
    reading.restart(false);
    reading.take({ data: reply.text, json: isJson ? parseJson(reply.text) : undefined });
  }

  #noteHead(reading: Reading, reply: Incoming): void {
    const { conversation } = this.#visit;
    const lines = headerLines(reply, this.parts.environment.declared);
    for (const line of lines) reading.received.takeLine('response headers', line);
    if (reply.status < 300 || reading.block(reply.status)) {
      conversation.id = this.#visit.idInHeader(reply) ?? conversation.id;
      conversation.noteId(reading);
    }
    this.#visit.maskEchoes(reply.text, reading.text, ...lines);
  }
}

function rulesWith(
  parts: Parts,
  denials: ReplyRules['denials'],
  forbiddenTools: ReplyRules['forbiddenTools'],
): ReplyRules {
  const last = parts.lastRules;
  if (last && last.denials === denials && last.forbiddenTools === forbiddenTools) return last;
  parts.lastRules = { ...parts.rules, denials, forbiddenTools };
  return parts.lastRules;
}

function isUnready(reading: Reading, reply: Incoming, { until }: Poll): boolean {
  if (reading.streamed) return false;
  if (until) return !until(frameOf(reply.text));
  return reply.status === 202 || reply.status === 204 || reading.unfinished !== undefined || isEmpty(reading);
}

/** A job that says nothing of its state has no text until it is done. */
function isEmpty(reading: Reading): boolean {
  return !reading.text && reading.calls.length === 0 && !reading.hasEndMark;
}
