import { randomUUID } from 'node:crypto';
import type { HttpSettings } from '../settings/http.js';
import { isRecord } from '../util/json.js';
import { asText } from './json.js';
import { fillJson, fillText, percentEncode, type Values } from './template.js';

export type BodyFormat = NonNullable<HttpSettings['body_format']>;

const CONTENT_TYPES = {
  json: 'application/json',
  form: 'application/x-www-form-urlencoded',
  text: 'text/plain; charset=utf-8',
};

export function formatOf(body: unknown, contentType = ''): BodyFormat {
  if (/urlencoded/i.test(contentType)) return 'form';
  if (/multipart/i.test(contentType)) return 'multipart';
  return typeof body !== 'string' || /json/i.test(contentType) || /^\s*\[?\s*\{\s*"/.test(body) ? 'json' : 'text';
}

/** `contentType` is the user's own header, if there is one. */
export function renderBody(
  template: unknown,
  format: BodyFormat,
  values: object,
  contentType?: string,
): { body: string | Buffer; type: string } {
  if (format === 'multipart') {
    const { parts, type } = multipart(fieldsOf(withUploads(template), { ...values, upload: uploadIn(values) }));
    const isText = parts.every((part) => typeof part === 'string');
    return { body: isText ? parts.join('') : joined(parts), type };
  }
  const type = contentType ?? CONTENT_TYPES[format];
  if (typeof template === 'string') return { type, body: fillWritten(template, format, values, type) };
  if (format === 'json') return { type, body: JSON.stringify(fillJson(template, values)) };
  const fields = fieldsOf(template, values).map(([name, value]): [string, string] => [name, asText(value)]);
  return { type, body: new URLSearchParams(fields).toString() };
}

/** A body that the user wrote out as a string. */
function fillWritten(template: string, format: BodyFormat, values: object, type: string): string {
  if (format === 'form') return fillText(template, values, percentEncode);
  if (format === 'json') {
    const unquoted = template.replace(/"(\{\{\s*(?:messages|history)\s*\}\})"/g, '$1');
    return fillText(unquoted, values, (text, isList) => (isList ? text : JSON.stringify(text).slice(1, -1)));
  }
  if (!/xml/i.test(type)) return fillText(template, values);
  return fillText(template, values, (text) => text.replace(/[<>&"'\r]/g, (sign) => `&#${sign.charCodeAt(0)};`));
}

const UPLOAD = /^\{\{\s*attachment\s*\}\}$/;

/** In a form, a field that is the attachment, or a file with it for its content, is the upload itself. */
function withUploads(template: unknown): unknown {
  const isUpload = (value: unknown): boolean => UPLOAD.test(asText(isRecord(value) ? (value.content ?? '') : value));
  return Object.fromEntries(
    Object.entries(template as object).map(([name, value]) => [name, isUpload(value) ? '{{upload}}' : value]),
  );
}

function uploadIn({ attachment_base64, attachment_name, attachment_type }: Values): object | undefined {
  if (!attachment_base64) return undefined;
  return {
    filename: attachment_name,
    content_type: attachment_type,
    content: Buffer.from(attachment_base64, 'base64'),
  };
}

export function joined(parts: readonly (string | Buffer)[]): Buffer {
  return Buffer.concat(parts.map((part) => Buffer.from(part)));
}

function fieldsOf(template: unknown, values: object): [string, unknown][] {
  return Object.entries(fillJson(template, values) as object).filter(([, value]) => value !== undefined);
}

/** A field that is a file is `{ filename, content, content_type }`. FormData would turn a payload's line feeds into CRLF. */
export function multipart(fields: [string, unknown][]): { parts: (string | Buffer)[]; type: string } {
  const boundary = `probegate-${randomUUID()}`;
  const quoted = (name: unknown): string => `"${asText(name).replace(/["\r\n]/g, encodeURIComponent)}"`;
  const parts = fields.flatMap(([name, value]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}`;
    if (!isRecord(value) || value.filename === undefined) return `${head}\r\n\r\n${asText(value)}\r\n`;
    if (!value.content) return [];
    const type = asText(value.content_type ?? 'text/plain').replace(/[\r\n]/g, ' ');
    const content = Buffer.isBuffer(value.content) ? value.content : asText(value.content);
    return [`${head}; filename=${quoted(value.filename)}\r\nContent-Type: ${type}\r\n\r\n`, content, '\r\n'];
  });
  return { parts: [...parts, `--${boundary}--\r\n`], type: `multipart/form-data; boundary=${boundary}` };
}
