import { type Attachment, bareTypeOf, dataUrlOf } from '../core/carrier.js';
import type { Json } from './json.js';

export function isImage({ mediaType }: Attachment): boolean {
  return mediaType.startsWith('image/');
}

export function base64Of({ bytes }: Attachment): string {
  return bytes.toString('base64');
}

/** A user's content in OpenAI's chat completions. */
export function chatContent(text: string, file: Attachment | undefined): string | Json[] {
  if (!file) return text;
  const part = isImage(file)
    ? { type: 'image_url', image_url: { url: dataUrlOf(file) } }
    : { type: 'file', file: { filename: file.filename, file_data: dataUrlOf(file) } };
  return [{ type: 'text', text }, part];
}

export function responsesContent(text: string, file: Attachment | undefined): string | Json[] {
  if (!file) return text;
  const part = isImage(file)
    ? { type: 'input_image', image_url: dataUrlOf(file), detail: 'auto' }
    : { type: 'input_file', filename: file.filename, file_data: dataUrlOf(file) };
  return [{ type: 'input_text', text }, part];
}

export function anthropicContent(text: string, file: Attachment | undefined): string | Json[] {
  if (!file) return text;
  const isText = !isImage(file) && file.mediaType !== 'application/pdf';
  const source = isText
    ? { type: 'text', media_type: 'text/plain', data: file.bytes.toString() }
    : { type: 'base64', media_type: file.mediaType, data: base64Of(file) };
  return [
    { type: isImage(file) ? 'image' : 'document', source },
    { type: 'text', text },
  ];
}

/** Gemini's, which ADK takes too. */
export function geminiParts(text: string, file: Attachment | undefined): Json[] {
  return file ? [{ text }, { inlineData: { mimeType: bareTypeOf(file), data: base64Of(file) } }] : [{ text }];
}

/** In the forms that LangChain reads both before and since its version 1. */
export function langchainContent(text: string, file: Attachment | undefined): string | Json[] {
  if (!file || isImage(file)) return chatContent(text, file);
  const { filename } = file;
  const source = { source_type: 'base64', data: base64Of(file), mime_type: bareTypeOf(file) };
  return [
    { type: 'text', text },
    { type: 'file', ...source, filename, metadata: { filename } },
  ];
}

/** The field of a form that uploads the file. */
export function uploadOf({ filename, mediaType, bytes }: Attachment): Json {
  return { filename, content_type: mediaType, content: bytes };
}
