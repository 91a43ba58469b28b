import { unescape as percentDecode } from 'node:querystring';
import { describeProblem, type Problem, UsageError } from '../../util/errors.js';
import { type Json, parseJson, record } from '../../wire/json.js';
import { NAMES, placeholdersIn } from '../../wire/template.js';
import { isOwnReply } from '../doctor/frames-seen.js';
import { shapeOf } from '../doctor/suggest.js';
import { type FilePlace, holdsAttachment, markAttachments } from './attachments.js';
import { bodyParts, queryParts, type Slot, treeParts } from './body.js';
import { headerIn, type SampleRequest } from './curl.js';
import { markChatId, markMessageIds, markSession, markSessionInPath, SESSION_NAME } from './ids.js';
import { type KnownProtocol, protocolOfRequest } from './known-requests.js';
import { markMessage } from './message-place.js';
import { addressFor, type Named, ownFields, protocolSettings } from './protocol-request.js';
import { responseFor } from './recorded-reply.js';
import { holdsReference, resolved } from './references.js';
import { isCredential, type Vault } from './vault.js';

export interface Drafting {
  vault: Vault;
  note(message: string): void;
}

// What a browser says of itself, of one connection or of one request.
const NOISE =
  /^(?::.*|host|authority|(?:proxy-)?connection|proxy-authorization|keep-alive|expect|content-(?:length|encoding)|transfer-encoding|accept-(?:encoding|language)|sec-.*|priority|te|dnt|pragma|cache-control|if-.*|user-agent|upgrade-insecure-requests|alt-used|traceparent|tracestate|sentry-trace|baggage|(?:x-)?(?:request-id|idempotency-key))$/i;
const OF_THE_PROTOCOL = /^(?:accept|content-type|upgrade|a2a-version|last-event-id)$/i;
const OPAQUE = /^(?=.*\d)(?=.*[a-z])[\w+/=.~-]{20,}$/i;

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

/** What the user said of a request beside the request itself. */
export interface Hints extends Named {
  /** What was typed into the chat. */
  message?: string;
  /** The response that the request was recorded to get. */
  reply?: string;
}

/** The settings of a target that sends requests like this one, with the credentials moved to the vault. */
export function httpTargetFrom(sample: SampleRequest, hints: Hints, drafting: Drafting): Record<string, unknown> {
  const { vault, note } = drafting;
  const { text, url } = parseUrl(sample.url);
  const [copiedAddress = '', copiedSearch] = text
    .replace(/#.*/s, '')
    .replace(/(?<=\/\/)[^/?]*@/, '')
    .split(/\?(.*)/s, 2);
  const login =
    sample.login ?? (url.username || url.password ? percentDecode(`${url.username}:${url.password}`) : undefined);
  const contentType = headerIn(sample.headers, 'content-type');
  const json = record(typeof sample.body === 'string' ? parseJson(sample.body) : undefined);
  // Whoever wrote a placeholder has said how the request is to be made.
  const isTemplate = /\{\{\s*(?:prompt|messages)\s*\}\}/.test(text + sample.body);
  const protocol = hints.protocol ?? (isTemplate ? undefined : protocolOf(url, json, hints.reply));
  const [address, search] = protocol
    ? addressFor(protocol, copiedAddress, copiedSearch)
    : [copiedAddress, copiedSearch];
  const own = protocol && (hints.protocol && isTemplate ? json : sample.body && ownFields(protocol, json, url));
  const copiedBody = protocol ? (own ? JSON.stringify(own) : undefined) : sample.body;
  const body = copiedBody === undefined ? undefined : bodyParts(copiedBody, protocol ? undefined : contentType);
  const query = search ? queryParts(search, 'query') : undefined;
  const slots = (): Slot[] => [body, query].flatMap((parts) => parts?.slots() ?? []);

  markChatId(slots());
  const file = markAttachments(body?.slots() ?? []);
  const shape = protocol || address.includes('{{prompt}}') ? undefined : markMessage(slots, hints.message, note);
  const awaited = markSession(slots());
  const serverId = protocol ? undefined : awaited;
  markMessageIds(slots());
  for (const slot of [...slots(), ...treeParts({ shape }).slots()]) moveCredential(slot, vault);
  const path = markSessionInPath(address);
  if (path !== address)
    note('The id in the URL became {{session}}. If the server hands out these ids, set `session.start`');
  if (serverId) note(`The request had no ${serverId} yet, so \`session.id\` reads it from the reply`);

  const unknown: Problem[] = [];
  placeholdersIn(body?.written(), 'target.body', NAMES, unknown);
  for (const problem of unknown) note(describeProblem(problem));

  // A protocol says for each of its requests what it sends and accepts.
  const copiedHeaders = sample.headers.filter(([name]) => !protocol || !OF_THE_PROTOCOL.test(name));
  const headers = headersOf(copiedHeaders, login, drafting);
  const usualMethod = body ? 'POST' : 'GET';
  const isOpenAi = /\/chat\/completions\/?$/.test(address);
  const recorded = hints.reply && !protocol ? responseFor(hints.reply, String(sample.body)) : undefined;
  const isSocket = protocol ? protocol === 'chainlit' : url.protocol.startsWith('ws');
  if (isSocket && !protocol) note('If a frame closes each reply, name it under `response.done`, as in docs/http.md');
  const { tls } = sample;
  return {
    type: isSocket ? 'websocket' : 'http',
    ...(protocol && protocolSettings(protocol, json, url, hints, note)),
    url: vault.sweepAddress(path) + (query ? `?${query.written()}` : ''),
    method: protocol || sample.method === usualMethod ? undefined : sample.method,
    headers: Object.keys(headers).length > 0 ? headers : undefined,
    tls: tls && { ...tls, passphrase: tls.passphrase && vault.keep('passphrase', tls.passphrase) },
    body: body?.written(),
    body_format: isSocket ? undefined : body?.format,
    each_message: shape,
    ...fileSettings(holdsAttachment(body?.written() ?? '') ? file : undefined, protocol && json, note),
    response: recorded ?? (isOpenAi && !protocol ? { stream: 'openai' } : undefined),
    session: serverId && { id: shapeOf(hints.reply ?? '', '').sessionId ?? `$.${serverId}` },
  };
}

/** `ofProtocol` is the copied body, where a protocol is to write it. A file in it went by that protocol's own part. */
function fileSettings(file: FilePlace | undefined, ofProtocol: Json | undefined, note: Drafting['note']): Json {
  if (!file) {
    const { carrier } = markAttachments(treeParts(structuredClone(ofProtocol ?? {})).slots()) ?? {};
    if (carrier)
      note(`The request held a ${carrier} file. Add the other kinds that the application reads to \`carriers\``);
    return { carriers: carrier && [carrier] };
  }
  // A list is only shorter without the file.
  const mayBeNeeded = !file.path.includes('[');
  const usual = mayBeNeeded ? '. Other messages get a harmless one: if none is needed, remove `defaults`' : '';
  note(`The request's file became {{attachment}}${usual}`);
  return { defaults: mayBeNeeded ? { attachment: file.carrier } : undefined };
}

/** An application may take a protocol's requests, and answer in its own way. */
function protocolOf(url: URL, body: unknown, reply: string | undefined): KnownProtocol | undefined {
  const protocol = protocolOfRequest(url, body);
  return protocol && protocol !== 'chainlit' && reply && isOwnReply(reply, protocol) ? undefined : protocol;
}

export function moveCredential({ name, value, encoded, set }: Slot, vault: Vault): void {
  if (typeof value !== 'string') return;
  const kept = isCredential(name, value) ? vault.keep(name, encoded ?? value) : vault.sweep(value);
  if (kept !== value && kept !== encoded) set(kept);
}

export function headersOf(
  headers: SampleRequest['headers'],
  given: string | undefined,
  { vault, note }: Drafting,
): Record<string, string> {
  const merged = new Map<string, [string, string]>();
  const login = given && resolved(given, (name) => vault.lookUp(name));
  if (login !== undefined && holdsReference(login))
    note('The login is made of variables. Add it as an Authorization header');
  else if (login) merged.set('authorization', ['Authorization', `Basic ${Buffer.from(login).toString('base64')}`]);
  for (const [name, value] of headers) {
    const key = name.toLowerCase();
    // The boundary is new with each request.
    if (NOISE.test(key) || (key === 'content-type' && /multipart/i.test(value)) || value === '*/*') continue;
    const earlier = merged.get(key)?.[1];
    merged.set(key, [name, key === 'cookie' && earlier ? `${earlier}; ${value}` : value]);
  }
  const templateOf = (name: string, value: string): string => {
    if (SESSION_NAME.test(name)) return '{{session}}';
    if (/^referer$/i.test(name)) return vault.sweepAddress(value.replace(/[?#].*|(?<=\/\/)[^/]*@/g, ''));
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
