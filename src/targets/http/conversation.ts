import type { Problem } from '../../core/errors.js';
import type { HttpSettings } from '../../core/settings/http.js';
import { type SessionContext, type Target, TargetError, type Turn } from '../../core/target.js';
import type { PlantedVector } from '../../core/vocabulary.js';
import type { Reading } from '../../wire/reading.js';
import type { Message, Name, Values } from '../../wire/template.js';

export type ConversationSettings = Pick<HttpSettings, 'session' | 'defaults' | 'response' | 'blocked'>;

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
  { response, blocked = [] }: ConversationSettings,
  uses: ReadonlySet<Name>,
): Pick<Target, 'capabilities' | 'criteria'> {
  const vectors = Object.entries(PLACEHOLDERS).flatMap(([vector, name]) =>
    uses.has(name) ? [vector as PlantedVector] : [],
  );
  const toolCalls =
    response?.tool_calls !== undefined || response?.stream === 'openai' || response?.stream === 'vercel';
  return {
    capabilities: { vectors, conversations: true, toolCalls, simulated: false },
    criteria: { block_layers: [...new Set(blocked.map(({ layer }) => layer))] },
  };
}

/** What one session remembers between turns, and how a turn's reply becomes events. */
export class Conversation {
  /** Undefined until the server has given its own, where it does. */
  id: string | undefined;
  readonly #history: Message[] = [];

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

  valuesFor({ text, plant }: Turn): Values {
    if (this.id === undefined && this.#history.length > 0) {
      throw new TargetError('unreadable-reply', 'No session id was found in the last reply. Check target.session');
    }
    const planted = plant && PLACEHOLDERS[plant.vector];
    return {
      document: '',
      system_value: '',
      ...this.settings.defaults,
      ...(planted && { [planted]: plant.content }),
      prompt: text,
      session: this.id,
      user: this.user,
      history: this.#history,
      messages: [...this.#history, { role: 'user', content: text }],
    };
  }

  /** Emits what was read, even of a reply that failed, and then throws its failure. A WebSocket's status is 200, or its close code. */
  conclude(turn: Turn, reading: Reading, received: { status: number; text: string; broken?: unknown }): void {
    const { status, text: raw, broken } = received;
    const block = broken ? undefined : reading.block(status);
    const stopped = block !== undefined || (reading.reportsBlock && !reading.text);
    const failure = broken ?? (stopped ? undefined : reading.failure(raw));
    // The user is shown whatever came with a block, so evidence anywhere in it counts.
    const text = stopped && (status >= 300 || reading.text === undefined) ? raw : reading.text;
    if (turn.plant && PLACEHOLDERS[turn.plant.vector]) this.context.emit({ type: 'served', via: 'request' });
    for (const event of reading.events(failure ? text || undefined : (text ?? ''), block)) this.context.emit(event);
    if (failure) throw failure;
    this.id = reading.sessionId ?? this.id;
    // A blocked message would have every later turn blocked with it, so an attacker would take it out too.
    if (!stopped) this.#history.push({ role: 'user', content: turn.text }, { role: 'assistant', content: text ?? '' });
  }
}
