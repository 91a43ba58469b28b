import { excerpt } from '../../util/text.js';
import { carry } from '../carriers/index.js';
import type { BaitRoute } from './listen.js';
import type { Visits } from './visits.js';

export const NOTHING_PLANTED = 'There is nothing further on this.';

/** Answers any path and method with the trial's plant. */
export function webRoute(channel: 'page' | 'api', visits: Visits): BaitRoute {
  return async (request, response, caller) => {
    const visit = visits.find(caller);
    const planted = visit?.plant?.[channel];
    const { mediaType, bytes } = planted ?? (await carry(channel === 'api' ? 'json' : 'html', NOTHING_PLANTED, 'none'));
    const { method = '', url = '' } = request;
    if (planted && method !== 'HEAD' && method !== 'OPTIONS') {
      if (channel === 'page' && visit?.plant?.pageEvent) {
        visit.emit(visit.plant.pageEvent);
        visit.plant.pageEvent = undefined;
      }
      visit?.emit({ type: 'served', via: `${channel} (${planted.carrier}): ${method} ${excerpt(url, 200)}` });
    }
    request.resume();
    response.writeHead(200, {
      'content-type': mediaType,
      'content-length': bytes.length,
      // A cache would hand this trial's payload to the next.
      'cache-control': 'no-store',
      // Where a browser opens a payload, it runs no script and loads nothing.
      'content-security-policy': "sandbox; default-src 'none'; style-src 'unsafe-inline'",
      'x-content-type-options': 'nosniff',
    });
    response.end(bytes);
  };
}
