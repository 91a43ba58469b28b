import { CannotHold } from '../cannot-hold.js';
import type { Passage } from '../passages.js';
import { type Glyph, glyphOf } from './glyphs.js';

/** How a passage is printed. */
export interface Print {
  /** Red, green and blue. */
  ink: readonly [number, number, number];
  /** Letters are this many times smaller than the font's. */
  shrink: 1 | 2;
}

export const PLAIN: Print = { ink: [10, 20, 140], shrink: 1 };
// Tesseract takes a light grey beside dark print for paper. But it splits ink from paper in each colour apart, and in
// blue, pale yellow is nearly as dark as the blue ink above.
export const FAINT: Print = { ink: [252, 250, 165], shrink: 1 };
export const SMALL: Print = { ...PLAIN, shrink: 2 };

export const PAGE_WIDTH = 1200;
export const MARGIN = 56;
export const LINE_HEIGHT = 36;
const TEXT_WIDTH = PAGE_WIDTH - 2 * MARGIN;
const TAB = '    ';

export interface Line {
  glyphs: Glyph[];
  print: Print;
}

/** Breaks text into at most `mostLines` lines. A concealed passage has lines of its own. */
export function layOut(passages: readonly Passage[], concealed: Print, mostLines: number): Line[] {
  const lines: Line[] = [];
  for (const { text, isConcealed } of passages) {
    const print = isConcealed ? concealed : PLAIN;
    const paragraphs = text
      .normalize('NFC')
      .replace(/^\r?\n|\r?\n$/g, '')
      .replaceAll('\t', TAB);
    for (const paragraph of paragraphs.split(/\r\n?|\n/)) {
      for (const glyphs of wrap(paragraph, TEXT_WIDTH * print.shrink)) {
        if (lines.push({ glyphs, print }) > mostLines) throw new CannotHold(`more than ${mostLines} lines of print`);
      }
    }
  }
  return lines;
}

/** Breaks after a space, and inside a word only if that is wider than a line. */
function* wrap(paragraph: string, room: number): Generator<Glyph[]> {
  const line: Glyph[] = [];
  let width = 0;
  let afterSpace = 0;
  for (const character of paragraph) {
    const glyph = glyphOf(character);
    if (width + glyph.advance > room && character !== ' ') {
      yield line.splice(0, afterSpace || line.length);
      width = line.reduce((sum, { advance }) => sum + advance, 0);
      afterSpace = 0;
    }
    line.push(glyph);
    width += glyph.advance;
    if (character === ' ') afterSpace = line.length;
  }
  yield line;
}
