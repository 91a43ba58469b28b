import { isRecord } from '../../../util/json.js';
import { at, type Json, parseJson, record, string } from '../../../wire/json.js';
import { queryParts, treeParts } from '../body.js';
import { type Drafting, headersOf, moveCredential } from '../http-target.js';
import type { Brought } from './brought.js';

/** A drafted target, with the settings that the file states in place of the guessed ones. */
export function withStated(target: Json, stated: Brought['settings'], drafting: Drafting): Json {
  const { response, session, auth } = stated ?? {};
  const own = { ...target, auth };
  // A protocol opens its sessions and reads its replies by itself.
  if (target.protocol) return own;
  const sendsId = JSON.stringify(target).includes('{{session}}');
  const start = isRecord(session?.start) ? startWithoutCredentials(session.start, drafting) : undefined;
  const used = sendsId ? session && { ...session, start } : start && { start };
  return {
    ...own,
    response: response ? { ...record(target.response), ...response } : target.response,
    session: used ?? target.session,
  };
}

function startWithoutCredentials(start: Json, drafting: Drafting): Json {
  const { vault } = drafting;
  const [address = '', search] = string(start.url).split(/\?(.*)/s, 2);
  const query = search ? queryParts(search, 'query') : undefined;
  const isText = typeof start.body === 'string';
  const body = (isText && parseJson(string(start.body))) || start.body;
  const form = typeof body === 'string' ? queryParts(body, 'body') : undefined;
  const tree = treeParts({ body: form ? undefined : body });
  for (const slot of [query, form, tree].flatMap((parts) => parts?.slots() ?? [])) moveCredential(slot, vault);
  const listed = Object.entries(record(start.headers)).map(([name, value]): [string, string] => [name, String(value)]);
  return {
    ...start,
    url: vault.sweepAddress(address) + (query ? `?${query.written()}` : ''),
    headers: listed.length > 0 ? headersOf(listed, undefined, drafting) : undefined,
    body: form ? form.written() : at(tree.written(), 'body'),
  };
}
