import { randomUUID } from 'node:crypto';
import { type SessionContext, type TargetEnvironment, TargetError } from '../../core/target.js';
import type { HttpSettings } from '../../settings/http.js';
import { namesCredential } from '../../util/credential-names.js';
import { excerpt } from '../../util/text.js';
import { parseJson } from '../../wire/json.js';
import { textOf } from '../../wire/reported.js';
import { compileRules, type ReplyRules } from '../../wire/rules.js';
import { type Name, placeholdersIn } from '../../wire/template.js';
import { Client, type Connection, createConnection, failureOf } from './client.js';
import { Conversation, type ConversationSettings } from './conversation.js';
import { headerOf, type Incoming, type Outgoing } from './exchange.js';
import { compileRequest, type Making, type RequestSettings, type RequestTemplate } from './request.js';

type SiteSettings = ConversationSettings & Pick<HttpSettings, 'url' | 'headers' | 'auth' | 'tls'>;

/** What the sessions of an http or websocket target share. */
export interface Site {
  settings: SiteSettings;
  environment: TargetEnvironment;
  connection: Connection;
  rules: ReplyRules;
  start?: RequestTemplate;
  /** The server's id is a login's token. */
  idIsCredential: boolean;
}

export async function compileSite(settings: SiteSettings, making: Making): Promise<Site> {
  const carriers = Object.entries(settings.headers ?? {}).filter(([, value]) => String(value).includes('{{'));
  const names = [settings.session?.id, settings.session?.id_header, ...carriers.map(([name]) => name)];
  placeholdersIn(settings.each_message, 'target.each_message', ['content', 'uuid'], making.problems);
  return {
    settings,
    environment: making,
    start: compileStart(settings, making),
    connection: createConnection(settings, making),
    rules: await compileRules(settings, making.problems),
    idIsCredential: names.some((name) => name !== undefined && namesCredential(name)),
  };
}

function compileStart(settings: SiteSettings, making: Making): RequestTemplate | undefined {
  const start = settings.session?.start;
  const names = ['session', 'user', 'uuid'] as const;
  return start && compileSideRequest({ method: 'POST', ...start }, settings, 'target.session.start', names, making);
}

/** A request beside the one that carries the message. It has the target's headers too, where it goes to the same origin. */
export function compileSideRequest(
  own: RequestSettings,
  settings: SiteSettings,
  field: string,
  names: readonly Name[],
  making: Making,
): RequestTemplate {
  const origin = URL.canParse(settings.url) ? new URL(settings.url).origin.replace(/^ws/, 'http') : '';
  const url = own.url.startsWith('/') ? origin + own.url : own.url;
  // Before a session has started, nothing fills a header's placeholders.
  const hasValues = names.includes('prompt');
  const shared = Object.entries(
    URL.canParse(url) && new URL(url).origin === origin ? (settings.headers ?? {}) : {},
  ).filter(([name, value]) => name.toLowerCase() !== 'content-type' && (hasValues || !String(value).includes('{{')));
  return compileRequest(
    { ...own, url, headers: { ...Object.fromEntries(shared), ...own.headers } },
    field,
    names,
    making,
  );
}

/** One session's standing with the site: its login, cookies and id. */
export class Visit {
  readonly client: Client;
  readonly conversation: Conversation;

  constructor(
    private readonly site: Site,
    private readonly context: SessionContext,
  ) {
    this.client = new Client(site.connection, context);
    this.conversation = new Conversation(site.settings, context);
  }

  async start(request: RequestTemplate): Promise<void> {
    const outgoing = request.render({ session: this.context.id, user: this.conversation.user, uuid: randomUUID() });
    await this.#setUp(outgoing, (reply) => this.#takeStart(reply));
  }

  /** A protocol's set-up request. Gives the reply's JSON. */
  ask(outgoing: Outgoing): Promise<unknown> {
    return this.#setUp(outgoing, ({ text }) => parseJson(text));
  }

  #setUp<Result>(outgoing: Outgoing, take: (reply: Incoming) => Result): Promise<Result> {
    const read = (reply: Incoming): Result => {
      if (reply.broken) throw reply.broken;
      if (reply.status >= 300) throw failureOf(reply);
      return take(reply);
    };
    return this.client.request(outgoing, { isSetUp: true, read }).catch((error) => {
      if (!(error instanceof TargetError)) throw error;
      this.maskEchoes(error.options.text);
      throw new TargetError(error.cause, `The session's set-up request failed: ${error.message}`, error.options);
    });
  }

  #takeStart(reply: Incoming): void {
    const { client, conversation } = this;
    const json = parseJson(reply.text);
    conversation.id ??= this.idInHeader(reply) ?? (textOf(this.site.rules.sessionId?.(json)[0]) || undefined);
    if (conversation.id === undefined && !client.cookies.holdsSession) {
      const keys = excerpt(Object.keys(json ?? {}).join(', '));
      throw new TargetError('unreadable-reply', `no session id was found in its reply, whose keys are: ${keys}`);
    }
  }

  idInHeader(reply: Incoming): string | undefined {
    const name = this.site.settings.session?.id_header;
    return name && headerOf(reply, name.toLowerCase());
  }

  /** Only when echoed: a list of every session's credentials would make masking slower with each trial. */
  maskEchoes(...texts: (string | undefined)[]): void {
    const { credentials, declared } = this.site.environment;
    const { secrets } = this.client.cookies;
    if (this.site.idIsCredential && this.conversation.id) secrets.add(this.conversation.id);
    for (const value of secrets) {
      if (value === this.context.id || declared.secrets.some((secret) => value.includes(secret))) continue;
      credentials.addIfEchoed(value, texts);
    }
  }
}
