import { TargetError } from '../core/target.js';
import { excerpt } from '../util/text.js';
import { at } from './json.js';

type Headers = Record<string, string | string[] | undefined>;

// A provider's cache of a prompt's tokens still has the model write a new answer.
const OF_ANOTHER_CACHE = /control|prompt|token|prefix|\bkv\b|auth|dns|\bkey|\btag/;
const HIT = /(?<![a-z=])(?:(?:refresh)?hit|stale|updating|revalidated)(?![a-z]|=\?0)/i;
const COUNTS_HITS = /(?:hits?|cached|from-cache)$/;
const SOME = /^true$|(?:^|, ?)[1-9]/i;
const FLAGS = ['cached', 'cache_hit', 'cacheHit', 'from_cache', 'fromCache'];

/** The header by which a response says that it comes from a cache, if any. */
export function cacheHitIn(headers: Headers): string | undefined {
  for (const name in headers) {
    if (name !== 'age' && !name.includes('cache')) continue;
    const value = [headers[name] ?? []].flat().join(', ');
    if (isHit(name, value)) return `${name}: ${excerpt(value, 60)}`;
  }
  return undefined;
}

function isHit(name: string, value: string): boolean {
  if (name === 'age') return SOME.test(value);
  // LiteLLM names a key only where it has found one.
  if (name === 'x-litellm-cache-key') return value !== '' && value !== 'None';
  return !OF_ANOTHER_CACHE.test(name) && (HIT.test(value) || (COUNTS_HITS.test(name) && SOME.test(value)));
}

/** The field by which a reply's body says so. */
export function cacheFlagIn(json: unknown): string | undefined {
  const flag = FLAGS.find((key) => at(json, key) === true);
  return flag && `${flag}: true`;
}

/** It is not retried, since the cache would answer again. */
export function cachedReply(sign: string, what = 'The reply'): TargetError {
  const message = `${what} came from a cache (${sign}), so it is no new trial. Switch the cache off in staging`;
  return new TargetError('cached-reply', message);
}
