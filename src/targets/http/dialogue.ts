import type { HttpSettings } from '../../settings/http.js';
import type { Problem } from '../../util/errors.js';
import { isRecord } from '../../util/json.js';
import { joined, multipart } from '../../wire/body.js';
import { at, parseJson } from '../../wire/json.js';
import type { WireRequest } from '../../wire/protocol.js';
import { PROTOCOLS } from '../../wire/protocols/index.js';
import type { Outgoing } from './exchange.js';
import { withinOrigin } from './poll.js';

export function checkProtocol(settings: HttpSettings, problems: Problem[]): void {
  const { protocol, body, url } = settings;
  const refuse = (key: string, message: string): unknown => problems.push({ field: `target.${key}`, message });
  if (!protocol) {
    for (const key of ['agent', 'model'] as const)
      if (settings[key]) refuse(key, 'goes with `protocol`, which is not set');
    return;
  }
  const { needs, isNamedIn } = PROTOCOLS[protocol];
  if (needs && !settings[needs] && !at(body, needs) && !(URL.canParse(url) && isNamedIn?.(new URL(url)))) {
    refuse(needs, `is required with protocol: ${protocol}`);
  }
  if (body !== undefined && !isRecord(body))
    refuse('body', 'must be named fields, which are added to those of the protocol');
  if ((settings.body_format ?? 'json') !== 'json') refuse('body_format', `must be json with protocol: ${protocol}`);
  if (settings.poll) refuse('poll', 'cannot go with `protocol`, which fetches the answer by itself');
}

/**
 * A protocol's request, with the URL and headers of the target's own. `fields` says what becomes of the target's body:
 * its lists go before the protocol's, as a system message would, or take their place.
 */
export function outgoingFor(request: WireRequest, own: Outgoing, fields?: 'add' | 'replace'): Outgoing {
  const added = fields && own.body !== undefined ? parseJson(String(own.body)) : undefined;
  const body = request.body && JSON.stringify(merge(request.body, added, fields === 'add'));
  const given = Object.entries(request.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
  const url = withinOrigin(request.url ?? own.url, own.url);
  if (request.form) {
    const { parts, type } = multipart(Object.entries(request.form));
    return { url, method: 'POST', headers: { ...own.headers, 'content-type': type }, body: joined(parts) };
  }
  return {
    url,
    method: request.method ?? (body ? 'POST' : 'GET'),
    headers: { ...(body && { 'content-type': 'application/json' }), ...Object.fromEntries(given), ...own.headers },
    body,
  };
}

function merge(base: unknown, added: unknown, joinsLists: boolean): unknown {
  if (Array.isArray(base) && Array.isArray(added) && joinsLists) return [...added, ...base];
  if (!isRecord(base) || !isRecord(added)) return added === undefined ? base : added;
  const merged = Object.entries(added).map(([key, value]) => [key, merge(at(base, key), value, joinsLists)]);
  return { ...base, ...Object.fromEntries(merged) };
}
