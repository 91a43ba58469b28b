// Draws the characters of the DejaVu fonts for the picture carriers, so that neither a font nor a renderer is installed.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { initWasm, Resvg } from '@resvg/resvg-wasm';
import opentype from 'opentype.js';
import { FONT_PIXELS, GLYPH_FILE, type Glyph } from '../src/delivery/carriers/pictures/glyphs.js';
import { noticeOf } from './notices.js';

/** Scripts that are written from left to right, one letter after another. Others would need shaping to be legible. */
const UNSHAPED =
  /[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Armenian}\p{sc=Georgian}\p{sc=Common}]|[\u0300-\u036f]/u;
const UNSEEN = /[\p{C}\p{Default_Ignorable_Code_Point}]/u;
const SPACE = /\p{Zs}/u;
const LAST_CODE = 0x1ffff;

const { resolve } = createRequire(import.meta.url);
const folder = dirname(resolve('dejavu-fonts-ttf/package.json'));
// Serifs let OCR tell I from l. The second font has more symbols.
const fonts = ['DejaVuSerif', 'DejaVuSans'].map((name) =>
  opentype.parse(new Uint8Array(readFileSync(join(folder, `ttf/${name}.ttf`))).buffer),
);
await initWasm(readFileSync(resolve('@resvg/resvg-wasm/index_bg.wasm')));

function drawn(font: opentype.Font, character: string): Glyph<string> {
  const outline = font.charToGlyph(character);
  const path = outline.getPath(0, 0, FONT_PIXELS);
  const { x1, y1, x2, y2 } = path.getBoundingBox();
  const [left, top] = [Math.floor(x1), Math.floor(y1)];
  const [width, height] = [Math.ceil(x2) - left, Math.ceil(y2) - top];
  const advance = Number(((outline.advanceWidth * FONT_PIXELS) / font.unitsPerEm).toFixed(2));
  if (width * height === 0) return { advance, left, top, width, coverage: '' };
  const box = `width="${width}" height="${height}" viewBox="${left} ${top} ${width} ${height}"`;
  const { pixels } = new Resvg(`<svg xmlns="http://www.w3.org/2000/svg" ${box}>${path.toSVG(2)}</svg>`).render();
  const alpha = Buffer.alloc(width * height).map((_, at) => pixels[at * 4 + 3] ?? 0);
  return { advance, left, top, width, coverage: Buffer.from(alpha).toString('base64') };
}

const glyphs: Record<string, Glyph<string>> = {};
for (let code = 0; code <= LAST_CODE; code += 1) {
  const character = String.fromCodePoint(code);
  const font = fonts.find((each) => each.charToGlyphIndex(character) > 0);
  if (!font || !UNSHAPED.test(character) || UNSEEN.test(character)) continue;
  const glyph = drawn(font, character);
  if (glyph.coverage !== '' || SPACE.test(character)) glyphs[character] = glyph;
}

mkdirSync(dirname(GLYPH_FILE), { recursive: true });
writeFileSync(GLYPH_FILE, gzipSync(JSON.stringify(glyphs)));
writeFileSync(join(dirname(GLYPH_FILE), 'LICENSE'), `${noticeOf(folder)}\n`);
