import { LIMITS } from '../../core/limits.js';
import type { HookSettings } from '../../settings/delivery.js';
import { UsageError } from '../../util/errors.js';
import { joined, multipart, renderBody } from '../../wire/body.js';
import { decoderFor } from '../../wire/bytes.js';
import { httpFailure } from '../../wire/http-failure.js';
import { fillText, percentEncode } from '../../wire/template.js';
import { type DeliveryEnvironment, fetchFor } from '../environment.js';
import { checkPlaceholders, type Hook, type HookInput, type Vocabulary, valuesOf } from './hook.js';

const FILE = /^\{\{\s*file\s*\}\}$/;
const WRITTEN_JSON = /^\s*(?:\[|\{(?!\{))/;

/** The application knows nothing of what the hook named. */
export class NotFound extends Error {}

export function httpHook(
  settings: HookSettings & { url: string },
  field: string,
  { names, contents }: Vocabulary,
  environment: DeliveryEnvironment,
): Hook {
  const { url, method = 'POST', headers = {}, body, form } = settings;
  const refuse = (key: string, message: string): UsageError => new UsageError([{ field: `${field}.${key}`, message }]);
  const isUpload = (value: unknown): boolean => contents.length > 0 && typeof value === 'string' && FILE.test(value);
  if (/^[^/]*\/\/[^/?]*\{\{/.test(url)) throw refuse('url', 'cannot have a placeholder in its host');
  if (body !== undefined && form) throw refuse('form', 'cannot go with `body`. Keep one');
  if (method === 'GET' && (body ?? form) !== undefined) throw refuse('method', 'must be POST to send a body');
  checkPlaceholders(url, `${field}.url`, names);
  checkPlaceholders(headers, `${field}.headers`, names);
  for (const [key, parts] of Object.entries({ body: [body], form: Object.values(form ?? {}) })) {
    const filled = parts.filter((part) => !isUpload(part));
    checkPlaceholders(filled, `${field}.${key}`, [...names, ...contents]);
  }
  const send = fetchFor(settings, field, environment);

  return async (input, signal) => {
    // A field without a value is sent empty, and not left out.
    const values = Object.fromEntries(Object.entries(valuesOf(input)).map(([name, value]) => [name, value ?? '']));
    const sent = bodyOf(settings, input, values);
    const all = new Headers(Object.entries(headers).map(([name, value]) => [name, fillText(value, values)]));
    if (sent && (form || !all.has('content-type'))) all.set('content-type', sent.type);
    const response = await send(fillText(url, values, percentEncode), {
      method,
      headers: [...all],
      body: sent?.bytes,
      signal,
    });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > LIMITS.replyBytes) throw new Error(`its answer is larger than ${LIMITS.replyBytes / 2 ** 20} MiB`);
      chunks.push(chunk);
    }
    const text = decoderFor(response.headers.get('content-type') ?? '').decode(Buffer.concat(chunks));
    if (response.ok) return text;
    const failure = httpFailure(response.status, text, response.headers.get('retry-after') ?? undefined);
    throw [404, 410].includes(response.status) ? new NotFound(failure.message) : failure;
  };
}

function bodyOf(
  { body, form }: HookSettings,
  { file }: HookInput,
  values: object,
): { type: string; bytes: Buffer } | undefined {
  if (form) {
    const upload = file && { filename: file.filename, content_type: file.mediaType, content: file.bytes };
    const fieldOf = (value: string): unknown => (upload && FILE.test(value) ? upload : fillText(value, values));
    const { parts, type } = multipart(Object.entries(form).map(([name, value]) => [name, fieldOf(value)]));
    return { type, bytes: joined(parts) };
  }
  if (body === undefined) return undefined;
  if (file && typeof body === 'string' && FILE.test(body)) return { type: file.mediaType, bytes: file.bytes };
  // Any other string is sent as a JSON string.
  const template = typeof body === 'string' && !WRITTEN_JSON.test(body) ? JSON.stringify(body) : body;
  const rendered = renderBody(template, 'json', values);
  return { type: rendered.type, bytes: Buffer.from(rendered.body) };
}
