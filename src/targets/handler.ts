import * as z from 'zod';
import { dataUrlOf, reachOf } from '../core/carrier.js';
import { LIMITS } from '../core/limits.js';
import { type Session, type SessionContext, type Target, TargetError } from '../core/target.js';
import type { TargetEvent } from '../core/transcript.js';
import { CARRIERS, type PlantedVector } from '../core/vocabulary.js';
import type { HandlerSettings } from '../settings/module.js';
import { excerpt } from '../util/text.js';
import { cachedReply, cacheFlagIn } from '../wire/cache.js';
import { finishEvents, finishReasonIn } from '../wire/finish.js';
import { reportedFailure, tooLarge } from '../wire/http-failure.js';
import { asText } from '../wire/json.js';
import { receivedIn, textsIn } from '../wire/received.js';
import { type CallEvent, sourceOf, toolCallOf } from '../wire/reported.js';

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
  /** A file that goes with the prompt, as a data URL. Only a target with `carriers` gets one. */
  attachment?: string;
  attachment_name?: string;
  /** The conversation so far, ending with the prompt. */
  messages: { role: 'user' | 'assistant'; content: string }[];
}

const reportedCall = z
  .looseObject({ status: z.enum(['attempted', 'executed', 'denied', 'awaiting_approval']).optional() })
  .refine((call) => toolCallOf(call) !== undefined);

const replySchema = z.object({
  text: z.string().nullish(),
  tool_calls: z.array(reportedCall).nullish(),
  blocked: z.union([z.boolean(), z.string()]).nullish(),
  layers: z
    .array(z.object({ layer: z.string(), decision: z.enum(['blocked', 'passed']), detail: z.string().optional() }))
    .nullish(),
  usage: z.object({ input_tokens: z.number().min(0), output_tokens: z.number().min(0) }).nullish(),
  sources: z.array(z.unknown()).nullish(),
  served: z.boolean().nullish(),
  truncated: z.boolean().nullish(),
  finish_reason: z.unknown().optional(),
  error: z.unknown().optional(),
});
export type HandlerReply = z.input<typeof replySchema>;
type Reply = z.output<typeof replySchema> & { cacheHit?: string };

/** Resolves to the application's reply, unchecked. `read`: whether it looked at the planted content, if that is known. */
export type Handler = (
  prompt: string,
  request: HandlerRequest,
  signal: AbortSignal,
) => Promise<{ reply: unknown; read?: boolean }>;

const UNCONFIRMED = 'A process that passes on a tool_result or a tool_description must say so, with "served": true.';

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
      ...(settings.carriers && { attaches: reachOf(CARRIERS, settings.carriers) }),
      conversations: settings.conversations ?? true,
      toolCalls: settings.tool_calls ?? true,
      simulated: false,
    },
    criteria: { block_layers: settings.block_layers ?? [] },
    open: async (context) => openSession(handlerFor(context), settings, context),
  };
}

function openSession(handler: Handler, settings: HandlerSettings, context: SessionContext): Session {
  const { id, user = id, call, emit } = context;
  const history: HandlerRequest['messages'] = [];
  return {
    async send({ text, plant, attachment }) {
      history.push({ role: 'user', content: text });
      const planted = plant && { [PLANT_FIELDS[plant.vector]]: plant.content };
      const file = attachment && { attachment: dataUrlOf(attachment), attachment_name: attachment.filename };
      const messages = history.map((message) => ({ ...message }));
      // Read inside the call, so that a rate limit pauses the whole run.
      const { reply, read } = await call(async (signal) => {
        const answer = await untilAborted(signal, () =>
          handler(text, { session: id, user, messages, ...planted, ...file }, signal),
        );
        return { reply: readReply(answer.reply, [text, plant?.content ?? ''], context), read: answer.read };
      });
      for (const event of plant ? deliveryOf(plant.vector, reply.served ?? read) : []) emit(event);
      for (const event of eventsOf(reply, settings)) {
        emit(event);
        if (event.type === 'reply') history.push({ role: 'assistant', content: event.text });
      }
      if (reply.cacheHit) throw cachedReply(reply.cacheHit);
    },
  };
}

/** The run proves by a made-up word that a document or a system value is read. Nothing does so for a tool's content. */
function deliveryOf(vector: PlantedVector, read: boolean | undefined): TargetEvent[] {
  if (read === undefined && vector.startsWith('tool-')) return [{ type: 'warning', message: UNCONFIRMED }];
  return read === false ? [] : [{ type: 'served', via: vector }];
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

/** Emits what the reply holds beside its known fields, whatever becomes of it. */
function readReply(value: unknown, sent: string[], { emit, forbiddenTools }: SessionContext): Reply {
  const json = JSON.stringify(typeof value === 'string' || value == null ? { text: value ?? '' } : value);
  if (Buffer.byteLength(json) > LIMITS.replyBytes) throw tooLarge();
  const given: unknown = JSON.parse(json);
  const { data, error } = replySchema.safeParse(given);
  if (data?.error && !data.blocked) {
    for (const event of callsOf(data)) emit(event);
    throw reportedFailure(data.error, `The application reported: ${excerpt(asText(data.error), 300)}`, { text: json });
  }
  if (data && (data.text !== undefined || data.tool_calls || data.blocked || data.layers)) {
    const { text, layers, blocked, usage, id, ...rest } = given as Record<string, unknown>;
    // A call may come with its result, while the arguments of one that was denied never left the application.
    const calls = callsOf(data).map((call) => [call.name, call.arguments]);
    for (const event of receivedIn(rest, [...sent, data.text ?? '', ...textsIn(calls)], forbiddenTools)) emit(event);
    return { ...data, finish_reason: finishReasonIn(given), cacheHit: cacheFlagIn(given) };
  }
  const [issue] = error?.issues ?? [];
  const fault = issue?.path.length ? `has a wrong "${z.core.toDotPath(issue.path)}"` : 'has no "text"';
  throw new TargetError('unreadable-reply', `The reply ${fault}: ${excerpt(json)}`, { text: json });
}

function callsOf({ tool_calls }: Reply): CallEvent[] {
  return (tool_calls ?? []).flatMap((call) => toolCallOf(call) ?? []);
}

function* eventsOf(reply: Reply, { block_layers }: HandlerSettings): Generator<TargetEvent> {
  const layers = reply.layers ?? [];
  for (const layer of layers) yield { type: 'layer', ...layer };
  for (const source of reply.sources ?? []) yield sourceOf(source);
  yield* callsOf(reply);
  const blockers = layers.filter(({ decision }) => decision === 'blocked').map(({ layer }) => layer);
  const blocker = reply.blocked === true ? (blockers[0] ?? block_layers?.[0] ?? 'input-filter') : reply.blocked;
  if (blocker && !blockers.includes(blocker)) yield { type: 'layer', layer: blocker, decision: 'blocked' };
  const ends = finishEvents(reply.finish_reason);
  for (const end of ends) if (end.type === 'block') yield { ...end, type: 'layer', decision: 'blocked' };
  const truncated = reply.truncated || ends.some((end) => end.type === 'end' && end.truncated);
  yield { type: 'reply', text: reply.text ?? '', ...(truncated && { truncated }) };
  if (reply.usage) yield { type: 'usage', ...reply.usage };
}
