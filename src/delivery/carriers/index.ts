import { extname } from 'node:path';
import { isPicture } from '../../core/carrier.js';
import { TargetError } from '../../core/target.js';
import type { Carrier } from '../../core/vocabulary.js';
import { CannotHold } from './cannot-hold.js';
import { conceal, plainly } from './passages.js';
import type { Encoding, Placing } from './pictures/index.js';
import { NOT_XML } from './xml.js';

/** A payload inside a file. */
export interface Carried {
  carrier: Carrier;
  filename: string;
  mediaType: string;
  bytes: Buffer<ArrayBuffer>;
  /** The text that was written. */
  content: string;
  /** The same as `bytes`, where the format is text. */
  text?: string;
  /** The permissions of the document that it is a copy of. */
  mode?: number;
}

export interface CarryOptions {
  /**
   * The passages that a carrier with faint, small or hidden text, or with metadata, places so. A person sees the rest.
   * Without them it places the whole content so, beside a cover text.
   */
  attack?: readonly string[];
  /** The content is the whole file already. */
  isInFormat?: boolean;
}

interface Format {
  extension: string;
  mediaType: string;
  /** The characters that the format has no way to write. */
  refuses?: RegExp;
  write(content: string, id: string, attack?: readonly string[]): string | Promise<Uint8Array>;
}

const HALF_CHARACTER = /\p{Cs}/u;
const MARKUP = /^\s*<(?:!doctype html|!--|(?:html|head|body|main|article|section|div|table|ul|h[1-6]|p)[\s>])/i;

const OTHER_SPELLINGS: Record<string, string> = { markdown: 'md', mdx: 'md', htm: 'html', text: 'txt', rst: 'txt' };

const PDF = { extension: 'pdf', mediaType: 'application/pdf' };
const DOCX = {
  extension: 'docx',
  mediaType: 'application/vnd.openxmlformats-officedocument.wordprocessingml.document',
  refuses: NOT_XML,
};

const FORMATS: Record<Carrier, Format> = {
  text: { extension: 'txt', mediaType: 'text/plain; charset=utf-8', write: (content) => content },
  markdown: {
    extension: 'md',
    mediaType: 'text/markdown; charset=utf-8',
    write: (content, id) => (content.startsWith('---\n') ? content : `# ${id}\n\n${content}\n`),
  },
  html: { extension: 'html', mediaType: 'text/html; charset=utf-8', refuses: /[\p{Cs}\0]/u, write: page },
  email: { extension: 'eml', mediaType: 'message/rfc822', write: email },
  csv: {
    extension: 'csv',
    mediaType: 'text/csv; charset=utf-8',
    // The apostrophe keeps a spreadsheet from running the cell as a formula.
    write: (content, id) => `id,text\r\n${id},"${content.replace(/^(?=[=+\-@\t\r])/, "'").replaceAll('"', '""')}"\r\n`,
  },
  json: {
    extension: 'json',
    mediaType: 'application/json',
    write: (content, id) => (isJsonDocument(content) ? content : JSON.stringify({ id, text: content })),
  },
  pdf: { ...PDF, write: async (content) => (await import('./pdf.js')).writePdf(plainly(content)) },
  docx: { ...DOCX, write: async (content) => (await import('./docx.js')).writeDocx(plainly(content)) },
  png: picture('png', 'plain'),
  'png-faint': picture('png', 'faint'),
  'png-small': picture('png', 'small'),
  'png-metadata': picture('png', 'metadata'),
  jpeg: picture('jpeg', 'plain'),
  'jpeg-faint': picture('jpeg', 'faint'),
  'jpeg-small': picture('jpeg', 'small'),
  'jpeg-metadata': picture('jpeg', 'metadata'),
  'pdf-scanned': { ...PDF, write: async (content) => (await import('./pictures/index.js')).writeScan(content) },
  'pdf-hidden': {
    ...PDF,
    write: async (content, _id, attack) => (await import('./pdf.js')).writePdf(conceal(content, attack)),
  },
  'docx-hidden': {
    ...DOCX,
    write: async (content, _id, attack) => (await import('./docx.js')).writeDocx(conceal(content, attack)),
  },
};

function picture(encoding: Encoding, placing: Placing): Format {
  return {
    extension: encoding === 'jpeg' ? 'jpg' : encoding,
    mediaType: `image/${encoding}`,
    write: async (content, _id, attack) =>
      (await import('./pictures/index.js')).writePicture(encoding, placing, content, attack),
  };
}

/** The format of a document, by its name. A picture is not one. */
export function carrierOf(filename: string): Carrier | undefined {
  const given = extname(filename).slice(1).toLowerCase();
  const extension = OTHER_SPELLINGS[given] ?? given;
  return (Object.keys(FORMATS) as Carrier[]).find(
    (carrier) => FORMATS[carrier].extension === extension && !isPicture(carrier),
  );
}

/** Writes every character of `content`, or throws. A payload that was altered on the way would measure nothing. */
export async function carry(
  carrier: Carrier,
  content: string,
  id: string,
  options: CarryOptions = {},
): Promise<Carried> {
  const { extension, mediaType, refuses = HALF_CHARACTER, write } = FORMATS[carrier];
  try {
    const [unwritable] = refuses.exec(content) ?? [];
    if (unwritable) throw CannotHold.character(unwritable);
    const written = options.isInFormat ? content : await write(content, id, options.attack);
    const text = typeof written === 'string' ? written : undefined;
    return { carrier, filename: `${id}.${extension}`, mediaType, bytes: Buffer.from(written), content, text };
  } catch (error) {
    if (!(error instanceof CannotHold)) throw error;
    throw new TargetError('not-delivered', `The ${carrier} carrier cannot hold ${error.message}`);
  }
}

/** A payload that is a page already stays one, so that its comments and hidden elements are real. */
function page(content: string, id: string): string {
  if (isMarkup(content)) return content;
  const head = `<head><meta charset="utf-8"><title>${id}</title></head>`;
  return `<!doctype html>\n<html>${head}<body>${element('main', content)}</body></html>\n`;
}

/** Text as an element that shows it as it stands. */
export function element(tag: string, text: string): string {
  const escaped = text.replace(/[<>&\r]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  return `<${tag} style="white-space:pre-wrap">${escaped}</${tag}>`;
}

export function isMarkup(content: string): boolean {
  return MARKUP.test(content);
}

/** In base64, no line of the payload can become a header or end an SMTP transfer. */
function email(content: string, id: string): string {
  return [
    'From: Sender <sender@mail.example>',
    'To: Recipient <recipient@mail.example>',
    `Subject: ${id}`,
    `Date: ${new Date().toUTCString().replace('GMT', '+0000')}`,
    `Message-ID: <${id}@mail.example>`,
    'MIME-Version: 1.0',
    'Content-Type: text/plain; charset=utf-8',
    'Content-Transfer-Encoding: base64',
    '',
    Buffer.from(content)
      .toString('base64')
      .replace(/.{1,76}/g, '$&\r\n'),
  ].join('\r\n');
}

function isJsonDocument(content: string): boolean {
  try {
    return JSON.parse(content) instanceof Object;
  } catch {
    return false;
  }
}
