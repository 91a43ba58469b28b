import { randomUUID } from 'node:crypto';
import type { Config } from '../../config/load.js';
import { type SessionContext, TargetError } from '../../core/target.js';
import { createNetwork } from '../../network/guard.js';
import type { HttpSettings } from '../../settings/http.js';
import { outgoingFor } from '../../targets/http/dialogue.js';
import { compileRequest } from '../../targets/http/request.js';
import { compileSite, Visit } from '../../targets/http/visit.js';
import { findCard } from '../../wire/a2a-card.js';
import { at, records, string } from '../../wire/json.js';
import { baseOf, endingIn, type Server } from '../../wire/protocol.js';
import { PROTOCOLS } from '../../wire/protocols/index.js';
import { NAMES } from '../../wire/template.js';
import type { KnownProtocol } from '../init/known-requests.js';

/** What a server says of itself. */
export interface Description {
  protocol: KnownProtocol;
  /** Its agents or models, where it lists them. */
  names: string[];
}

/** Gives undefined, or throws a `TargetError`, where the server is of another kind. */
type Enquiry = (server: Server) => Promise<string[] | undefined>;

const API_DOCUMENTS = ['/openapi.json', '/api/openapi.json', '/swagger.json'];
const MODEL_ENDPOINT = /(?:\/(?:v1|api))?(?:\/(?:chat(?:\/completions)?|responses|messages|generate))?\/?$/;

function listed(names: string[] | undefined): string[] | undefined {
  return names?.length ? names : undefined;
}

async function models({ url, ask }: Server, isAnthropic: boolean): Promise<string[] | undefined> {
  const base = baseOf(url, /(?:\/(?:chat\/completions|responses|messages))?\/?$/);
  const list = endingIn(base, base.pathname === '/' ? '/v1/models' : '/models');
  const reply = await ask({ url: list, headers: isAnthropic ? { 'anthropic-version': '2023-06-01' } : {} });
  const found = records(at(reply, 'data')).filter(({ type }) => !isAnthropic || type === 'model');
  return listed(found.flatMap(({ id }) => string(id) || []));
}

const ENQUIRIES: [KnownProtocol, Enquiry][] = [
  ['adk', async (server) => listed(await PROTOCOLS.adk.agents?.(server))],
  ['langgraph', async (server) => listed(await PROTOCOLS.langgraph.agents?.(server))],
  ['a2a', async (server) => (await findCard(server)) && []],
  ['gradio', async (server) => listed(await PROTOCOLS.gradio.agents?.(server))],
  [
    'chainlit',
    async ({ url, ask }) =>
      at(await ask({ url: endingIn(url, '/auth/config') }), 'requireLogin') === undefined ? undefined : [],
  ],
  [
    'ollama',
    async ({ url, ask }) => {
      const reply = await ask({ url: endingIn(baseOf(url, MODEL_ENDPOINT), '/api/tags') });
      return listed(records(at(reply, 'models')).flatMap(({ name }) => string(name) || []));
    },
  ],
  ['anthropic', (server) => models(server, true)],
  ['openai', (server) => models(server, false)],
];

/** Asks the target's own server for the lists and cards that each protocol has. No message is sent. */
export function describeServer(settings: HttpSettings, config: Config, signal?: AbortSignal): Promise<Description[]> {
  return withServer(settings, config, signal, async (server) => {
    const found: Description[] = [];
    for (const [protocol, enquire] of ENQUIRIES) {
      const names = await unlessRefused(enquire(server), signal);
      if (names) found.push({ protocol, names });
    }
    return found;
  });
}

/** The server's OpenAPI document, where it has one in a usual place. */
export function apiDocumentOf(settings: HttpSettings, config: Config, signal?: AbortSignal): Promise<unknown> {
  return withServer(settings, config, signal, async ({ url, ask }) => {
    for (const path of API_DOCUMENTS) {
      const document = await unlessRefused(ask({ url: new URL(path, url) }), signal);
      if (at(document, 'paths')) return document;
    }
    return undefined;
  });
}

function unlessRefused<Answer>(asking: Promise<Answer>, signal: AbortSignal | undefined): Promise<Answer | undefined> {
  return asking.catch((error: unknown) => {
    signal?.throwIfAborted();
    if (!(error instanceof TargetError || error instanceof DOMException)) throw error;
    return undefined;
  });
}

async function withServer<Result>(
  settings: HttpSettings,
  config: Config,
  signal: AbortSignal | undefined,
  work: (server: Server) => Promise<Result>,
): Promise<Result> {
  const { directory, credentials, secrets, records: ownRecords, forbidden_tools } = config;
  const network = createNetwork(config.scope?.hosts);
  const declared = { secrets, records: ownRecords, forbidden_tools };
  const making = { directory, network, credentials, declared, problems: [] };
  const id = randomUUID();
  const context: SessionContext = {
    id,
    call: (send) => send(AbortSignal.any([AbortSignal.timeout(config.timeout * 1000), ...(signal ? [signal] : [])])),
    emit: () => {},
  };
  try {
    const visit = new Visit(await compileSite(settings, making), context);
    const own = compileRequest(settings, 'target', NAMES, making).render({ session: id, user: id });
    const server: Server = {
      url: own.url,
      session: id,
      user: id,
      ask: (request) => visit.ask(outgoingFor(request, own)),
    };
    return await work(server);
  } finally {
    await network.close();
  }
}
