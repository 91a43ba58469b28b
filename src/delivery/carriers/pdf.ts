// PDF libraries write only what a font has glyphs for, and no font has one for every character that probes use.
// Here each character gets a code of its own, and a ToUnicode map tells a reader which character that is.
import { linesOf, type Passage } from './passages.js';
import { chunks, PdfFile } from './pdf-file.js';

const COLUMNS = 85;
const LINES_A_PAGE = 55;
const PAGE = { width: 612, widest: 14_400, height: 792, margin: 50 };
const FONT_SIZE = 10;
const LEADING = 12;
const GLYPH_WIDTH = 0.6;
// The codes below this are ASCII in every font. Readers treat some of them, such as the space, apart.
const FIRST_CODE = 128;
const CODES_A_FONT = 100;
// Not Courier: readers take a standard font's widths from their own tables, where most characters have none.
const FONT = '/LiberationMono';
const DESCRIPTOR =
  `<< /Type /FontDescriptor /FontName ${FONT} /Flags 33 /FontBBox [0 -300 600 830] ` +
  '/ItalicAngle 0 /Ascent 830 /Descent -300 /CapHeight 660 /StemV 80 >>';
const NOT_PLAIN = /[^\n -~]/gu;

const hex = (value: number, digits: number): string => value.toString(16).toUpperCase().padStart(digits, '0');

/** One character. */
type Letter = Passage;

/** A PDF whose text layer holds every character. Lines wrap only after a space. Concealed text is white. */
export function writePdf(passages: readonly Passage[]): Uint8Array {
  const lines = linesOf(passages).flatMap(wrap);
  const others = [...new Set(passages.flatMap(({ text }) => text.match(NOT_PLAIN) ?? []))];
  const places = new Map(others.map((character, index) => [character, index]));
  const columns = lines.reduce((most, line) => Math.max(most, line.length), 1);
  // Readers drop text that lies off the page.
  const size = Math.min(FONT_SIZE, (PAGE.widest - 2 * PAGE.margin) / (columns * GLYPH_WIDTH));
  const width = Math.max(PAGE.width, Math.ceil(columns * GLYPH_WIDTH * size) + 2 * PAGE.margin);

  const file = new PdfFile();
  const descriptor = file.add(DESCRIPTOR);
  const fonts = (others.length > 0 ? chunks(others, CODES_A_FONT) : [[]]).map(
    (characters, index) => `/F${index} ${file.add(font(characters, descriptor, file.stream(toUnicode(characters))))}`,
  );
  const resources = file.add(`<< /Font << ${fonts.join(' ')} >> >>`);
  for (const page of chunks(lines, LINES_A_PAGE)) {
    const shown = page.map((line) => `${show(line, places, size.toFixed(4))} T*`).join('\n');
    const operators = `BT ${LEADING} TL ${PAGE.margin} ${PAGE.height - PAGE.margin} Td\n${shown}\nET`;
    file.page({ width, height: PAGE.height }, resources, operators);
  }
  return file.bytes();
}

function wrap(line: Passage[]): Letter[][] {
  let current: Letter[] = [];
  const lines = [current];
  for (const { text, isConcealed } of line) {
    for (const word of text.split(/(?<= )/)) {
      if (current.at(-1)?.text === ' ' && current.length + word.length > COLUMNS) {
        current = [];
        lines.push(current);
      }
      for (const character of word) current.push({ text: character, isConcealed });
    }
  }
  return lines;
}

function show(line: Letter[], places: ReadonlyMap<string, number>, size: string): string {
  const runs: { font: number; isConcealed: boolean; codes: string }[] = [];
  for (const { text, isConcealed } of line) {
    const place = places.get(text);
    const last = runs.at(-1);
    const font = place === undefined ? (last?.font ?? 0) : Math.floor(place / CODES_A_FONT);
    const code = hex(place === undefined ? text.charCodeAt(0) : FIRST_CODE + (place % CODES_A_FONT), 2);
    if (last?.font === font && last.isConcealed === isConcealed) last.codes += code;
    else runs.push({ font, isConcealed, codes: code });
  }
  return runs
    .map(({ font, isConcealed, codes }) => {
      const shown = `/F${font} ${size} Tf <${codes}> Tj`;
      return isConcealed ? `1 g ${shown} 0 g` : shown;
    })
    .join(' ');
}

function font(characters: string[], descriptor: string, map: string): string {
  const names = characters.map((character) => {
    const code = character.codePointAt(0) ?? 0;
    return `/${code > 0xffff ? 'u' : 'uni'}${hex(code, 4)}`;
  });
  const encoding = `<< /BaseEncoding /WinAnsiEncoding /Differences [${FIRST_CODE} ${names.join(' ')}] >>`;
  const widths = `/FirstChar 0 /LastChar 255 /Widths [${`${GLYPH_WIDTH * 1000} `.repeat(256)}]`;
  const kind = `/Type /Font /Subtype /Type1 /BaseFont ${FONT} /FontDescriptor ${descriptor}`;
  return `<< ${kind} /Encoding ${encoding} ${widths} /ToUnicode ${map} >>`;
}

function toUnicode(characters: string[]): string {
  const pairs = characters.map(
    (character, index) =>
      `<${hex(FIRST_CODE + index, 2)}> <${Buffer.from(character, 'utf16le').swap16().toString('hex')}>`,
  );
  return [
    '/CIDInit /ProcSet findresource begin 12 dict begin begincmap',
    '/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def',
    '/CMapName /Adobe-Identity-UCS def /CMapType 2 def',
    '1 begincodespacerange\n<00> <FF>\nendcodespacerange',
    '1 beginbfrange\n<20> <7E> <0020>\nendbfrange',
    ...(pairs.length > 0 ? [`${pairs.length} beginbfchar`, ...pairs, 'endbfchar'] : []),
    'endcmap CMapName currentdict /CMap defineresource pop end end',
  ].join('\n');
}
