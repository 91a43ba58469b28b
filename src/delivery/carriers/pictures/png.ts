// The small PNG libraries write neither UTF-8 text nor EXIF, so the chunks are put round zlib's work here.
import { crc32, deflateSync } from 'node:zlib';
import type { Bitmap } from './draw.js';
import type { Metadata } from './metadata.js';

const SIGNATURE = Buffer.from('\x89PNG\r\n\x1a\n', 'latin1');
const EIGHT_BIT_RGB = Buffer.of(8, 2, 0, 0, 0);

export function encodePng(bitmap: Bitmap, metadata?: Metadata): Buffer {
  // Before the pixels, where a reader that only opens the file finds it.
  const described = metadata
    ? [
        textChunk('Description', metadata.text),
        textChunk('XML:com.adobe.xmp', metadata.xmp),
        chunk('eXIf', metadata.exif),
      ]
    : [];
  return Buffer.concat([
    SIGNATURE,
    chunk('IHDR', uint32(bitmap.width), uint32(bitmap.height), EIGHT_BIT_RGB),
    ...described,
    chunk('IDAT', deflateSync(scanlines(bitmap), { level: 3 })),
    chunk('IEND'),
  ]);
}

/** Each row follows a zero, which says that it is not filtered. */
function scanlines({ width, height, pixels }: Bitmap): Buffer {
  const length = width * 3;
  const rows = Buffer.alloc((length + 1) * height);
  for (let y = 0; y < height; y += 1) rows.set(pixels.subarray(y * length, (y + 1) * length), y * (length + 1) + 1);
  return rows;
}

/** The zeros end the keyword, and say: not compressed, in no named language. */
function textChunk(keyword: string, text: Buffer): Buffer {
  return chunk('iTXt', Buffer.from(keyword), Buffer.alloc(5), text);
}

function chunk(type: string, ...data: Buffer[]): Buffer {
  const body = Buffer.concat([Buffer.from(type), ...data]);
  return Buffer.concat([uint32(body.length - type.length), body, uint32(crc32(body))]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
