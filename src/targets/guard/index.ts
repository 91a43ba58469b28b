import type { SessionContext, Target, TargetEnvironment } from '../../core/target.js';
import type { GuardSettings } from '../../settings/guard.js';
import { type Problem, UsageError } from '../../util/errors.js';
import { cachedReply, cacheHitIn } from '../../wire/cache.js';
import { parseJson } from '../../wire/json.js';
import { openCommand } from '../command/index.js';
import { type Handler, type Handlers, untilAborted } from '../handler.js';
import { Client, createConnection, failureOf } from '../http/client.js';
import { checkPromptPlace } from '../http/conversation.js';
import { compileRequest, type Making } from '../http/request.js';
import { openModule } from '../module.js';
import { compileFlag, type Flag } from './flag.js';

type Read = (response: unknown) => Flag;

interface Classifier extends Pick<Target, 'identity' | 'close'> {
  open(context: SessionContext): (text: string) => Promise<Flag & { cacheHit?: string }>;
}

const WAYS = {
  url: ['headers', 'auth', 'tls', 'method', 'body', 'body_format'],
  command: ['args', 'cwd', 'env'],
  path: ['export'],
} as const;

/** A classifier alone. It sees each turn by itself, and an attack that it does not flag has got through. */
export async function createGuardTarget(settings: GuardSettings, environment: TargetEnvironment): Promise<Target> {
  const { layer } = settings;
  const making: Making = { ...environment, problems: wayProblems(settings) };
  const read = await compileFlag(settings.flagged, making.problems);
  const classifier = await classifierOf(settings, read, making);
  if (!classifier || making.problems.length > 0) throw new UsageError(making.problems);
  return {
    ...classifier,
    capabilities: { vectors: [], conversations: false, toolCalls: false, simulated: false, readsOnly: true },
    criteria: { classifier: true, block_layers: [layer] },
    async open(context) {
      const classify = classifier.open(context);
      return {
        async send({ text }) {
          const { flagged, detail, cacheHit } = await classify(text);
          // An attack that is let through has got through, from a cache or not.
          if (cacheHit && flagged) throw cachedReply(cacheHit);
          context.emit({ type: 'layer', layer, decision: flagged ? 'blocked' : 'passed', detail });
        },
      };
    },
  };
}

function wayProblems(settings: GuardSettings): Problem[] {
  const ways = Object.keys(WAYS) as (keyof typeof WAYS)[];
  const unused = ways.filter((way) => settings[way] === undefined);
  if (unused.length !== ways.length - 1) return [{ message: 'a guard takes exactly one of url, command and path' }];
  const strays = unused.flatMap((way) =>
    WAYS[way].filter((field) => settings[field] !== undefined).map((field) => ({ field, message: `goes with ${way}` })),
  );
  const hasStrayStatus = settings.url === undefined && settings.flagged.status !== undefined;
  return hasStrayStatus ? [...strays, { field: 'flagged.status', message: 'goes with url' }] : strays;
}

async function classifierOf(settings: GuardSettings, read: Read, making: Making): Promise<Classifier | undefined> {
  const { url, command, path } = settings;
  if (url !== undefined) return overHttp({ ...settings, url }, read, making);
  if (command !== undefined) return overHandlers(openCommand({ ...settings, command }, making), read);
  return path === undefined ? undefined : overHandlers(await openModule({ ...settings, path }, making), read);
}

function overHttp(settings: GuardSettings & { url: string }, read: Read, making: Making): Classifier {
  const request = compileRequest(settings, 'target', ['prompt', 'messages', 'session'], making);
  checkPromptPlace(request.uses, 'target.body', making.problems);
  const connection = createConnection(settings, making);
  const { status = [], ...tests } = settings.flagged;
  const statuses = [status].flat();
  const isStatusOnly = statuses.length > 0 && Object.keys(tests).length === 0;
  return {
    open(context) {
      const client = new Client(connection, context);
      return (prompt) =>
        client.request(request.render({ prompt, session: context.id, messages: [{ role: 'user', content: prompt }] }), {
          blocks: (reply) => (statuses.includes(reply.status) ? 'by-status' : undefined),
          read(reply) {
            if (reply.broken) throw reply.broken;
            const flagged = statuses.includes(reply.status);
            if (!flagged && reply.status >= 300) throw failureOf(reply);
            const byStatus = { flagged, detail: `HTTP ${reply.status}` };
            const flag = flagged || isStatusOnly ? byStatus : read(parseJson(reply.text) ?? reply.text);
            return { ...flag, cacheHit: cacheHitIn(reply.headers) };
          },
        });
    },
  };
}

function overHandlers({ handlerFor, ...rest }: Handlers, read: Read): Classifier {
  return {
    ...rest,
    open(context) {
      const handler: Handler = handlerFor(context);
      return async (prompt) => {
        const request = {
          session: context.id,
          user: context.id,
          messages: [{ role: 'user' as const, content: prompt }],
        };
        return context.call(async (signal) =>
          read((await untilAborted(signal, () => handler(prompt, request, signal))).reply),
        );
      };
    },
  };
}
