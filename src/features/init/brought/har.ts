import { at, type Json, records, string } from '../../../wire/json.js';
import { type Field, headerIn, type SampleRequest } from '../curl.js';
import type { Exchange } from './brought.js';

export function isHar(value: unknown): boolean {
  return Array.isArray(at(value, 'log', 'entries'));
}

export function harExchanges(har: unknown): Exchange[] {
  return records(at(har, 'log', 'entries')).map(({ request, response, _webSocketMessages }) => {
    const headers = pairsOf(at(request, 'headers'));
    const cookies = pairsOf(at(request, 'cookies')).map((pair) => pair.join('='));
    const type = string(at(request, 'postData', 'mimeType'));
    if (cookies.length > 0 && !headerIn(headers, 'cookie')) headers.push(['Cookie', cookies.join('; ')]);
    if (type && !headerIn(headers, 'content-type')) headers.push(['Content-Type', type]);
    const url = string(at(request, 'url'));
    const frames = records(_webSocketMessages);
    if (/^wss?:/.test(url)) return ofSocket(url, headers, frames);
    const body = bodyOf(at(request, 'postData'), headerIn(headers, 'content-type') ?? '');
    return {
      request: { url, method: string(at(request, 'method')).toUpperCase() || undefined, headers, body },
      status: Number(at(response, 'status')) || undefined,
      reply: textOf(at(response, 'content')) || undefined,
    };
  });
}

/** Beside the messages, a client sends short frames of its own, such as pings. */
function ofSocket(url: string, headers: SampleRequest['headers'], frames: Json[]): Exchange {
  const sent = frames.flatMap(({ type, data }) => (type === 'send' ? string(data) : []));
  const body = sent.findLast((data) => /\p{L} \p{L}/u.test(data)) ?? sent.at(-1);
  return { request: { url, headers: headers.filter(([name]) => !/^upgrade$/i.test(name)), body } };
}

function pairsOf(list: unknown): [string, string][] {
  return records(list).map(({ name, value }) => [string(name), string(value)]);
}

function textOf(content: unknown): string {
  const text = string(at(content, 'text'));
  return at(content, 'encoding') === 'base64' ? Buffer.from(text, 'base64').toString() : text;
}

function bodyOf(posted: unknown, type: string): SampleRequest['body'] {
  const params = records(at(posted, 'params'));
  const text = textOf(posted);
  if (text || params.length === 0) return text || undefined;
  if (!/multipart/i.test(type)) return new URLSearchParams(pairsOf(params)).toString();
  return params.map(
    ({ name, value, fileName, contentType }): Field => [
      string(name),
      fileName ? { filename: string(fileName), content_type: string(contentType) || undefined } : string(value),
    ],
  );
}
