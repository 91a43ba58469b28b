import type { IncomingHttpHeaders } from 'node:http';

const HOP_BY_HOP = /^(?:host|connection|keep-alive|transfer-encoding|upgrade|expect|te|trailer|proxy-.*)$/;

/** The headers that a proxy passes on. */
export function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));
}
