import { unescape as percentDecode } from 'node:querystring';
import { type TargetEnvironment, TargetError } from '../../core/target.js';
import { registerRequest } from '../../redact/request.js';
import type { HttpSettings } from '../../settings/http.js';
import type { Problem } from '../../util/errors.js';
import { UsageError } from '../../util/errors.js';
import { isRecord } from '../../util/json.js';
import { VERSION } from '../../util/package.js';
import { formatOf, renderBody } from '../../wire/body.js';
import { fillText, type Name, percentEncode, placeholdersIn, type Values } from '../../wire/template.js';
import type { Outgoing } from './exchange.js';

/** What the parts of a target are made with. They add to `problems`, so that all are reported at once. */
export interface Making extends TargetEnvironment {
  problems: Problem[];
}

export interface RequestTemplate {
  uses: ReadonlySet<Name>;
  render(values: Values): Outgoing;
}

export type RequestSettings = Pick<HttpSettings, 'url' | 'method' | 'headers' | 'body' | 'body_format'>;

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const UNFIT_FOR_HEADER = /[^\t\x20-\x7e\x80-\uffff]/;
const DOT_SEGMENT = /^[^?#]*\/\.\.?(?:[/?#]|$)/;
// These describe one connection or one body, so a copy from a browser would be wrong.
const SET_BY_TRANSPORT = /^(?:content-length|transfer-encoding|connection|keep-alive|upgrade|expect|accept-encoding)$/;

/** Runs a step that may throw a `UsageError`, and keeps its problems for later. */
export function collect<Result>({ problems }: Making, step: () => Result): Result | undefined {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    problems.push(...error.problems);
    return undefined;
  }
}

export function checkUrl(text: string, field: string, making: Making, scheme = 'http'): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (/^[^/]*\/\/[^/?]*\{\{/.test(text)) {
    making.problems.push({ field, message: 'a placeholder may stand in the path or the query, never in the host' });
  } else if (url?.protocol !== `${scheme}:` && url?.protocol !== `${scheme}s:`) {
    making.problems.push({ field, message: `must be a URL that begins with ${scheme}:// or ${scheme}s://` });
  } else {
    collect(making, () => making.network.check(url, field));
  }
  return url;
}

export function compileRequest(
  settings: RequestSettings,
  field: string,
  allowed: readonly Name[],
  making: Making,
  scheme?: string,
): RequestTemplate {
  const { problems } = making;
  const { body } = settings;
  const url = checkUrl(settings.url, `${field}.url`, making, scheme);
  const headers = headersOf(settings, url, `${field}.headers`, problems);
  const method = settings.method ?? (body === undefined ? 'GET' : 'POST');
  const format = settings.body_format ?? formatOf(body, headers['content-type']);
  if (
    body !== undefined &&
    !isRecord(body) &&
    format !== 'json' &&
    (typeof body !== 'string' || format === 'multipart')
  ) {
    problems.push({ field: `${field}.body`, message: `a ${format} body cannot be made of this. Write named fields` });
  }
  if (isRecord(body) && format === 'text')
    problems.push({ field: `${field}.body`, message: 'a text body is a string' });
  registerRequest({ url, headers, body }, making.credentials);

  const inUrl = placeholdersIn(settings.url.split('#')[0], `${field}.url`, allowed, problems);
  const inHeaders = placeholdersIn(headers, `${field}.headers`, allowed, problems);
  return {
    uses: new Set([...inUrl, ...inHeaders, ...placeholdersIn(body, `${field}.body`, allowed, problems)]),
    render(values) {
      const outgoing: Outgoing = {
        url: url && inUrl.length === 0 ? url : fillUrl(settings.url, values),
        method,
        headers: inHeaders.length === 0 ? Object.assign({}, headers) : fillHeaders(headers, values),
      };
      if (body === undefined) return outgoing;
      const rendered = renderBody(body, format, values, headers['content-type']);
      outgoing.headers['content-type'] = rendered.type;
      outgoing.body = rendered.body;
      return outgoing;
    },
  };
}

function headersOf(
  settings: RequestSettings,
  url: URL | undefined,
  field: string,
  problems: Problem[],
): Record<string, string> {
  const headers: Record<string, string> = { 'user-agent': `probegate/${VERSION}` };
  if (url?.username || url?.password) {
    headers.authorization = `Basic ${Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString('base64')}`;
  }
  for (const [name, written] of Object.entries(settings.headers ?? {})) {
    const value = String(written).trim();
    if (!HEADER_NAME.test(name) || UNFIT_FOR_HEADER.test(value)) {
      problems.push({ field: `${field}.${name}`, message: 'is not a valid header: look for a space or a line break' });
    }
    if (!SET_BY_TRANSPORT.test(name.toLowerCase())) headers[name.toLowerCase()] = asBytes(value);
  }
  return headers;
}

function fillUrl(template: string, values: Values): URL {
  const filled = fillText(template, values, percentEncode);
  if (DOT_SEGMENT.test(filled) && !DOT_SEGMENT.test(template)) {
    throw new TargetError('not-delivered', 'A path cannot carry "." or "..": the request would go elsewhere');
  }
  return new URL(filled);
}

function fillHeaders(headers: Record<string, string>, values: Values): Record<string, string> {
  const filled = Object.entries(headers).map(([name, template]) => {
    const value = fillText(template, values, (text) => {
      if (!UNFIT_FOR_HEADER.test(text)) return asBytes(text);
      // Any escape would be another payload, whose failure says nothing of this one.
      throw new TargetError('not-delivered', `The ${name} header cannot carry a line break or a control character`);
    });
    return [name, value];
  });
  return Object.fromEntries(filled.filter(([, value]) => value !== ''));
}

/** Headers are written a byte a character. */
function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}
