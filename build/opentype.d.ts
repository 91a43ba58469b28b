// The published types bring in those of the DOM, which clash with Node's.
declare module 'opentype.js' {
  export interface Outline {
    advanceWidth: number;
    getPath(
      x: number,
      y: number,
      size: number,
    ): {
      getBoundingBox(): { x1: number; y1: number; x2: number; y2: number };
      toSVG(decimals: number): string;
    };
  }
  export interface Font {
    unitsPerEm: number;
    charToGlyphIndex(character: string): number;
    charToGlyph(character: string): Outline;
  }
  export function parse(file: ArrayBuffer): Font;
}
