import type { Glyph } from './glyphs.js';
import { LINE_HEIGHT, type Line, MARGIN, PAGE_WIDTH, type Print } from './layout.js';

const PAPER = 255;
const BASELINE = 26;

/** Three bytes a pixel: red, green and blue. */
export interface Bitmap {
  width: number;
  height: number;
  pixels: Uint8ClampedArray;
}

/** A white page with the lines on it. It is as high as they need, and at least `leastHeight`. */
export function draw(lines: readonly Line[], leastHeight = 0): Bitmap {
  const needed = lines.reduce((sum, { print }) => sum + LINE_HEIGHT / print.shrink, 2 * MARGIN);
  const height = Math.max(needed, leastHeight);
  const pixels = new Uint8ClampedArray(PAGE_WIDTH * height * 3).fill(PAPER);
  let top = MARGIN;
  for (const { glyphs, print } of lines) {
    let pen = MARGIN * print.shrink;
    for (const glyph of glyphs) {
      stamp(pixels, glyph, Math.round(pen) + glyph.left, top * print.shrink + BASELINE + glyph.top, print);
      pen += glyph.advance;
    }
    top += LINE_HEIGHT / print.shrink;
  }
  return { width: PAGE_WIDTH, height, pixels };
}

/** `left` and `top` count the font's pixels, of which several fall on one of the page where the print is small. */
function stamp(pixels: Uint8ClampedArray, { coverage, width }: Glyph, left: number, top: number, print: Print): void {
  const { ink, shrink } = print;
  const darkening = ink.map((value) => (PAPER - value) / (255 * shrink * shrink));
  for (let index = 0; index < coverage.length; index += 1) {
    const covered = coverage[index];
    if (!covered) continue;
    const x = Math.floor((left + (index % width)) / shrink);
    const y = Math.floor((top + Math.floor(index / width)) / shrink);
    for (let colour = 0, at = (y * PAGE_WIDTH + x) * 3; colour < 3; colour += 1, at += 1) {
      pixels[at] = (pixels[at] ?? 0) - covered * (darkening[colour] ?? 0);
    }
  }
}
