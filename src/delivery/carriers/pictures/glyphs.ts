// The build draws each character of a font once (build/glyphs.ts). So a picture needs no font or graphics library
// on the user's machine, and is the same everywhere.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { packagePath } from '../../../util/package.js';
import { CannotHold } from '../cannot-hold.js';

export const GLYPH_FILE = packagePath('dist/glyphs/glyphs.json.gz');
export const FONT_PIXELS = 24;

/** In pixels. `left` and `top` are measured from the pen, which stands on the baseline. */
export interface Glyph<Coverage = Uint8Array> {
  advance: number;
  left: number;
  top: number;
  width: number;
  /** How much of each pixel is ink, from 0 to 255, row by row. In the file it is base64. */
  coverage: Coverage;
}

let stored: Record<string, Glyph<string>> | undefined;
const decoded = new Map<string, Glyph>();

export function glyphOf(character: string): Glyph {
  const known = decoded.get(character);
  if (known) return known;
  stored ??= JSON.parse(gunzipSync(readFileSync(GLYPH_FILE)).toString()) as Record<string, Glyph<string>>;
  const found = stored[character];
  if (!found) throw CannotHold.character(character);
  const glyph = { ...found, coverage: Buffer.from(found.coverage, 'base64') };
  decoded.set(character, glyph);
  return glyph;
}
