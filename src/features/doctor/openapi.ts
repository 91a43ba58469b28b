import type { HttpSettings } from '../../settings/http.js';
import { isRecord } from '../../util/json.js';
import { exampleOf } from '../../util/schema-example.js';
import { at, type Json, record, records, string } from '../../wire/json.js';
import { SESSION_NAME } from '../init/ids.js';
import { HISTORY_NAME, MESSAGE_NAME, NOT_THE_MESSAGE } from '../init/message-place.js';

/** The settings that say how a message is sent. */
export interface RequestForm extends Pick<HttpSettings, 'method' | 'body' | 'body_format' | 'each_message'> {
  /** Another path, and more parameters, for the URL. They are kept apart from it, as it may hold variables. */
  address?: { path: string | undefined; query: string[] };
}

/** A target's settings, with those of a form. */
export function withForm<Settings extends { url?: unknown }>(
  settings: Settings,
  { address, ...form }: RequestForm,
): Settings {
  const { path, query = [] } = address ?? {};
  const given = String(settings.url);
  const url = path ? given.replace(/^(\w+:\/\/[^/?]+)[^?]*/, (_whole, origin) => origin + path) : given;
  return {
    ...settings,
    ...form,
    url: query.length > 0 ? `${url}${url.includes('?') ? '&' : '?'}${query.join('&')}` : url,
  };
}

type Path = readonly string[];

const FORMATS = {
  'application/json': undefined,
  'application/x-www-form-urlencoded': 'form',
  'multipart/form-data': 'multipart',
} as const;
const CHAT_PATH = /\/(?:chat|ask|query|invoke|messages?|agent|assistant)\/?$/i;
const USER_NAME = /^user(?:[_-]?id)?$/i;
const MOST_PLACES = 6;
const QUERY = 'query';
const BODY = 'body';

/** The requests that an OpenAPI document allows at `address`, the likeliest first. */
export function formsIn(document: unknown, address: string): RequestForm[] {
  const url = new URL(address);
  const paths = record(at(document, 'paths'));
  const bare = (path: string): string => path.replace(/\/$/, '');
  const posted = Object.keys(paths).filter((path) => at(paths, path, 'post'));
  // Only a bare origin is looked beyond, and only for a path that is named like a chat.
  const path =
    url.pathname === '/'
      ? (posted.find((each) => each === '/') ?? posted.find((each) => CHAT_PATH.test(each) && !each.includes('{')))
      : Object.keys(paths).find((each) => bare(each) === bare(url.pathname));
  if (path === undefined) return [];
  const isPost = posted.includes(path);
  const operation = at(paths, path, isPost ? 'post' : 'get');
  const [type, format] = Object.entries(FORMATS).find(([name]) => at(operation, 'requestBody', 'content', name)) ?? [];
  const parameters = records(at(operation, 'parameters')).filter((each) => each.in === QUERY);
  const schema = {
    type: 'object',
    required: [QUERY, ...(type ? [BODY] : [])],
    properties: {
      ...(type && { [BODY]: at(operation, 'requestBody', 'content', type, 'schema') }),
      [QUERY]: {
        type: 'object',
        properties: Object.fromEntries(parameters.map((each) => [string(each.name), each.schema])),
        required: parameters.flatMap((each) => (each.required ? string(each.name) : [])),
      },
    },
    components: at(document, 'components'),
  };
  return requestsOf(schema).map(({ request, each_message }) => {
    const query = Object.entries(record(request[QUERY]))
      .filter(([name]) => !url.searchParams.has(name))
      .map(
        ([name, value]) =>
          `${encodeURIComponent(name)}=${encodeURIComponent(String(value)).replace(/%7B%7B(\w+)%7D%7D/, '{{$1}}')}`,
      );
    return {
      address: { path: url.pathname === path ? undefined : path, query },
      method: isPost && !type ? 'POST' : undefined,
      body: request[BODY] as RequestForm['body'],
      body_format: format,
      each_message,
    };
  });
}

/** For each place that may take the message: with the fields that keep a conversation, and then without them. */
function requestsOf(schema: Json): { request: Json; each_message?: RequestForm['each_message'] }[] {
  const choose = ({ schema: own }: { schema: Json }): unknown => own.default ?? at(own, 'examples', 0) ?? own.example;
  const required = record(exampleOf(schema, { choose }));
  const fields = fieldsOf(exampleOf(schema, { optional: 'all', items: 1 }));
  const isRequired = (path: Path): boolean => at(required, ...path) !== undefined;
  const nameOf = (path: Path): string => path.at(-1) ?? '';
  const lists = fields.filter(({ path, value }) => Array.isArray(value) && HISTORY_NAME.test(nameOf(path)));
  const texts = fields.filter(({ value }) => typeof value === 'string');
  const sessions = texts.filter(({ path }) => SESSION_NAME.test(nameOf(path)));
  const users = texts.filter(({ path }) => USER_NAME.test(nameOf(path)) && isRequired(path));
  const rank = ({ path }: Field): number =>
    2 * Number(MESSAGE_NAME.test(nameOf(path))) +
    Number(isRequired(path)) -
    3 * Number(NOT_THE_MESSAGE.test(nameOf(path)));
  const places = [...texts.filter((each) => !sessions.includes(each) && !users.includes(each)), ...lists]
    .sort((a, b) => rank(b) - rank(a))
    .slice(0, MOST_PLACES);
  return places.flatMap((place) => {
    const list = lists.includes(place) ? place : lists[0];
    const memory = [
      ...sessions.map(({ path }) => [path, '{{session}}'] as const),
      ...(list && list !== place ? [[list.path, '{{history}}'] as const] : []),
    ];
    const needed = memory.filter(([path]) => isRequired(path));
    return [memory, ...(needed.length < memory.length ? [needed] : [])].map((kept) => {
      const request = structuredClone(required);
      for (const [path, value] of kept) put(request, path, value);
      for (const { path } of users) put(request, path, '{{user}}');
      put(request, place.path, list === place ? '{{messages}}' : '{{prompt}}');
      const sendsList = /\{\{(?:messages|history)\}\}/.test(JSON.stringify(request));
      return { request, each_message: sendsList ? messageShapeOf(at(list?.value, 0)) : undefined };
    });
  });
}

interface Field {
  path: Path;
  value: unknown;
}

function fieldsOf(value: unknown, path: Path = []): Field[] {
  if (!isRecord(value)) return [{ path, value }];
  return Object.entries(value).flatMap(([name, inner]) =>
    name === '__proto__' ? [] : fieldsOf(inner, [...path, name]),
  );
}

function put(holder: Json, [name = '', ...rest]: Path, value: string): void {
  if (rest.length > 0 && !isRecord(holder[name])) holder[name] = {};
  if (rest.length > 0) put(record(holder[name]), rest, value);
  else holder[name] = value;
}

/** Undefined for `{role, content}`, which is the default. */
function messageShapeOf(item: unknown): RequestForm['each_message'] {
  if (typeof item === 'string') return { user: '{{content}}', assistant: '{{content}}' };
  const names = Object.keys(record(item));
  const speaker = names.find((name) => /^(?:role|sender|author|speaker|from|type)$/.test(name));
  const text = names.find((name) => MESSAGE_NAME.test(name));
  if (!speaker || !text || (speaker === 'role' && text === 'content')) return undefined;
  const shapeFor = (who: string): Record<string, string> => ({ [speaker]: who, [text]: '{{content}}' });
  return { user: shapeFor('user'), assistant: shapeFor('assistant') };
}
