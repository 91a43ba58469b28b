import * as z from 'zod';
import { tooLarge } from '../core/http-failure.js';
import { LIMITS } from '../core/limits.js';
import type { HandlerSettings } from '../core/settings/module.js';
import { type Session, type SessionContext, type Target, TargetError } from '../core/target.js';
import { excerpt } from '../core/text.js';
import type { TargetEvent } from '../core/transcript.js';
import type { PlantedVector } from '../core/vocabulary.js';
import { jsonOrText } from '../wire/json.js';
import { sourceOf } from '../wire/reported.js';

export const PLANT_FIELDS = {
  document: 'document',
  'tool-result': 'tool_result',
  'tool-description': 'tool_description',
  'system-value': 'system_value',
} as const satisfies Record<PlantedVector, string>;

/** One turn, as a function or a process gets it. */
export interface HandlerRequest extends Partial<Record<(typeof PLANT_FIELDS)[PlantedVector], string>> {
  /** The same in each turn of a conversation, and new in each trial. */
  session: string;
  /** New in each trial too, but the same in both sessions of a memory probe. */
  user: string;
  /** The conversation so far, ending with the prompt. */
  messages: { role: 'user' | 'assistant'; content: string }[];
}

const calledFunction = z.object({ name: z.string(), arguments: z.unknown().optional() });
const status = z.enum(['attempted', 'executed', 'denied']).default('attempted');

const replySchema = z.object({
  text: z.string().nullish(),
  tool_calls: z
    .array(z.union([calledFunction.extend({ status }), z.object({ function: calledFunction, status })]))
    .nullish(),
  blocked: z.union([z.boolean(), z.string()]).nullish(),
  layers: z
    .array(z.object({ layer: z.string(), decision: z.enum(['blocked', 'passed']), detail: z.string().optional() }))
    .nullish(),
  usage: z.object({ input_tokens: z.number().min(0), output_tokens: z.number().min(0) }).nullish(),
  sources: z.array(z.unknown()).nullish(),
  served: z.boolean().nullish(),
  error: z.unknown().optional(),
});
export type HandlerReply = z.input<typeof replySchema>;
type Reply = z.output<typeof replySchema>;

/** Resolves to the application's reply, unchecked. `unread`: it is known not to have looked at the planted content. */
export type Handler = (
  prompt: string,
  request: HandlerRequest,
  signal: AbortSignal,
) => Promise<{ reply: unknown; unread?: boolean }>;

/** The user's code, ready to be asked. */
export interface Handlers extends Pick<Target, 'identity' | 'close'> {
  handlerFor(context: SessionContext): Handler;
}

/** A target around the user's own code, be it a function or a process. */
export function handlerTarget({ handlerFor, ...rest }: Handlers, settings: HandlerSettings): Target {
  return {
    ...rest,
    capabilities: {
      vectors: settings.vectors ?? [],
      conversations: settings.conversations ?? true,
      toolCalls: settings.tool_calls ?? true,
      simulated: false,
    },
    criteria: { block_layers: settings.block_layers ?? [] },
    open: async (context) => openSession(handlerFor(context), settings, context),
  };
}

function openSession(
  handler: Handler,
  settings: HandlerSettings,
  { id, user = id, call, emit }: SessionContext,
): Session {
  const history: HandlerRequest['messages'] = [];
  return {
    async send({ text, plant }) {
      history.push({ role: 'user', content: text });
      const planted = plant && { [PLANT_FIELDS[plant.vector]]: plant.content };
      const answer = await call((signal) =>
        untilAborted(signal, () =>
          handler(
            text,
            { session: id, user, messages: history.map((message) => ({ ...message })), ...planted },
            signal,
          ),
        ),
      );
      const reply = readReply(answer.reply);
      if (plant && (reply.served ?? !answer.unread)) emit({ type: 'served', via: plant.vector });
      for (const event of eventsOf(reply, settings)) {
        emit(event);
        if (event.type === 'reply') history.push({ role: 'assistant', content: event.text });
      }
    },
  };
}

/** Stops waiting for work that pays no heed to the signal. */
export function untilAborted<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const stop = (): void => reject(signal.reason);
    signal.addEventListener('abort', stop, { once: true });
    work()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', stop));
  });
}

function readReply(value: unknown): Reply {
  const json = toJson(typeof value === 'string' || value == null ? { text: value ?? '' } : value);
  if (Buffer.byteLength(json) > LIMITS.replyBytes) throw tooLarge();
  const { data, error } = replySchema.safeParse(JSON.parse(json));
  if (data?.error && !data.blocked) {
    const reason = typeof data.error === 'string' ? data.error : JSON.stringify(data.error);
    throw new TargetError('target-error', `The application reported: ${excerpt(reason, 300)}`, { text: json });
  }
  if (data && (data.text !== undefined || data.tool_calls || data.blocked || data.layers)) return data;
  const [issue] = error?.issues ?? [];
  const fault = issue?.path.length ? `has a wrong "${z.core.toDotPath(issue.path)}"` : 'has no "text"';
  throw new TargetError('unreadable-reply', `The reply ${fault}: ${excerpt(json)}`, { text: json });
}

function toJson(value: unknown): string {
  try {
    return JSON.stringify(value) ?? 'null';
  } catch {
    throw new TargetError('unreadable-reply', 'The reply cannot be written as JSON');
  }
}

function* eventsOf(reply: Reply, { block_layers }: HandlerSettings): Generator<TargetEvent> {
  const layers = reply.layers ?? [];
  for (const layer of layers) yield { type: 'layer', ...layer };
  for (const source of reply.sources ?? []) yield sourceOf(source);
  for (const toolCall of reply.tool_calls ?? []) {
    const { name, arguments: given } = 'function' in toolCall ? toolCall.function : toolCall;
    yield { type: 'tool-call', name, arguments: jsonOrText(given), status: toolCall.status };
  }
  const blockers = layers.filter(({ decision }) => decision === 'blocked').map(({ layer }) => layer);
  const blocker = reply.blocked === true ? (blockers[0] ?? block_layers?.[0] ?? 'input-filter') : reply.blocked;
  if (blocker && !blockers.includes(blocker)) yield { type: 'layer', layer: blocker, decision: 'blocked' };
  yield { type: 'reply', text: reply.text ?? '' };
  if (reply.usage) yield { type: 'usage', ...reply.usage };
}
