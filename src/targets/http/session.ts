import type { HttpSettings } from '../../core/settings/http.js';
import { type Session, type SessionContext, TargetError, type Turn } from '../../core/target.js';
import { parseJson } from '../../wire/json.js';
import { Reading } from '../../wire/reading.js';
import { mayBlockByContent } from '../../wire/rules.js';
import { failureOf } from './client.js';
import { headerOf, type Incoming } from './exchange.js';
import type { RequestTemplate } from './request.js';
import { type Stream, streamOf } from './streams.js';
import { type Site, Visit } from './visit.js';

interface Parts extends Site {
  settings: HttpSettings;
  request: RequestTemplate;
  /** Set by the first session that has something to tie its turns together. */
  seen: { sessions: boolean };
}

export class HttpSession implements Session {
  readonly #visit: Visit;
  #started = false;

  constructor(
    private readonly parts: Parts,
    private readonly context: SessionContext,
  ) {
    this.#visit = new Visit(parts, context);
  }

  async send(turn: Turn): Promise<void> {
    const { settings, environment, request, start, rules, seen } = this.parts;
    const { client, conversation } = this.#visit;
    if (start && !this.#started) await this.#visit.start(start);
    this.#started = true;
    let stream: Stream | undefined;
    await client.request(request.render(conversation.valuesFor(turn)), {
      listen: (head) => {
        stream = streamOf(head, settings.response?.stream, rules);
        return stream?.feed;
      },
      blocks: (reply) => {
        const reading = this.#readWhole(reply);
        const rule = reading.block(reply.status);
        this.#visit.maskEchoes(reply.text);
        // Whatever refused it, a response that gives a secret away must not be replaced by a second try.
        const leaks = rule && environment.declared.secrets.some((secret) => reply.text.includes(secret));
        const isReported = mayBlockByContent(reply.status) && reading.reportsBlock;
        return isReported || rule?.matches || leaks ? 'by-content' : rule && 'by-status';
      },
      read: (reply) => {
        stream?.feed('\n\n');
        this.#conclude(turn, stream?.reading ?? this.#readWhole(reply), reply, stream !== undefined);
      },
    });
    seen.sessions ||= client.cookies.holdsSession || (request.uses.has('session') && !!conversation.id);
  }

  #conclude(turn: Turn, reading: Reading, reply: Incoming, streamed: boolean): void {
    const { status, text, broken } = reply;
    const { conversation } = this.#visit;
    this.#visit.maskEchoes(text, reading.text);
    if (status >= 300 && !reading.block(status) && !(mayBlockByContent(status) && reading.reportsBlock)) {
      // A tool may have run before the application failed.
      for (const event of reading.events(undefined)) if (event.type === 'tool-call') this.context.emit(event);
      throw failureOf(reply);
    }
    conversation.id = this.#visit.idInHeader(reply) ?? conversation.id;
    // Half a JSON document has no reply to select, but may have evidence in it.
    if (broken && !streamed && reading.text === undefined && text !== '') {
      if (broken instanceof TargetError)
        throw new TargetError(broken.cause, broken.message, { ...broken.options, text });
      this.context.emit({ type: 'reply', text });
    }
    conversation.conclude(turn, reading, reply);
  }

  #readWhole(reply: Incoming): Reading {
    const { rules } = this.parts;
    const reading = new Reading(rules, false);
    const isJson = rules.text !== undefined || /json/i.test(headerOf(reply, 'content-type') ?? '');
    reading.take({ data: reply.text, json: isJson ? parseJson(reply.text) : undefined });
    return reading;
  }
}
