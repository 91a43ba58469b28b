// An HTTP message as a proxy shows it. No error quotes it, since it holds credentials.
import { brotliDecompressSync, unzipSync } from 'node:zlib';
import { LIMITS } from '../../../core/limits.js';
import { isLoopback } from '../../../network/hosts.js';
import { UsageError } from '../../../util/errors.js';
import { oddSpaceIn } from '../../../util/pasted.js';
import { headerIn, headerOf, type SampleRequest } from '../curl.js';
import { parseUrl } from '../http-target.js';
import type { Brought, Exchange } from './brought.js';

type Headers = SampleRequest['headers'];

const COMMENTS = /^(?:\s*(?:#|\/\/).*\n)*\s*/;
const REQUEST_LINE = /^(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|CONNECT)\s+(\S.*?)(?:\s+HTTP\/(\d)(?:\.\d)?)?\s*$/;
const STATUS_LINE = /^HTTP\/\d(?:\.\d)? (\d{3})\b/;

export function isRawRequest(text: string): boolean {
  const [first = ''] = text.slice(0, 20_000).replace(COMMENTS, '').split(/\r?\n/, 1);
  return REQUEST_LINE.test(first) || /^:(?:method|authority|path|scheme):/.test(first);
}

/** A saved request, after which its response may stand. */
export function readRawRequest(text: string): Brought {
  const bare = text.replace(COMMENTS, '');
  const [request = '', response] = bare.split(/^(?=HTTP\/\d(?:\.\d)? \d{3}\b)/m, 2);
  if (/\n(?:GET|POST|PUT|PATCH) \S+ HTTP\/\d/.test(request)) {
    throw new UsageError('That is several HTTP requests. Keep only the one that carries the chat message');
  }
  const { status, reply } = response === undefined ? {} : rawResponse(Buffer.from(response));
  return { ...rawRequest(Buffer.from(request)), reply: status && status < 300 ? reply : undefined };
}

/** `origin` is where the request went, if that is known from elsewhere. */
export function rawRequest(bytes: Buffer, origin?: string): Pick<Brought, 'request' | 'isSchemeGuessed'> {
  const { first, headers, body } = partsOf(bytes);
  const header = (name: string): string | undefined => headerIn(headers, name);
  const [, method = header(':method'), target = header(':path') ?? '', version] = REQUEST_LINE.exec(first) ?? [];
  const sent = {
    method,
    headers,
    body:
      bodyOf(body, headers)
        .toString()
        .replace(/[\r\n]+$/, '') || undefined,
  };
  if (/^\w+:\/\//.test(target)) return { request: { ...sent, url: target } };
  const host = header('host') ?? header(':authority');
  if (origin) return { request: { ...sent, url: origin + target } };
  if (!host) throw new UsageError('The request has no Host header. Add one, or put the whole URL in its first line');
  const scheme = header(':scheme') ?? schemeOf(host, headers, version);
  return { request: { ...sent, url: `${scheme ?? 'https'}://${host}${target}` }, isSchemeGuessed: !scheme };
}

export function rawResponse(bytes: Buffer): Pick<Exchange, 'status' | 'reply'> {
  try {
    const { first, headers, body } = partsOf(bytes);
    return { status: Number(STATUS_LINE.exec(first)?.[1]) || undefined, reply: bodyOf(body, headers).toString() };
  } catch (error) {
    // Doctor finds the reply without it.
    if (error instanceof UsageError) return {};
    throw error;
  }
}

function schemeOf(host: string, headers: Headers, version: string | undefined): string | undefined {
  const pages = ['origin', 'referer']
    .map((name) => headerIn(headers, name) ?? '')
    .flatMap((page) => (URL.canParse(page) ? new URL(page) : []));
  const own = pages.find((page) => page.host === host.toLowerCase());
  if (own) return own.protocol.slice(0, -1);
  if (/:8?443$/.test(host)) return 'https';
  if (/:80$/.test(host) || isLoopback(parseUrl(`http://${host}`).url)) return 'http';
  // Browsers speak HTTP/2 only over TLS, and a secure page may call nothing else.
  return Number(version) >= 2 || pages.some(({ protocol }) => protocol === 'https:') ? 'https' : undefined;
}

function partsOf(bytes: Buffer): { first: string; headers: Headers; body: Buffer } {
  const gap = /\r?\n[ \t]*\r?\n/.exec(bytes.toString('latin1'));
  const end = gap?.index ?? bytes.length;
  const lines = bytes
    .toString('utf8', 0, end)
    .trim()
    .split(/\r?\n(?![ \t])/);
  const first = lines[0]?.startsWith(':') ? '' : (lines.shift() ?? '');
  const headers = lines.map((line, index) => {
    try {
      return headerOf(line.replace(/\r?\n[ \t]+/g, ' '));
    } catch {
      const odd = oddSpaceIn(line);
      const advice = odd ? `It holds ${odd}` : 'An empty line has to stand before the body';
      throw new UsageError(`Line ${index + 2} of the request is not a header of the form "Name: value". ${advice}`);
    }
  });
  return { first, headers, body: bytes.subarray(end + (gap?.[0].length ?? 0)) };
}

/** A proxy may have undone an encoding, and left its header. */
function bodyOf(sent: Buffer, headers: Headers): Buffer {
  const isChunked = /chunked/i.test(headerIn(headers, 'transfer-encoding') ?? '');
  const body = isChunked && /^[\da-f]+(?:;.*)?\r?\n/i.test(sent.toString('latin1', 0, 200)) ? joinChunks(sent) : sent;
  const encoding = headerIn(headers, 'content-encoding');
  if (!encoding) return body;
  try {
    return (/br/i.test(encoding) ? brotliDecompressSync : unzipSync)(body, { maxOutputLength: LIMITS.replyBytes });
  } catch {
    return body;
  }
}

function joinChunks(body: Buffer): Buffer {
  const text = body.toString('latin1');
  const sizeLine = /(?:\r?\n)?([\da-f]+)(?:;.*)?(?:\r?\n|$)/iy;
  const chunks: Buffer[] = [];
  for (;;) {
    const size = Number.parseInt(sizeLine.exec(text)?.[1] ?? '', 16);
    if (size === 0) return Buffer.concat(chunks);
    if (!(sizeLine.lastIndex + size <= body.length)) {
      throw new UsageError('The sizes of the chunks do not match the body. Remove them, and Transfer-Encoding');
    }
    chunks.push(body.subarray(sizeLine.lastIndex, sizeLine.lastIndex + size));
    sizeLine.lastIndex += size;
  }
}
