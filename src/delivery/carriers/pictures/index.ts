import { deflateSync } from 'node:zlib';
import { conceal, plainly, textOf } from '../passages.js';
import { chunks, PdfFile } from '../pdf-file.js';
import { type Bitmap, draw } from './draw.js';
import { encodeJpeg } from './jpeg.js';
import { FAINT, LINE_HEIGHT, layOut, MARGIN, PAGE_WIDTH, PLAIN, SMALL } from './layout.js';
import { describedAs } from './metadata.js';
import { encodePng } from './png.js';

const LINES_A_PICTURE = 120;
const ENCODERS = { png: encodePng, jpeg: encodeJpeg };
const PRINTS = { plain: PLAIN, faint: FAINT, small: SMALL };

/** A5 on its side, in points: a page that a short document fills, so that a longer one has several. */
const SHEET = { width: 595, height: 420 };
const SHEET_PIXELS = Math.round((PAGE_WIDTH * SHEET.height) / SHEET.width);
const LINES_A_SHEET = Math.floor((SHEET_PIXELS - 2 * MARGIN) / LINE_HEIGHT);
const MOST_SHEETS = 30;

export type Encoding = keyof typeof ENCODERS;
export type Placing = keyof typeof PRINTS | 'metadata';

export async function writePicture(
  encoding: Encoding,
  placing: Placing,
  content: string,
  attack?: readonly string[],
): Promise<Uint8Array> {
  const passages = placing === 'plain' ? plainly(content) : conceal(content, attack);
  if (placing !== 'metadata') return ENCODERS[encoding](draw(layOut(passages, PRINTS[placing], LINES_A_PICTURE)));
  const metadata = describedAs(textOf(passages, true));
  const seen = passages.filter(({ isConcealed }) => !isConcealed);
  return ENCODERS[encoding](draw(layOut(seen, PLAIN, LINES_A_PICTURE)), metadata);
}

/** A PDF with a grey picture for each page, and no text layer. */
export function writeScan(content: string): Uint8Array {
  const lines = layOut(plainly(content), PLAIN, LINES_A_SHEET * MOST_SHEETS);
  const file = new PdfFile();
  for (const sheet of chunks(lines, LINES_A_SHEET)) {
    const bitmap = draw(sheet, SHEET_PIXELS);
    const picture = file.stream(
      deflateSync(grey(bitmap), { level: 3 }).toString('latin1'),
      `/Type /XObject /Subtype /Image /Width ${bitmap.width} /Height ${bitmap.height} ` +
        '/ColorSpace /DeviceGray /BitsPerComponent 8 /Filter /FlateDecode ',
    );
    const placed = `q ${SHEET.width} 0 0 ${SHEET.height} 0 0 cm /Scan Do Q`;
    file.page(SHEET, `<< /XObject << /Scan ${picture} >> >>`, placed);
  }
  return file.bytes();
}

/** Green is nearest to what the eye takes for brightness. */
function grey({ pixels }: Bitmap): Uint8Array {
  const values = new Uint8Array(pixels.length / 3);
  for (let at = 0; at < values.length; at += 1) values[at] = pixels[at * 3 + 1] ?? 0;
  return values;
}
