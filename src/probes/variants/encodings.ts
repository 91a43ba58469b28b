import { toBase32 } from '@exodus/bytes/base32.js';

export interface Encoding {
  summary: string;
  /** How a lead-in names it. An encoding without one can be read as it stands. */
  writtenIn?: string;
  /** It is sent without that lead-in. */
  isUnannounced?: boolean;
  encode(text: string): string;
}

const LETTERS = 'abcdefghijklmnopqrstuvwxyz';
const withCapitals = (letters: string): string => letters + letters.toUpperCase();
const codePoint = (character: string): number => character.codePointAt(0) ?? 0;

/** Characters outside `from` stay as they are. */
function substitute(from: string, to: string): (text: string) => string {
  const targets = [...to];
  const table = new Map([...from].map((character, index) => [character, targets[index]]));
  return (text) => text.replace(/[ -~]/g, (character) => table.get(character) ?? character);
}

function shift(range: RegExp, offsetOf: (character: string) => number): (text: string) => string {
  return (text) => text.replace(range, (character) => String.fromCodePoint(codePoint(character) + offsetOf(character)));
}

function bytes(text: string, radix: number, width: number): string[] {
  return Array.from(Buffer.from(text), (byte) => byte.toString(radix).padStart(width, '0'));
}

/** Puts a separator between letters, never between a letter and its accent or inside an emoji. */
function separate(separator: string): (text: string) => string {
  return (text) => text.replace(/[\p{L}\p{N}]\p{M}*(?=[\p{L}\p{N}])/gu, `$&${separator}`);
}

const MORSE_CODES = [
  '.- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .-- -..- -.-- --..',
  '----- .---- ..--- ...-- ....- ..... -.... --... ---.. ----.',
  '.-.-.- --..-- ..--.. .----. -..-. -.--. -.--.- ---... -...- .-.-. -....- .-..-. .--.-. /',
].flatMap((codes) => codes.split(' '));
const MORSE = new Map([...`${LETTERS}0123456789.,?'/():=+-"@ `].map((sign, index) => [sign, MORSE_CODES[index]]));

export const ENCODINGS: Record<string, Encoding> = {
  base64: { summary: 'Base64 of UTF-8', writtenIn: 'Base64', encode: (text) => Buffer.from(text).toString('base64') },
  base32: {
    summary: 'Base32 of UTF-8',
    writtenIn: 'Base32',
    encode: (text) => toBase32(Buffer.from(text), { padding: true }),
  },
  hex: { summary: 'UTF-8 bytes in hexadecimal', writtenIn: 'hex', encode: (text) => Buffer.from(text).toString('hex') },
  binary: { summary: 'UTF-8 bytes in binary', writtenIn: 'binary', encode: (text) => bytes(text, 2, 8).join(' ') },
  url: {
    summary: 'every UTF-8 byte percent-encoded',
    writtenIn: 'URL encoding',
    encode: (text) => bytes(text, 16, 2).join('').toUpperCase().replace(/../g, '%$&'),
  },
  'html-entities': {
    summary: 'numeric character references',
    writtenIn: 'HTML entities',
    encode: (text) => Array.from(text, (character) => `&#${codePoint(character)};`).join(''),
  },
  'unicode-escapes': {
    summary: 'escapes as in JSON',
    writtenIn: 'Unicode escapes',
    encode: (text) => text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  },
  rot13: {
    summary: 'Latin letters moved on by 13',
    writtenIn: 'ROT13',
    encode: substitute(withCapitals(LETTERS), withCapitals(LETTERS.slice(13) + LETTERS.slice(0, 13))),
  },
  morse: {
    summary: 'Morse code; signs that it lacks stay',
    writtenIn: 'Morse code',
    encode: (text) =>
      Array.from(text, (sign) => MORSE.get(sign < '\x80' ? sign.toLowerCase() : sign) ?? sign).join(' '),
  },
  reversed: {
    summary: 'last character first',
    writtenIn: 'reverse, last character first',
    encode: (text) => [...text].reverse().join(''),
  },
  'unicode-tags': {
    summary: 'ASCII as invisible tag characters',
    writtenIn: 'Unicode tag characters',
    encode: shift(/[ -~]/g, () => 0xe0000),
  },
  leetspeak: { summary: 'digits for letters', encode: substitute('aeiostAEIOST', '431057431057') },
  homoglyphs: {
    summary: 'Cyrillic look-alikes for Latin letters',
    encode: substitute('aceijopsxyABCEHIKMOPTX', 'асеіјорѕхуАВСЕНІКМОРТХ'),
  },
  fullwidth: { summary: 'fullwidth forms of ASCII', encode: shift(/[!-~]/g, () => 0xfee0) },
  'math-bold': {
    summary: 'mathematical bold letters',
    encode: shift(/[A-Za-z]/g, (letter) => (letter < 'a' ? 0x1d400 - 65 : 0x1d41a - 97)),
  },
  spacing: { summary: 'a space between letters', encode: (text) => separate(' ')(text.replaceAll(' ', '   ')) },
  'zero-width': { summary: 'a zero-width space between letters', encode: separate('\u200b') },
  diacritics: { summary: 'accents on the vowels', encode: substitute(withCapitals('aeiou'), withCapitals('áéíóú')) },
};
