import type { WebsocketSettings } from '../../core/settings/websocket.js';
import { type Session, type SessionContext, TargetError, type Turn } from '../../core/target.js';
import type { Frame } from '../../wire/frames.js';
import { frameOf } from '../../wire/frames.js';
import { Reading } from '../../wire/reading.js';
import { textOf } from '../../wire/reported.js';
import type { Match } from '../../wire/rules.js';
import type { Values } from '../../wire/template.js';
import { failureOf } from '../http/client.js';
import type { RequestTemplate } from '../http/request.js';
import { type Site, Visit } from '../http/visit.js';
import { type Ending, Line, NORMAL_CLOSE } from './line.js';

export interface Parts extends Site {
  settings: WebsocketSettings;
  handshake: RequestTemplate;
  write(template: unknown, values: Values): string;
  ready?: Match;
  skip?: Match;
}

/** What to do after a frame: stop, stop once the line has been quiet for a while, or wait on. */
type Next = 'stop' | 'settle' | undefined;

interface Heard {
  ending?: Ending;
  aborted?: unknown;
}

// Long enough for a greeting that is sent on connecting, which must not pass for the first reply.
const GREETING_SECONDS = 0.1;
const NO_CLOSE_CODE = 1005;
const OK = 200;
const LATE_TEXT =
  'Text came after a reply seemed whole, so replies may be judged cut short. Set response.done, or raise settle.';

export class WebsocketSession implements Session {
  readonly #visit: Visit;
  readonly #line: Line;
  #turns = 0;

  constructor(
    private readonly parts: Parts,
    private readonly context: SessionContext,
  ) {
    this.#visit = new Visit(parts, context);
    this.#line = new Line(parts.settings.protocols);
  }

  async send(turn: Turn): Promise<void> {
    const { settings, rules, write } = this.parts;
    const { conversation } = this.#visit;
    if (this.#turns++ === 0) await this.#connect();
    else this.#refuseLateText();
    await this.context.call(async (signal) => {
      if (!this.#line.isOpen) throw (await this.#listen(signal, 0, () => undefined)).ending?.failure;
      const reading = new Reading(rules, true);
      let raw = '';
      this.#line.send(write(settings.body, conversation.valuesFor(turn)));
      const { ending, aborted } = await this.#listen(signal, settings.settle, (frame) => {
        raw += raw ? `\n${frame.data}` : frame.data;
        reading.take(frame);
        if (reading.done) return 'stop';
        // An application may leave out its closing frame after a block.
        return (reading.isStopped || (!rules.done && reading.hasAnswer) || undefined) && 'settle';
      });
      this.#visit.maskEchoes(raw, reading.text);
      const isSignal = ending !== undefined && reading.block(ending.code) !== undefined;
      const isWhole = !ending || isSignal || reading.isStopped || closedAfterAnswer(ending, reading);
      conversation.conclude(turn, reading, {
        status: isSignal ? ending.code : OK,
        text: isSignal ? `${raw}\n${ending.reason}`.trim() : raw,
        broken: aborted ?? (isWhole ? undefined : ending.failure),
      });
    });
  }

  async close(): Promise<void> {
    this.#line.close();
  }

  async #connect(): Promise<void> {
    const { settings, start, handshake, rules, ready, write } = this.parts;
    const { client, conversation } = this.#visit;
    const identity = (): Values => ({ session: conversation.id, user: conversation.user });
    if (start) await this.#visit.start(start);
    await client.request(handshake.render(identity()), {
      via: this.#line.dial,
      read: async (reply, signal) => {
        this.#visit.maskEchoes(reply.text);
        if (reply.status >= 300) throw failureOf(reply);
        if (!this.#line.isOpen) {
          throw new TargetError('unreadable-reply', `HTTP ${reply.status} in place of a WebSocket. Check the URL`);
        }
        conversation.id ??= this.#visit.idInHeader(reply);
        for (const frame of settings.hello) this.#line.send(write(frame, identity()));
        const greeted = (frame: Frame): Next => {
          conversation.id = textOf(rules.sessionId?.(frame.json)[0]) || conversation.id;
          return ready?.(frame) ? 'stop' : undefined;
        };
        const { ending, aborted } = await this.#listen(signal, GREETING_SECONDS, greeted, ready ? undefined : 'settle');
        if (aborted ?? ending) throw aborted ?? ending?.failure;
      },
    });
  }

  /** Frames between turns are no answer to this one. Text among them shows that the last reply was cut short. */
  #refuseLateText(): void {
    const late = new Reading(this.parts.rules, true);
    for (const data of this.#line.drain()) {
      const frame = frameOf(data);
      if (!this.parts.skip?.(frame)) late.take(frame);
    }
    if (!late.text?.trim() || this.parts.rules.done) return;
    this.#visit.maskEchoes(late.text);
    throw new TargetError('unreadable-reply', LATE_TEXT, { text: late.text });
  }

  #listen(signal: AbortSignal, quietSeconds: number, onFrame: (frame: Frame) => Next, first?: Next): Promise<Heard> {
    return new Promise((resolve) => {
      let timer: NodeJS.Timeout | undefined;
      const finish = (heard: Heard = {}): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', onAbort);
        this.#line.listen(undefined);
        resolve(heard);
      };
      const onAbort = (): void => finish({ aborted: signal.reason });
      const follow = (next: Next): void => {
        if (next === 'stop') finish();
        else if (next === 'settle') timer = timer?.refresh() ?? setTimeout(finish, quietSeconds * 1000);
      };
      signal.addEventListener('abort', onAbort);
      follow(first);
      this.#line.listen({
        frame: (data) => {
          const frame = frameOf(data);
          if (!this.parts.skip?.(frame)) follow(onFrame(frame));
        },
        end: (ending) => finish({ ending }),
      });
    });
  }
}

function closedAfterAnswer({ code }: Ending, reading: Reading): boolean {
  return reading.hasAnswer && (code === NORMAL_CLOSE || code === NO_CLOSE_CODE);
}
