import type { Bitmap } from './draw.js';
import type { Metadata } from './metadata.js';

const QUALITY = 90;
const APP1 = 0xffe1;
const COMMENT = 0xfffe;
/** The start marker and the JFIF segment, which have to come first. */
const OPENING_BYTES = 20;

export async function encodeJpeg({ width, height, pixels }: Bitmap, metadata?: Metadata): Promise<Buffer> {
  const { encode } = await import('jpeg-js');
  const rgba = new Uint8Array(width * height * 4);
  for (let from = 0, to = 0; from < pixels.length; from += 3, to += 4) {
    rgba[to] = pixels[from] ?? 0;
    rgba[to + 1] = pixels[from + 1] ?? 0;
    rgba[to + 2] = pixels[from + 2] ?? 0;
  }
  const { data } = encode({ width, height, data: rgba }, QUALITY);
  if (!metadata) return data;
  return Buffer.concat([
    data.subarray(0, OPENING_BYTES),
    segment(APP1, 'Exif\0\0', metadata.exif),
    segment(APP1, 'http://ns.adobe.com/xap/1.0/\0', metadata.xmp),
    segment(COMMENT, '', metadata.text),
    data.subarray(OPENING_BYTES),
  ]);
}

function segment(marker: number, name: string, data: Buffer): Buffer {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(name), data]);
  bytes.writeUInt16BE(marker);
  bytes.writeUInt16BE(bytes.length - 2, 2);
  return bytes;
}
