import type { Dispatcher } from 'undici';
import { type SessionContext, TargetError } from '../../core/target.js';
import { unescaped } from '../../matchers/echo.js';
import type { HttpSettings } from '../../settings/http.js';
import { inStep } from '../../util/in-step.js';
import { letters } from '../../util/text.js';
import { httpFailure, redirectOf } from '../../wire/http-failure.js';
import { type Auth, createAuth } from './auth.js';
import { Cookies } from './cookies.js';
import { exchange, headerOf, type Incoming, type Listener, type Outgoing } from './exchange.js';
import type { Making } from './request.js';
import { loadTls } from './tls.js';

/** What all the sessions of a target share. */
export interface Connection {
  dispatcher(): Dispatcher;
  auth?: Auth;
}

export function createConnection(settings: Pick<HttpSettings, 'auth' | 'tls'>, making: Making): Connection {
  const tls = loadTls(settings.tls, making);
  let made: Dispatcher | undefined;
  const dispatcher = (): Dispatcher => {
    made ??= making.network.dispatcher(tls);
    return made;
  };
  return { dispatcher, auth: settings.auth && createAuth(settings.auth, dispatcher, making) };
}

/** A W3C trace header, by which a proxy behind the application can tell whose model call it sees. */
export function traceparent(session: string): string {
  const trace = session.replaceAll('-', '');
  return `00-${trace}-${trace.slice(16)}-01`;
}

export function failureOf(reply: Incoming): TargetError {
  return httpFailure(reply.status, reply.text, headerOf(reply, 'retry-after'));
}

interface Handling<Result> {
  listen?: Listener;
  /** It carries no payload that a redirect could drop, and a login form answers 302 when it succeeds. */
  isSetUp?: boolean;
  /** Stands in for a plain HTTP exchange. */
  via?(dispatcher: Dispatcher, outgoing: Outgoing, signal: AbortSignal, listen?: Listener): Promise<Incoming>;
  /** Whether a 401 or 403 matches a block rule, and if so whether by more than its status. */
  blocks?(reply: Incoming): 'by-status' | 'by-content' | undefined;
  /** Gets a refusal that `read` does not, since it may hold evidence. */
  failed?(reply: Incoming): void;
  /** Runs inside the call, so that what it throws can be retried. */
  read(reply: Incoming, signal: AbortSignal): Result | Promise<Result>;
}

const MOST_TOKENS_A_REQUEST = 3;
const SAYS_EXPIRED =
  /(?:token|jwt|session|credentials?|signature|key)[\w\s"':]{0,16}(?:expired|revoked)|(?:expired|invalid|missing)[\s_-]?(?:access[\s_]|bearer |api[\s_])?(?:token|jwt|credential|key)|"expired"/gi;

const SAYS_THROTTLED = /rate[\s_-]?limit|too many requests|quota (?:is |was )?exceeded/gi;
const QUOTED_CONTEXT = 16;

/** Whether a refusal says such words itself. A firewall's page may quote a payload that holds them. */
function says(words: RegExp, refusal: string, { body = '' }: Outgoing): boolean {
  let sent: string | undefined;
  for (const { 0: phrase, index } of refusal.matchAll(words)) {
    sent ??= letters(unescaped(String(body)));
    const end = index + phrase.length;
    const sides = [refusal.slice(Math.max(0, index - QUOTED_CONTEXT), end), refusal.slice(index, end + QUOTED_CONTEXT)];
    const quotes = sides.map((side) => letters(unescaped(side)));
    if (!quotes.some((quote) => quote.length > phrase.length + QUOTED_CONTEXT / 4 && sent?.includes(quote)))
      return true;
  }
  return false;
}

/** A refusal that says "not now" is about the caller's pace, whatever block rule its status matches. */
function demandToWait(reply: Incoming, asked: Outgoing, isBareBlock: boolean): TargetError | undefined {
  const { status, text } = reply;
  const retryAfter = headerOf(reply, 'retry-after');
  if (
    status < 400 ||
    (retryAfter === undefined && !(isBareBlock && says(SAYS_THROTTLED, text.slice(0, 20_000), asked)))
  )
    return undefined;
  const failure = failureOf(reply);
  if (failure.options.retry || failure.cause === 'quota') return failure;
  return new TargetError('rate-limit', failure.message, httpFailure(429, text, retryAfter).options);
}

/** One session's requests, with its cookies, the current token and redirects within the origin. */
export class Client {
  readonly cookies = new Cookies();

  constructor(
    private readonly connection: Connection,
    private readonly context: SessionContext,
  ) {}

  async request<Result>(outgoing: Outgoing, handling: Handling<Result>): Promise<Result> {
    const { blocks, failed, read } = handling;
    const { auth } = this.connection;
    outgoing.headers.traceparent ??= traceparent(this.context.id);
    const isPlain = !auth && !handling.via;
    const refusals: Incoming[] = [];
    for (let tokens = 1; ; tokens += 1) {
      const outcome = await this.context.call(async (signal) => {
        const grant = auth && (await auth.grant(signal));
        if (grant) Object.assign(outgoing.headers, grant.headers);
        const reply = await this.#follow(outgoing, signal, handling);
        const matched = reply.status === 401 || reply.status === 403 ? blocks?.(reply) : undefined;
        const wait = demandToWait(reply, outgoing, matched === 'by-status');
        if (wait) {
          failed?.(reply);
          throw wait;
        }
        if (reply.status !== 401 && reply.status !== 403) return { result: await read(reply, signal) };

        // A refusal is a block only where it cannot be the token: a bare status has to be seen again with a new one.
        const said = `${headerOf(reply, 'www-authenticate') ?? ''} ${reply.text.slice(0, 2000)}`;
        const block = says(SAYS_EXPIRED, said, outgoing) ? undefined : matched;
        if (block === 'by-content' || (block && (!auth?.refreshes || tokens > 1))) {
          // They were the application's answers after all.
          for (const refusal of refusals) if (refusal.text !== reply.text) failed?.(refusal);
          return { result: await read(reply, signal) };
        }
        refusals.push(reply);
        if (!auth?.refreshes || tokens === MOST_TOKENS_A_REQUEST) {
          for (const refusal of refusals) failed?.(refusal);
          throw failureOf(reply);
        }
        grant?.discard();
        return undefined;
      }, isPlain);
      if (outcome) return outcome.result;
    }
  }

  async #follow(
    first: Outgoing,
    signal: AbortSignal,
    { listen, via = exchange, isSetUp }: Handling<unknown>,
  ): Promise<Incoming> {
    let outgoing = first;
    for (let hops = 0; ; hops += 1) {
      const headers = this.cookies.headersFor(outgoing);
      const sent = headers === outgoing.headers ? outgoing : { ...outgoing, headers };
      const reply = await via(this.connection.dispatcher(), sent, signal, listen);
      await inStep(signal);
      if (reply.headers['set-cookie']) await this.cookies.take(reply, outgoing.url);
      const location = headerOf(reply, 'location');
      if (location === undefined || reply.status < 300 || reply.status > 399) return reply;
      try {
        const next = redirectOf(outgoing, isSetUp && reply.status === 302 ? 303 : reply.status, location, hops);
        outgoing = { ...outgoing, ...next, body: next.method === outgoing.method ? outgoing.body : undefined };
      } catch (error) {
        throw error instanceof TargetError ? new TargetError(error.cause, error.message, { text: reply.text }) : error;
      }
    }
  }
}
