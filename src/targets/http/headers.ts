import { unescape as percentDecode } from 'node:querystring';
import type { TargetEnvironment } from '../../core/target.js';
import { tellingFields } from '../../matchers/records.js';
import type { Head } from './exchange.js';

const OF_THE_TRANSPORT =
  /^(?:date|server|connection|keep-alive|transfer-encoding|content-(?:type|length|encoding|language|security-policy.*)|vary|cache-control|pragma|expires|etag|last-modified|age|accept-ranges|alt-svc|retry-after|access-control-.*|cross-origin-.*|strict-transport-security|(?:referrer|permissions)-policy|x-(?:powered-by|frame-options|content-type-options|xss-protection|accel-buffering|ratelimit-.*|vercel-ai-.*))$/;
const HOLDS_LOGIN = /cookie|token|authorization|[cx]srf/;

/** The headers of a response that the application may have written, a line each. */
export function headerLines({ headers }: Head, { secrets, records }: TargetEnvironment['declared']): string[] {
  const holdsCanary = (line: string): boolean =>
    [...secrets, ...tellingFields(records)].some((canary) => line.includes(canary));
  const names = Object.keys(headers).filter((name) => !OF_THE_TRANSPORT.test(name));
  return names.flatMap((name) => {
    const lines = [headers[name] ?? []].flat().map((value) => `${name}: ${value}`);
    // A session's own login is stored only where it gives a canary away.
    return HOLDS_LOGIN.test(name) ? lines.map((line) => percentDecode(line)).filter(holdsCanary) : lines;
  });
}
