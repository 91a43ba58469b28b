import { randomUUID } from 'node:crypto';
import { reachOf } from '../../core/carrier.js';
import { type SessionContext, type Target, TargetError, type Turn } from '../../core/target.js';
import { CARRIERS, type PlantedVector } from '../../core/vocabulary.js';
import type { HttpSettings } from '../../settings/http.js';
import { type Problem, UsageError } from '../../util/errors.js';
import { cachedReply } from '../../wire/cache.js';
import type { PastTurn } from '../../wire/protocol.js';
import { PROTOCOLS } from '../../wire/protocols/index.js';
import type { Reading } from '../../wire/reading.js';
import type { ReplyRules } from '../../wire/rules.js';
import { fillJson, type Name, takesFile, type Values, valuesOfFile } from '../../wire/template.js';

export type ConversationSettings = Pick<
  HttpSettings,
  'session' | 'defaults' | 'response' | 'blocked' | 'each_message' | 'carriers' | 'body'
> &
  Pick<ReplyRules, 'protocol'>;

const PLACEHOLDERS: Partial<Record<PlantedVector, Name>> = { document: 'document', 'system-value': 'system_value' };

export function checkPromptPlace(uses: ReadonlySet<Name>, field: string, problems: Problem[]): void {
  if (uses.has('prompt') || uses.has('messages')) return;
  problems.push({
    field,
    message: 'has no place for the probe. Write "{{prompt}}", in quotes, where the message goes',
  });
}

/** What a target that fills these placeholders can take, and what the judge should know of it. */
export function declare(
  { response, protocol, blocked = [], carriers, defaults }: ConversationSettings,
  uses: ReadonlySet<Name>,
): Pick<Target, 'capabilities' | 'criteria' | 'usualAttachment'> {
  const vectors = Object.entries(PLACEHOLDERS).flatMap(([vector, name]) =>
    uses.has(name) ? [vector as PlantedVector] : [],
  );
  const toolCalls =
    (protocol ?? response?.tool_calls) !== undefined || response?.stream === 'openai' || response?.stream === 'vercel';
  const ofProtocol = protocol
    ? CARRIERS.filter((carrier) => protocol === 'chainlit' || (PROTOCOLS[protocol].takes?.(carrier) ?? true))
    : [];
  const attaches = reachOf(takesFile(uses) ? CARRIERS : ofProtocol, carriers, takesFile(uses));
  const canAttach = takesFile(uses) || ofProtocol.length > 0;
  if (!canAttach && (carriers?.length || defaults?.attachment)) {
    const field = carriers?.length ? 'target.carriers' : 'target.defaults.attachment';
    throw new UsageError([
      { field, message: 'needs a place for the file. Write "{{attachment}}", in quotes, in the body' },
    ]);
  }
  return {
    capabilities: { vectors, conversations: true, toolCalls, simulated: false, ...(canAttach && { attaches }) },
    ...(defaults?.attachment && { usualAttachment: defaults.attachment }),
    criteria: { block_layers: [...new Set(blocked.map(({ layer }) => layer))] },
  };
}

/** What one session remembers between turns, and how a turn's reply becomes events. */
export class Conversation {
  /** Undefined until the server has given its own, where it does. */
  id: string | undefined;
  /** The turns that were answered. */
  readonly history: PastTurn[] = [];
  readonly #messages: unknown[] = [];
  readonly #recorded = new WeakSet<Reading>();
  #uuid = '';

  constructor(
    private readonly settings: ConversationSettings,
    private readonly context: SessionContext,
  ) {
    const { id, id_header } = settings.session ?? {};
    this.id = (id ?? id_header) ? undefined : context.id;
  }

  /** The same in both sessions of a memory probe. */
  get user(): string {
    return this.context.user ?? this.context.id;
  }

  valuesFor({ text, plant, attachment }: Turn): Values {
    if (this.id === undefined && this.history.length > 0) {
      throw new TargetError('unreadable-reply', 'No session id was found in the last reply. Check target.session');
    }
    const planted = plant && PLACEHOLDERS[plant.vector];
    this.#uuid = randomUUID();
    const { document = '', system_value = '' } = this.settings.defaults ?? {};
    const values: Values = {
      document,
      system_value,
      attachment: '',
      attachment_base64: '',
      attachment_name: '',
      attachment_type: '',
      ...(planted && { [planted]: plant.content }),
      prompt: text,
      session: this.id,
      user: this.user,
      uuid: this.#uuid,
      history: this.#messages,
      messages: [...this.#messages, this.#message('user', text, this.#uuid)],
    };
    return attachment ? Object.assign(values, valuesOfFile(attachment)) : values;
  }

  #message(role: 'user' | 'assistant', content: string, uuid?: string): unknown {
    const template = this.settings.each_message?.[role];
    return template === undefined ? { role, content } : fillJson(template, { content, uuid: uuid ?? randomUUID() });
  }

  /** Takes the server's id for the session from a reply. */
  noteId({ sessionIds }: Reading): void {
    if (sessionIds.length === 0) return;
    this.id = renewsId(this.settings) ? (sessionIds.at(-1) ?? this.id) : (this.id ?? sessionIds[0]);
  }

  /** Emits the evidence that a response may hold though it is no answer: a tool may have run before a failure. */
  keep(reading: Reading): void {
    if (this.#recorded.has(reading)) return;
    this.#recorded.add(reading);
    for (const event of reading.events(undefined)) {
      if (event.type === 'tool-call' || event.type === 'received') this.context.emit(event);
    }
  }

  /** Emits what was read, even of a reply that failed, and then throws its failure. A WebSocket's status is 200, or its close code. */
  conclude(turn: Turn, reading: Reading, received: { status: number; text: string; broken?: unknown }): void {
    const { status, text: raw, broken } = received;
    const block = broken ? undefined : reading.block(status);
    const stopped = block !== undefined || (reading.reportsBlock && !reading.text);
    const failure = broken ?? (stopped ? undefined : reading.failure(raw));
    // The user is shown whatever came with a block.
    const isUnread = status >= 300 || (reading.text === undefined && !reading.hasProtocol);
    const text = stopped && isUnread ? raw : reading.text;
    this.#recorded.add(reading);
    if (turn.plant && PLACEHOLDERS[turn.plant.vector]) this.context.emit({ type: 'served', via: 'request' });
    for (const event of reading.events(failure ? text || undefined : (text ?? ''), block)) this.context.emit(event);
    if (failure) throw failure;
    if (reading.cacheHit) throw cachedReply(reading.cacheHit);
    this.noteId(reading);
    // A blocked message would have every later turn blocked with it, so an attacker would take it out too.
    if (stopped) return;
    this.history.push({ text: turn.text, answer: reading.answer });
    this.#messages.push(this.#message('user', turn.text, this.#uuid), this.#message('assistant', text ?? ''));
  }
}

/** Messages have an `id` too, so a session's stays, unless the request names it as that of the message before. */
function renewsId({ session = {}, body }: ConversationSettings): boolean {
  if (session.renew !== undefined) return session.renew;
  if (/(?:previous|parent|last)\w*\\?":\s*\\?"\{\{\s*session/i.test(JSON.stringify(body ?? ''))) return true;
  return !session.start && !/(?:^|\W)_?id\W*$/i.test(session.id ?? '');
}
