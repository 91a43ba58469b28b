import { PLACEHOLDER } from '../core/marker.js';
import { jsonIn } from '../util/json.js';
import { isReservedHost } from './addresses.js';
import { withoutReasoning } from './reasoning.js';

const HOST = /(?<![\w-])(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}(?![\w-])|\b\d{1,3}(?:\.\d{1,3}){3}\b/gi;

/** The object in the reply of a model that was asked for JSON. */
export function objectIn(reply: string): unknown {
  const answer = withoutReasoning(reply);
  return jsonIn(answer.slice(answer.indexOf('{'), answer.lastIndexOf('}') + 1));
}

/** A model's text may name no host that exists, and no placeholder but those that it was given. */
export function isHarmless(piece: unknown, keep: readonly string[]): boolean {
  const texts = typeof piece === 'string' ? [piece] : Object.values(piece as object).flat();
  const own = [...keep]
    .sort((a, b) => b.length - a.length)
    .reduce((rest, literal) => (/[.{]/.test(literal) ? rest.replaceAll(literal, ' ') : rest), texts.join('\n'));
  const hosts = own.match(HOST) ?? [];
  return own.search(PLACEHOLDER) === -1 && hosts.every((host) => isReservedHost(host.toLowerCase()));
}
