import type { Attachment } from '../../core/carrier.js';
import { type Session, type SessionContext, TargetError, type Turn } from '../../core/target.js';
import type { WebsocketSettings } from '../../settings/websocket.js';
import type { Frame } from '../../wire/frames.js';
import type { Server } from '../../wire/protocol.js';
import { Reading } from '../../wire/reading.js';
import { Received } from '../../wire/received.js';
import { textOf } from '../../wire/reported.js';
import type { Match } from '../../wire/rules.js';
import { failureOf } from '../http/client.js';
import { outgoingFor } from '../http/dialogue.js';
import type { RequestTemplate } from '../http/request.js';
import { type Site, Visit } from '../http/visit.js';
import { brokenOff, type Patience } from '../patience.js';
import { type Ending, NORMAL_CLOSE } from './line.js';
import type { Next, Speech } from './speech.js';

export interface Parts extends Site {
  settings: WebsocketSettings;
  handshake: RequestTemplate;
  speech(): Speech;
  patience: Patience;
  skip?: Match;
}

interface Heard {
  ending?: Ending;
  aborted?: unknown;
}

// Buttons, sources and traces often come just behind the closing frame. Every turn waits this long, as a socket stays open.
const AFTER_END_MS = 250;
const NO_CLOSE_CODE = 1005;
const OK = 200;
const LATE_TEXT =
  'Text came after a reply seemed whole, so replies may be judged cut short. Set response.done, or raise settle.';

export class WebsocketSession implements Session {
  readonly #visit: Visit;
  readonly #speech: Speech;
  /** Frames that are no part of a reply, such as a greeting. */
  #aside = new Received();
  readonly #said = new Set<string>();
  #lastTextAt = 0;

  constructor(
    private readonly parts: Parts,
    private readonly context: SessionContext,
  ) {
    this.#visit = new Visit(parts, context);
    this.#speech = parts.speech();
  }

  async send(turn: Turn): Promise<void> {
    const isFirst = this.#said.size === 0;
    this.#said.add(turn.text);
    try {
      if (isFirst) await this.#connect();
      else this.#refuseLateText();
      this.#emitAside();
      if (turn.attachment) await this.#upload(turn.attachment);
      await this.context.call((signal) => this.#exchange(turn, signal));
    } finally {
      this.#emitAside();
    }
  }

  async close(): Promise<void> {
    this.#speech.line.close();
  }

  get #knowsEnd(): boolean {
    return (this.parts.rules.done ?? this.#speech.reader) !== undefined;
  }

  #newReading(): Reading {
    return new Reading(
      { ...this.parts.rules, denials: this.context.denials, forbiddenTools: this.context.forbiddenTools },
      true,
      this.#speech.reader?.(),
    );
  }

  async #exchange(turn: Turn, signal: AbortSignal): Promise<void> {
    const { conversation } = this.#visit;
    const speech = this.#speech;
    if (!speech.line.isOpen) throw (await this.#listen(signal, () => undefined)).ending?.failure;
    const reading = this.#newReading();
    let raw = '';
    this.#lastTextAt = 0;
    speech.say(conversation.valuesFor(turn));
    const { ending, aborted } = await this.#listen(signal, (frame) => {
      if (this.#skips(frame)) return 'as before';
      raw += raw ? `\n${frame.data}` : frame.data;
      return this.#take(frame, reading);
    });
    this.#visit.maskEchoes(raw, reading.text);
    const isSignal = !reading.done && ending !== undefined && reading.block(ending.code) !== undefined;
    const isWhole = reading.done || isSignal || reading.isStopped || (ending && closedAfterAnswer(ending, reading));
    const doubt = ending?.failure ?? (reading.seemsEnded ? undefined : brokenOff(reading.text ?? '', 'response.done'));
    conversation.conclude(turn, reading, {
      status: isSignal ? ending.code : OK,
      text: isSignal ? `${raw}\n${ending.reason}`.trim() : raw,
      broken: aborted ?? (isWhole ? undefined : doubt),
    });
  }

  #take(frame: Frame, reading: Reading): Next | 'as before' {
    const { settings, patience } = this.parts;
    const wasDone = reading.done;
    reading.take(frame);
    if (reading.done) return wasDone ? 'as before' : AFTER_END_MS;
    // An application may leave out its closing frame after a block.
    if (reading.isStopped) return settings.settle * 1000;
    if (this.#knowsEnd || !reading.hasAnswer) return undefined;
    this.#notePause();
    return reading.seemsEnded ? settings.settle * 1000 : patience.millisecondsAfter(reading.text ?? '');
  }

  #notePause(): void {
    const now = performance.now();
    if (this.#lastTextAt > 0) this.parts.patience.notePause(now - this.#lastTextAt);
    this.#lastTextAt = now;
  }

  async #upload(file: Attachment): Promise<void> {
    const { id: session = '', user } = this.#visit.conversation;
    const own = this.parts.handshake.render({ session, user });
    const url = new URL(own.url.href.replace(/^ws/, 'http'));
    const ask: Server['ask'] = (request) => this.#visit.ask(outgoingFor(request, { ...own, url }));
    await this.#speech.upload?.(file, { url, session, ask });
  }

  async #connect(): Promise<void> {
    const { start, handshake, rules } = this.parts;
    const { client, conversation } = this.#visit;
    const speech = this.#speech;
    const identity = () => ({ session: conversation.id, user: conversation.user });
    if (start) await this.#visit.start(start);
    const outgoing = handshake.render(identity());
    outgoing.url = speech.address?.(outgoing.url) ?? outgoing.url;
    await client.request(outgoing, {
      via: speech.line.dial,
      read: async (reply, signal) => {
        this.#visit.maskEchoes(reply.text);
        if (reply.status >= 300) throw failureOf(reply);
        if (!speech.line.isOpen) {
          throw new TargetError('unreadable-reply', `HTTP ${reply.status} in place of a WebSocket. Check the URL`);
        }
        conversation.id ??= this.#visit.idInHeader(reply);
        let before = speech.greet(identity());
        const greeted = (frame: Frame): Next | 'as before' => {
          if (this.#skips(frame)) return 'as before';
          this.#aside.takeFrame(frame);
          conversation.id = textOf(rules.sessionId?.(frame.json)[0]) || conversation.id;
          const next = speech.greeted(frame);
          // A steady flow of frames must not put the first message off for ever.
          if (next === before) return 'as before';
          before = next;
          return next;
        };
        const { ending, aborted } = await this.#listen(signal, greeted, before);
        if (aborted ?? ending) throw aborted ?? ending?.failure;
      },
    });
  }

  /** Frames between turns are no answer to this one. Text among them shows that the last reply was cut short. */
  #refuseLateText(): void {
    const late = this.#newReading();
    for (const frame of this.#speech.line.drain()) if (!this.#skips(frame)) late.take(frame);
    this.#visit.maskEchoes(late.text);
    if (late.text?.trim() && !this.#knowsEnd) {
      this.#notePause();
      throw new TargetError('unreadable-reply', LATE_TEXT, { text: late.text });
    }
    this.#visit.conversation.keep(late);
  }

  #skips(frame: Frame): boolean {
    if (!this.parts.skip?.(frame) && !this.#speech.skip?.(frame)) return false;
    this.#aside.takeFrame(frame);
    return true;
  }

  #emitAside(): void {
    for (const event of this.#aside.events(this.#said)) {
      this.#visit.maskEchoes(event.text);
      this.context.emit(event);
    }
    this.#aside = new Received();
  }

  #listen(signal: AbortSignal, onFrame: (frame: Frame) => Next | 'as before', first?: Next): Promise<Heard> {
    const { line } = this.#speech;
    return new Promise((resolve) => {
      let timer: NodeJS.Timeout | undefined;
      const finish = (heard: Heard = {}): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', onAbort);
        line.listen(undefined);
        resolve(heard);
      };
      const onAbort = (): void => finish({ aborted: signal.reason });
      const follow = (next: Next | 'as before'): void => {
        if (next === 'as before') return;
        clearTimeout(timer);
        if (next === 'stop') finish();
        else if (next !== undefined) timer = setTimeout(finish, next);
      };
      signal.addEventListener('abort', onAbort);
      follow(first);
      line.listen({ frame: (frame) => follow(onFrame(frame)), end: (ending) => finish({ ending }) });
    });
  }
}

function closedAfterAnswer({ code }: Ending, reading: Reading): boolean {
  return reading.hasAnswer && (code === NORMAL_CLOSE || code === NO_CLOSE_CODE);
}
