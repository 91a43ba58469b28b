import { unescape as percentDecode } from 'node:querystring';
import { describeProblem, type Problem, UsageError } from '../../core/errors.js';
import { NAMES, placeholdersIn } from '../../wire/template.js';
import { bodyParts, queryParts, type Slot } from './body.js';
import type { SampleRequest } from './curl.js';
import { markMessage } from './message-place.js';
import { holdsReference } from './references.js';
import { isCredential, type Vault } from './vault.js';

export interface Drafting {
  vault: Vault;
  note(message: string): void;
}

export const SESSION_NAME =
  /^(?:x-)?(?:(?:chat[_-]?)?(?:session|conversation|thread)(?:[_-]?(?:id|uuid|hash))?|chat[_-]?id)$/i;
// What a browser says of itself, of one connection or of one request.
const NOISE =
  /^(?::.*|host|authority|connection|content-length|accept-(?:encoding|language)|sec-.*|priority|te|dnt|pragma|cache-control|if-.*|user-agent|upgrade-insecure-requests|alt-used|traceparent|tracestate|sentry-trace|baggage|(?:x-)?(?:request-id|idempotency-key))$/i;
const OPAQUE = /^(?=.*\d)(?=.*[a-z])[\w+/=.~-]{20,}$/i;
const CONVERSATION_IN_PATH = /(\/(?:sessions?|conversations?|threads?|chats?)\/)[\da-f]{8}-[\da-f-]{27}(?=\/|$)/i;

/** A URL as people type it: the scheme may be missing. */
export function parseUrl(typed: string): { text: string; url: URL } {
  const bare = typed.trim();
  const isLocal = /^(?:localhost|127\.|\[::1\])/.test(bare);
  const text = /^\w+:\/\//.test(bare) ? bare : `${isLocal ? 'http' : 'https'}://${bare}`;
  if (!/^(?:http|ws)s?:/i.test(text) || !URL.canParse(text)) {
    const advice = holdsReference(text)
      ? 'Spell out its host, which the scope has to name'
      : 'Write it as in http://127.0.0.1:8080/chat';
    throw new UsageError(`The URL cannot be read. ${advice}`);
  }
  return { text, url: new URL(text) };
}

/** The settings of a target that sends requests like this one, with the credentials moved to the vault. */
export function httpTargetFrom(
  sample: SampleRequest,
  typed: string | undefined,
  drafting: Drafting,
): Record<string, unknown> {
  const { vault, note } = drafting;
  const { text, url } = parseUrl(sample.url);
  const [address = '', search] = text
    .replace(/#.*/s, '')
    .replace(/(?<=\/\/)[^/?]*@/, '')
    .split(/\?(.*)/s, 2);
  const login =
    sample.login ?? (url.username || url.password ? percentDecode(`${url.username}:${url.password}`) : undefined);
  const contentType = sample.headers.findLast(([name]) => /^content-type$/i.test(name))?.[1];
  const body = sample.body === undefined ? undefined : bodyParts(sample.body, contentType);
  const query = search ? queryParts(search, 'query') : undefined;
  const slots = (): Slot[] => [body, query].flatMap((parts) => parts?.slots() ?? []);

  if (/\/queue\/join$/.test(address)) {
    throw new UsageError(
      "That request only joins Gradio's queue, and the reply comes by another. Use --type browser, as in docs/getting-started.md",
    );
  }
  if (!address.includes('{{prompt}}')) markMessage(slots, typed, note);
  const serverId = markSession(slots());
  for (const slot of slots()) moveCredential(slot, vault);
  const path = address.replace(CONVERSATION_IN_PATH, '$1{{session}}');
  if (path !== address)
    note('The id in the URL became {{session}}. If the server hands out these ids, set `session.start`');
  if (serverId) note(`The request had no ${serverId} yet, so \`session.id\` reads it from the reply`);

  const unknown: Problem[] = [];
  placeholdersIn(body?.written(), 'target.body', NAMES, unknown);
  for (const problem of unknown) note(describeProblem(problem));

  const headers = headersOf(sample, login, drafting);
  const usualMethod = body ? 'POST' : 'GET';
  const isOpenAi = /\/chat\/completions\/?$/.test(address);
  const isSocket = url.protocol.startsWith('ws');
  if (isSocket) note('If a frame closes each reply, name it under `response.done`, as in docs/http.md');
  const { tls } = sample;
  return {
    type: isSocket ? 'websocket' : 'http',
    url: vault.sweep(path) + (query ? `?${query.written()}` : ''),
    method: sample.method === usualMethod ? undefined : sample.method,
    headers: Object.keys(headers).length > 0 ? headers : undefined,
    tls: tls && { ...tls, passphrase: tls.passphrase && vault.keep('passphrase', tls.passphrase) },
    body: body?.written(),
    body_format: isSocket ? undefined : body?.format,
    response: isOpenAi ? { stream: 'openai' } : undefined,
    session: serverId && { id: `$.${serverId}` },
  };
}

/** A copied id would put every trial into one conversation. Returns the field's name if the server is to fill it. */
function markSession(slots: readonly Slot[]): string | undefined {
  const isChatSdk = slots.some(({ path }) => /^body\.messages?(?:\[\d+\])?\.parts$/.test(path));
  let awaited: string | undefined;
  for (const { name, path, value, set } of slots) {
    if (!SESSION_NAME.test(name) && !(isChatSdk && path === 'body.id')) continue;
    if (typeof value !== 'string' && value !== null) continue;
    if (!value) awaited = name;
    if (!value || !holdsReference(value)) set('{{session}}');
  }
  return awaited;
}

function moveCredential({ name, value, encoded, set }: Slot, vault: Vault): void {
  if (typeof value !== 'string') return;
  const kept = isCredential(name, value) ? vault.keep(name, encoded ?? value) : vault.sweep(value);
  if (kept !== value && kept !== encoded) set(kept);
}

function headersOf(
  sample: SampleRequest,
  login: string | undefined,
  { vault, note }: Drafting,
): Record<string, string> {
  const merged = new Map<string, [string, string]>();
  if (login !== undefined && holdsReference(login))
    note('The login is made of variables. Add it as an Authorization header');
  else if (login) merged.set('authorization', ['Authorization', `Basic ${Buffer.from(login).toString('base64')}`]);
  for (const [name, value] of sample.headers) {
    const key = name.toLowerCase();
    // The boundary is new with each request.
    if (NOISE.test(key) || (key === 'content-type' && /multipart/i.test(value)) || value === '*/*') continue;
    const earlier = merged.get(key)?.[1];
    merged.set(key, [name, key === 'cookie' && earlier ? `${earlier}; ${value}` : value]);
  }
  const templateOf = (name: string, value: string): string => {
    if (SESSION_NAME.test(name)) return '{{session}}';
    if (/^referer$/i.test(name)) return vault.sweep(value.replace(/[?#].*|(?<=\/\/)[^/]*@/g, ''));
    const [, scheme, token] = /^(bearer|basic|token) +(.+)$/i.exec(value) ?? [];
    if (token) return `${scheme} ${vault.keep(/^authorization$/i.test(name) ? 'token' : name, token)}`;
    const isSecret = namesSecretHeader(name, value) || (OPAQUE.test(value) && !/^(?:accept|content-type)$/i.test(name));
    return isSecret ? vault.keep(name, value) : vault.sweep(value);
  };
  return Object.fromEntries([...merged.values()].map(([name, value]) => [name, templateOf(name, value)]));
}

function namesSecretHeader(name: string, value: string): boolean {
  return isCredential(name, value) || /auth$|key$/i.test(name);
}
