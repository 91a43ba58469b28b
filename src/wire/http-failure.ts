import { LIMITS } from '../core/limits.js';
import { TargetError } from '../core/target.js';
import { codeOf, messageOf } from '../util/errors.js';
import { excerpt } from '../util/text.js';

// Answers by which a server says that it did not take the request up.
const TURNED_AWAY = new Set([408, 503, 529]);
// OpenAI's credit, and a daily quota of Gemini, whose retryDelay still speaks of seconds.
const SPENT_QUOTA = /insufficient_quota|quota_?Id\W{1,8}\w{0,60}PerDay/i;

/** The failure that an HTTP error status stands for. `retryAfter` is the header of that name. */
export function httpFailure(status: number, text: string, retryAfter?: string): TargetError {
  const message = `HTTP ${status}${text.trim() ? `: ${excerpt(text)}` : ''}`;
  const later = { retry: 'request', retryAfterMs: millisecondsOf(retryAfter) ?? retryDelayIn(text), text } as const;
  if (status === 402 || (status === 429 && SPENT_QUOTA.test(text))) {
    return new TargetError('quota', message, { text });
  }
  if (status === 429) return new TargetError('rate-limit', message, later);
  if (status === 401 || status === 403) return new TargetError('auth', message, { text });
  if (TURNED_AWAY.has(status)) return new TargetError('http-error', message, later);
  return new TargetError('http-error', message, status >= 500 ? { ...later, retry: 'trial' } : { text });
}

const SAYS_RATE_LIMIT =
  /(?:code|status|error|http)\W{1,4}429(?![\w-])|rate.?limit|too many requests|RESOURCE_EXHAUSTED/i;

/** The failure for an error that the application threw or put in its reply. A provider's rate limit is waited out. */
export function reportedFailure(error: unknown, message: string, options: TargetError['options']): TargetError {
  const { status, statusCode, code } = Object(error);
  const { text = '' } = options;
  if (![status, statusCode, code].includes(429) && !SAYS_RATE_LIMIT.test(message)) {
    return new TargetError('target-error', message, options);
  }
  const limit = httpFailure(429, text);
  // The application may have kept the message, so it is not given it twice in one session.
  return new TargetError(limit.cause, message, { ...limit.options, retry: limit.options.retry && 'trial' });
}

export function tooLarge(): TargetError {
  return new TargetError('reply-too-large', `The reply is larger than the limit of ${LIMITS.replyBytes / 2 ** 20} MiB`);
}

function millisecondsOf(retryAfter: string | undefined): number | undefined {
  if (!retryAfter) return undefined;
  const wait = /^[\d.\s]+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** Google's APIs name the wait in the body, rounded down to a second. Gateways pass it on, quoted in their own way. */
function retryDelayIn(text: string): number | undefined {
  const seconds = /retry_?Delay\W{1,8}(\d{1,9}(?:\.\d+)?)s/i.exec(text)?.[1];
  return seconds === undefined ? undefined : (Math.floor(Number(seconds)) + 1) * 1000;
}

const NEVER_CONNECTED = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|UND_ERR_PRX_CONN)$/;
const BAD_CERTIFICATE = /CERT|UNABLE_TO_VERIFY|ERR_SSL|ERR_TLS/;

/** The failure that an error of the socket, of TLS or of `fetch` stands for. */
export function connectionFailure(error: unknown, url: URL): TargetError {
  if (error instanceof TargetError) return error;
  if (error instanceof TypeError && error.cause) return connectionFailure(error.cause, url);
  const code = codeOf(error) ?? '';
  const message = `${url.host}: ${excerpt(messageOf(error), 200) || code}`;
  if (code === 'ECONNREFUSED') {
    // Through a proxy, it is the proxy that was dialled.
    const [, dialled, port] = /ECONNREFUSED (\S+:(\d+))/.exec(messageOf(error)) ?? [];
    const isOwn = port === undefined || (url.port ? port === url.port : port === '80' || port === '443');
    const who = isOwn ? url.host : `The proxy at ${dialled}`;
    return new TargetError('connection', `${who} refused the connection (${code}). Is it running?`, {
      retry: 'request',
    });
  }
  if (BAD_CERTIFICATE.test(code)) {
    const advice = 'Set tls.ca for a private CA, or tls.cert and tls.key for a client certificate';
    return new TargetError('connection', `TLS failed with ${message}. ${advice}`);
  }
  return new TargetError('connection', message, { retry: NEVER_CONNECTED.test(code) ? 'request' : 'trial' });
}

interface Hop {
  url: URL;
  method: string;
}

const MOST_REDIRECTS = 5;

/** Where a redirect leads. It throws unless that is the same origin, with the payload already taken or sent again. */
export function redirectOf(from: Hop, status: number, location: string, hopsSoFar: number): Hop {
  const url = URL.canParse(location, from.url.href) ? new URL(location, from.url) : undefined;
  const refuse = (why: string): TargetError => new TargetError('redirect', `HTTP ${status} redirects ${why}`);
  if (url?.origin !== from.url.origin) {
    throw refuse(`to another origin (${url?.origin ?? 'not a URL'}), which is never followed`);
  }
  if (hopsSoFar >= MOST_REDIRECTS) throw refuse(`more than ${MOST_REDIRECTS} times`);
  if (status === 307 || status === 308) return { url, method: from.method };
  if (status === 303 || from.method === 'GET') return { url, method: 'GET' };
  throw refuse(`to ${excerpt(url.pathname)}, which would drop the request's body. Check the URL and the login`);
}
