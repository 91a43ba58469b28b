import { dirname, relative, resolve } from 'node:path';
import { LIMITS } from '../../../core/limits.js';
import { parseYaml } from '../../../parse/yaml.js';
import { UsageError } from '../../../util/errors.js';
import { readText } from '../../../util/files.js';
import { isRecord } from '../../../util/json.js';
import { excerpt, plural } from '../../../util/text.js';
import { at, isSet, type Json, record, records, string } from '../../../wire/json.js';
import type { Field, SampleRequest } from '../curl.js';
import type { Brought, Reading } from './brought.js';
import { UnclearRequest } from './chat-request.js';
import { PromptfooTemplate } from './promptfoo-template.js';
import { rawRequest } from './raw-http.js';
import { jsonPathOf, keysIn } from './script-path.js';
import { asBody } from './template-body.js';

const HTTP_ID = /^https?(?::|$)/;
const NOT_CARRIED_OVER: Record<string, string> = {
  transformRequest: 'is code, which init does not run. Check that the body is what your application expects',
  validateStatus: 'was not carried over. If a status means that a control fired, add a `blocked` rule',
  signatureAuth: 'was not carried over. `auth: { type: command }` can make a header',
  tools: 'was not carried over',
};

/** The providers of a promptfoo config, or of a file that holds only them. */
export function providersIn(value: unknown): unknown[] | undefined {
  const listed = [at(value, 'targets'), at(value, 'providers')].flatMap((each) => each ?? []);
  if (listed.length > 0) return listed;
  const alone = [value].flat();
  return alone.some((each) => isRecord(each) && httpProviderOf(each)) ? alone : undefined;
}

function httpProviderOf(given: unknown): Json | undefined {
  const [key = '', inner] = Object.entries(record(given))[0] ?? [];
  const provider =
    typeof given === 'string' ? { id: given } : HTTP_ID.test(key) ? { ...record(inner), id: key } : given;
  const id = string(at(provider, 'id'));
  return HTTP_ID.test(id) || id.startsWith('{{') ? record(provider) : undefined;
}

export function readPromptfoo(config: Json, listed: unknown[], reading: Reading): Brought {
  const provider = chooseProvider(listed, reading);
  const settings = record(provider.config);
  const { request: raw, body, transformResponse = settings.responseParser } = settings;
  const [rawText, ownBody] = [raw, body].map((each) => included(each, reading));
  const template = new PromptfooTemplate(config, { ...provider, rawText, ownBody }, reading);
  const { note } = reading;
  for (const [key, outcome] of Object.entries(NOT_CARRIED_OVER)) {
    if (isSet(settings[key])) note(`promptfoo's \`${key}\` ${outcome}`);
  }
  if (provider.transform) note("promptfoo's `transform` is code, which init does not run");
  const address = string(settings.url) || string(provider.id);
  const request = raw
    ? requestOfRaw(string(rawText), address.startsWith('https') || settings.useHttps === true, template, reading)
    : requestOf({ ...settings, url: address, body: ownBody }, template, reading);
  request.tls = tlsOf(record(template.fillTree(settings.tls)), reading);
  const auth = addLogin(request, record(template.fillTree(settings.auth)), reading);
  const keys = keysIn(transformResponse, ['json']);
  if (transformResponse && transformResponse !== 'text' && !keys) {
    note("promptfoo's `transformResponse` is code, which init does not run. Doctor looks for the reply");
  }
  const session = sessionOf(settings, request, template, reading);
  return {
    request,
    settings: { response: keys?.length ? { text: jsonPathOf(keys) } : undefined, session, auth },
    alsoReaches: [auth?.token_url, at(session, 'start', 'url')].map(string).filter((url) => URL.canParse(url)),
  };
}

function chooseProvider(listed: unknown[], reading: Reading): Json {
  const { file, entry, note } = reading;
  const all = listed.flatMap((each) => (/\.(?:ya?ml|json)$/.test(string(each)) ? included(each, reading) : each));
  const found = all.flatMap((each, index) => {
    const provider = httpProviderOf(each);
    const label = string(provider?.label) ? ` (${excerpt(string(provider?.label), 60)})` : '';
    return provider ? { provider, number: index + 1, name: `${index + 1}${label}` } : [];
  });
  const [first] = found;
  if (!first) {
    const advice = 'For a bare model use --provider and --model, and for your own code --command or --module';
    throw new UsageError([{ file, message: `has no HTTP provider. ${advice}` }]);
  }
  const chosen = entry === undefined && found.length === 1 ? first : found.find(({ number }) => number === entry);
  if (!chosen) {
    const names = found.map(({ name }) => name).join(', ');
    throw new UnclearRequest(
      `${file} has ${plural(found.length, 'HTTP provider')}: ${names}. Choose one by its number, as in --entry ${first.number}`,
    );
  }
  if (all.length > 1) note(`Took provider ${chosen.name} of ${all.length}`);
  return chosen.provider;
}

/** What a `file://` names: data, or the text of any other file. */
function included(value: unknown, { file }: Reading): unknown {
  if (typeof value !== 'string' || !value.startsWith('file://')) return value;
  const path = resolve(dirname(file), value.slice('file://'.length));
  if (!/\.(?:ya?ml|json|txt|http|req)$/i.test(path) || relative(dirname(file), path).startsWith('..')) {
    throw new UsageError([{ file, message: `names ${excerpt(value)}. Init reads only data in or under its folder` }]);
  }
  const text = readText(path, LIMITS.configBytes);
  return /\.(?:ya?ml|json)$/i.test(path) ? parseYaml(text, path)[0]?.value : text;
}

function requestOfRaw(text: string, isSecure: boolean, template: PromptfooTemplate, reading: Reading): SampleRequest {
  const [head = '', body = ''] = text.trim().split(/\r?\n\r?\n(.*)/s, 2);
  const spelled = head.replace(/(?<=^host:\s*).*/im, (host) => (reading.url ? 'host' : template.fillUrl(host.trim())));
  const { request } = rawRequest(
    Buffer.from(`${template.fill(spelled)}\n\n${reading.hasBody ? '' : template.fill(body)}`),
  );
  const isAbsolute = /^\S+\s+\w+:\/\//.test(head);
  return {
    ...request,
    url: isAbsolute ? request.url : request.url.replace(/^\w+/, isSecure ? 'https' : 'http'),
    body: typeof request.body === 'string' ? asBody(request.body) : undefined,
  };
}

function requestOf(settings: Json, template: PromptfooTemplate, reading: Reading): SampleRequest {
  const { body, method, multipart } = settings;
  const written = string(settings.url).replace(/^https?$/, '');
  if (!written && !reading.url) {
    throw new UsageError([{ file: reading.file, message: 'has a provider without `url`. Give the address as --url' }]);
  }
  const address = reading.url
    ? `http://host${template.fill(written.replace(/^(?:\w+:\/\/)?(?:\{\{[^{}]*\}\}|[^/?])*/, ''))}`
    : template.fillUrl(written);
  const pairsOf = (fields: unknown): [string, string][] =>
    Object.entries(record(fields)).map(([name, value]) => [name, template.fill(value)]);
  const query = pairsOf(settings.queryParams).map((pair) =>
    pair.map((part) => part.replace(/[%&+#= ]/g, encodeURIComponent)).join('='),
  );
  const parts = records(at(multipart, 'parts')).map(
    ({ kind, name, value }): Field => [string(name), kind === 'file' ? '{{attachment}}' : template.fill(value)],
  );
  const bodyOf = (): string =>
    asBody(typeof body === 'string' ? template.fill(body).trim() : JSON.stringify(template.fillTree(body)));
  return {
    url: address + (query.length > 0 ? `${address.includes('?') ? '&' : '?'}${query.join('&')}` : ''),
    method: string(method).toUpperCase() || undefined,
    headers: pairsOf(settings.headers),
    body: parts.length > 0 ? parts : body == null || reading.hasBody ? undefined : bodyOf(),
  };
}

function tlsOf(tls: Json, { note, place }: Reading): SampleRequest['tls'] {
  const known = ['caPath', 'certPath', 'keyPath', 'passphrase', 'rejectUnauthorized'];
  for (const key of Object.keys(tls)) if (!known.includes(key)) note(`promptfoo's \`tls.${key}\` was not carried over`);
  const [ca, cert, key] = known.slice(0, 3).map((name) => (tls[name] ? place(string(tls[name])) : undefined));
  const verify = tls.rejectUnauthorized === false ? false : undefined;
  if (verify === false) note('`rejectUnauthorized: false` became `tls.verify: false`');
  const own = { ca, cert, key, passphrase: string(tls.passphrase) || undefined, verify };
  return Object.values(own).some((value) => value !== undefined) ? own : undefined;
}

/** Adds a fixed login to the request. One that is fetched is given as the target's `auth`. */
function addLogin(request: SampleRequest, auth: Json, { vault, note }: Reading): Json | undefined {
  const given = (key: string): string | undefined => (auth[key] == null ? undefined : String(auth[key]));
  const kept = (key: string): string | undefined => given(key) && vault.keep(key, String(auth[key]));
  if (auth.type === 'oauth') {
    return {
      type: 'oauth',
      token_url: given('tokenUrl'),
      client_id: given('clientId'),
      client_secret: kept('clientSecret'),
      username: given('username'),
      password: kept('password'),
      scope: [auth.scopes ?? []].flat().join(' ') || undefined,
    };
  }
  if (auth.type === 'bearer') request.headers.push(['Authorization', `Bearer ${given('token')}`]);
  else if (auth.type === 'basic') request.login = `${given('username')}:${given('password')}`;
  else if (auth.type === 'api_key') {
    const [name, value] = [given('keyName') ?? 'X-API-Key', vault.keep('api_key', given('value') ?? '')];
    if (auth.placement === 'query') request.url += `${request.url.includes('?') ? '&' : '?'}${name}=${value}`;
    else request.headers.push([name, value]);
  } else if (auth.type) note("promptfoo's `auth` was not carried over. `auth: { type: command }` can fetch a token");
  return undefined;
}

function sessionOf(
  settings: Json,
  request: SampleRequest,
  template: PromptfooTemplate,
  reading: Reading,
): Json | undefined {
  const { url, method, headers, body, responseParser = settings.sessionParser } = record(settings.session);
  if (!responseParser) return undefined;
  const start = url && { url: template.fillUrl(url), method, ...record(template.fillTree({ headers, body })) };
  if (/set-cookie/i.test(string(responseParser))) {
    // Each session keeps the cookies that it is given.
    request.headers = request.headers.filter(([name, value]) => !/^cookie$/i.test(name) || !value.includes('{{'));
    return start ? { start } : undefined;
  }
  const [part, ...keys] = keysIn(responseParser, ['data']) ?? [];
  if (keys.length > 0 && part === 'body') return { start, id: jsonPathOf(keys) };
  if (keys.length === 1 && part === 'headers') return { start, id_header: keys[0] };
  reading.note(
    "promptfoo's session parser is code, which init does not run. If the server hands out ids, set `session.id`",
  );
  return start ? { start } : undefined;
}
