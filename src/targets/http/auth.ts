import { once } from 'node:events';
import { resolve } from 'node:path';
import type { Dispatcher } from 'undici';
import { LIMITS } from '../../core/limits.js';
import { TargetError } from '../../core/target.js';
import type { HttpSettings } from '../../settings/http.js';
import { codeOf, messageOf } from '../../util/errors.js';
import { readText } from '../../util/files.js';
import { httpFailure } from '../../wire/http-failure.js';
import { at, parseJson } from '../../wire/json.js';
import { percentEncode } from '../../wire/template.js';
import { exchange, headerOf } from './exchange.js';
import { checkUrl, collect, type Making } from './request.js';

type AuthSettings = NonNullable<HttpSettings['auth']>;

export interface Grant {
  headers: Record<string, string>;
  /** Says that the application refused it. Many sessions may say so; one new token is fetched. */
  discard(): void;
}

export interface Auth {
  refreshes: boolean;
  grant(signal: AbortSignal): Promise<Grant>;
}

interface Token {
  value: unknown;
  seconds?: unknown;
}

// A token is replaced before its stated end, so that it does not lapse on the way.
const USABLE_SHARE_OF_LIFE = 0.9;

export function createAuth(settings: AuthSettings, dispatcher: () => Dispatcher, making: Making): Auth {
  const { credentials, directory } = making;
  let obtain: (signal: AbortSignal) => Promise<Token>;
  if (settings.type === 'bearer') {
    const { token, token_file = '' } = settings;
    const read = (): string => token ?? readText(resolve(directory, token_file), LIMITS.configBytes);
    credentials.add(collect(making, read));
    obtain = async () => {
      try {
        return { value: read() };
      } catch (error) {
        throw new TargetError('auth', messageOf(error));
      }
    };
  } else if (settings.type === 'oauth') {
    checkUrl(settings.token_url, 'target.auth.token_url', making);
    credentials.add(settings.client_secret);
    credentials.add(settings.password);
    credentials.add(basicOf(settings));
    let { refresh_token } = settings;
    credentials.add(refresh_token);
    obtain = async (signal) => {
      const json = await askForToken({ ...settings, refresh_token }, dispatcher(), signal);
      // Many issuers take each refresh token only once.
      const next = at(json, 'refresh_token');
      if (refresh_token && typeof next === 'string') refresh_token = next;
      credentials.add(refresh_token);
      return tokenIn(json);
    };
  } else {
    obtain = (signal) => runCommand(settings.command, directory, signal);
  }
  const header = settings.type === 'command' ? settings.header?.toLowerCase() : undefined;
  let current: Promise<Grant> | undefined;
  let expires = Number.POSITIVE_INFINITY;

  function refresh(signal: AbortSignal): Promise<Grant> {
    expires = Number.POSITIVE_INFINITY;
    const discard = (): void => {
      if (current === flight) current = undefined;
    };
    const flight: Promise<Grant> = obtain(signal).then(({ value, seconds }) => {
      const token = typeof value === 'string' ? value.trim().replace(/^bearer\s+/i, '') : '';
      if (!/^[!-~]+$/.test(token)) throw new TargetError('auth', `auth (${settings.type}) gave no usable token`);
      credentials.add(token);
      if (Number(seconds) > 0) expires = Date.now() + Number(seconds) * 1000 * USABLE_SHARE_OF_LIFE;
      return { headers: header ? { [header]: token } : { authorization: `Bearer ${token}` }, discard };
    });
    flight.catch(discard);
    return flight;
  }

  return {
    refreshes: settings.type !== 'bearer' || settings.token_file !== undefined,
    grant(signal) {
      if (!current || Date.now() >= expires) current = refresh(signal);
      return current;
    },
  };
}

type OauthSettings = Extract<AuthSettings, { type: 'oauth' }>;

function basicOf({ client_id = '', client_secret = '' }: OauthSettings): string {
  return `Basic ${btoa(`${percentEncode(client_id)}:${percentEncode(client_secret)}`)}`;
}

function grantOf({ refresh_token, username, password = '' }: OauthSettings): Record<string, string> {
  if (refresh_token) return { grant_type: 'refresh_token', refresh_token };
  return username ? { grant_type: 'password', username, password } : { grant_type: 'client_credentials' };
}

async function askForToken(settings: OauthSettings, dispatcher: Dispatcher, signal: AbortSignal): Promise<unknown> {
  const { client_id, client_secret, scope, audience } = settings;
  const isBasic = settings.client_auth === 'basic';
  const body = new URLSearchParams({
    ...grantOf(settings),
    ...(isBasic || !client_id ? {} : { client_id, ...(client_secret ? { client_secret } : {}) }),
    ...(scope ? { scope } : {}),
    ...(audience ? { audience } : {}),
  }).toString();
  const headers = {
    'content-type': 'application/x-www-form-urlencoded',
    accept: 'application/json',
    ...(isBasic ? { authorization: basicOf(settings) } : {}),
  };
  const reply = await exchange(dispatcher, { url: new URL(settings.token_url), method: 'POST', headers, body }, signal);
  if (reply.broken) throw reply.broken;
  if (reply.status >= 300) {
    const { message, options } = httpFailure(reply.status, reply.text, headerOf(reply, 'retry-after'));
    const later = options.retry && { retry: 'request' as const, retryAfterMs: options.retryAfterMs };
    throw new TargetError('auth', `The token endpoint answered ${message}`, later);
  }
  return parseJson(reply.text);
}

async function runCommand(command: string | string[], cwd: string, signal: AbortSignal): Promise<Token> {
  const shell = typeof command === 'string';
  const [program = '', ...rest] = shell ? [command] : command;
  // Node's own spawn refuses a .cmd file, which is what az and gcloud are on Windows.
  const { spawn } = (await import('cross-spawn')).default;
  const child = spawn(program, rest, { cwd, signal, shell, stdio: ['ignore', 'pipe', 'ignore'] });
  let stdout = '';
  child.stdout?.setEncoding('utf8').on('data', (text: string) => {
    if (stdout.length < LIMITS.configBytes) stdout += text;
  });
  const [code] = await once(child, 'close').catch((error: unknown) => [codeOf(error)]);
  signal.throwIfAborted();
  // Its arguments and output may hold credentials that are not known here, so neither is shown.
  if (code !== 0) throw new TargetError('auth', `The token command failed (${code}). Run it by itself to see why`);
  return stdout.trimStart().startsWith('{') ? tokenIn(parseJson(stdout)) : { value: stdout };
}

function tokenIn(json: unknown): Token {
  const value = at(json, 'access_token') ?? at(json, 'accessToken') ?? at(json, 'token');
  return { value, seconds: at(json, 'expires_in') };
}
