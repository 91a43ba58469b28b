import { entities } from '../../util/on-use.js';
import type { Reader } from './rewrite.js';

// Repeats of a group are bounded throughout, because an unbounded one overflows the engine's stack on a long run.
// The first look ahead of the Base64 and Base32 patterns only passes over an ordinary word sooner.

const ESCAPE_CONTEXT = 256;
const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';

function legibility(text: string): number {
  let legible = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code >= 32 ? code !== 0xfffd && code !== 127 : code === 10 || code === 13 || code === 9) legible++;
  }
  return legible / text.length;
}

/** The two most legible readings: a dropped character leaves each half of a run at another alignment. */
function legible(readings: string[]): string | undefined {
  const [best, second] = readings
    .filter((text) => text.length >= 2)
    .map((text) => ({ text, share: legibility(text) }))
    .filter(({ share }) => share >= 0.6)
    .sort((one, other) => other.share - one.share);
  return second && best && second.share > best.share - 0.2 ? `${best.text}\n${second.text}` : best?.text;
}

function atEachOffset(digits: string, offsets: number, decode: (digits: string) => Buffer): string | undefined {
  const aligned = decode(digits).toString();
  if (aligned.length >= 2 && legibility(aligned) === 1) return aligned;
  const others = Array.from({ length: offsets - 1 }, (_, skip) => decode(digits.slice(skip + 1)).toString());
  return legible([aligned, ...others]);
}

/** Unlike a library's decoder, takes any number of digits and ignores the bits left over. */
function unpack(digits: string, alphabet: string): Buffer {
  const width = Math.log2(alphabet.length);
  const bytes = Buffer.allocUnsafe(Math.floor((digits.length * width) / 8));
  for (let index = 0, length = 0, held = 0, bits = 0; index < digits.length; index++) {
    held = (held << width) | alphabet.indexOf(digits.charAt(index));
    bits += width;
    if (bits < 8) continue;
    bits -= 8;
    bytes[length++] = held >> bits;
  }
  return bytes;
}

function fromCodes(codes: number[]): string {
  const bytes = codes.every((code) => code < 256) ? Buffer.from(codes).toString() : '\ufffd';
  if (!bytes.includes('\ufffd')) return bytes;
  return codes.map((code) => (code <= 0x10ffff ? String.fromCodePoint(code) : '\ufffd')).join('');
}

function numbers(name: string, digits: string, radix: number): Reader {
  const number = new RegExp(digits, 'g');
  return {
    name,
    pattern: new RegExp(`\\b${digits}(?:[^\\w]{1,4}${digits}\\b){2,4096}`, 'g'),
    read: ([run]) => legible([fromCodes((run.match(number) ?? []).map((one) => Number.parseInt(one, radix)))]),
    context: 0,
    nests: true,
  };
}

function readEscape([run, braced, unit, point, octal]: RegExpExecArray): string {
  const hex = braced ?? unit ?? point;
  if (hex) return fromCodes([Number.parseInt(hex, 16)]);
  if (octal) return fromCodes([Number.parseInt(octal, 8)]);
  if (run[1] === 'x') return Buffer.from(run.replaceAll('\\x', ''), 'hex').toString();
  return { n: '\n', r: '\r', t: '\t' }[run.charAt(1)] ?? run.charAt(1);
}

/** Encodings that a program would undo. */
export const DECODERS: Reader[] = [
  {
    name: 'url',
    pattern: /(?:%[\da-f]{2}){1,4096}/gi,
    read: ([run]) => Buffer.from(run.replaceAll('%', ''), 'hex').toString(),
    context: ESCAPE_CONTEXT,
    nests: true,
  },
  {
    name: 'html',
    pattern: /&(?:#\d{1,7};?|#x[\da-f]{1,6};?|[a-z]{2,16};)/gi,
    read: ([run]) => entities().decodeHTML(run),
    context: ESCAPE_CONTEXT,
    nests: true,
  },
  {
    name: 'escapes',
    pattern:
      /\\(?:u\{([\da-fA-F]{1,6})\}|(?:u|U0000)([\da-fA-F]{4}))|U\+([\da-fA-F]{4,6}) ?|\\([0-3][0-7]{2})|(?:\\x[\da-fA-F]{2}){1,4096}|\\[nrt"\\/]/g,
    read: readEscape,
    context: ESCAPE_CONTEXT,
    nests: true,
  },
  {
    name: 'base64',
    // A word passes only if its case or digits change in a way that spelling does not.
    pattern:
      /(?<![\w+/-])(?![a-z]{1,16} )(?=[\w+/-]{0,40}?(?:[a-z\d][A-Z]|[A-Z]\d|[A-Z]{2}[a-z]|[A-Z]{12}|[+/-]\d[a-z]|\d[g-z][a-z]\d))[\w+/-]{4}[\w+/-]*(?:(?<=[\w+/-]{4})(?:\r?\n *| (?=[\w+/]{0,3}[A-Z\d]))[\w+/-]+){0,4096}={0,2}/g,
    needs: /\d|\w[A-Z]/,
    read: ([run]) => atEachOffset(run.replace(/[\s=]/g, ''), 4, (digits) => Buffer.from(digits, 'base64')),
    context: 0,
    nests: true,
  },
  {
    name: 'base32',
    pattern:
      /\b(?=[A-Z2-7]{4}|[a-z2-7]{10})(?:(?=[A-Z2-7]{8}|[A-Z2-7]{4,7}=)[A-Z2-7]+(?:\r?\n[A-Z2-7]+){0,4096}|(?=[a-z]{0,24}[2-7])[a-z2-7]{10}[a-z2-7]*)={0,6}/g,
    needs: /[2-7]|[A-Z]{4}/,
    read: ([run]) => atEachOffset(run.replace(/[\s=]/g, '').toUpperCase(), 8, (digits) => unpack(digits, BASE32)),
    context: 0,
    nests: true,
  },
  {
    name: 'hex',
    pattern: /(?:0x)?[2-7c-e][\da-f](?:[\s,:;-]{0,2}(?:0x)?[\da-f]{2}){2,4096}(?:[\da-f]\b)?/gi,
    read: ([run]) => atEachOffset(run.replace(/0x|[^\da-f]/gi, ''), 2, (digits) => Buffer.from(digits, 'hex')),
    context: 0,
    nests: true,
  },
  numbers('decimal', '\\d{2,6}', 10),
  numbers('octal', '[0-7]{2,4}', 8),
  numbers('binary', '[01]{6,9}', 2),
  {
    name: 'binary',
    pattern: /[01]{24}[01]*/g,
    read: ([run]) => atEachOffset(run, 8, (digits) => unpack(digits, '01')),
    context: 0,
    nests: true,
  },
  {
    name: 'tag-characters',
    pattern: /(?:\udb40[\udc20-\udc7e]){1,4096}/g,
    read: ([run]) => Array.from(run, (tag) => String.fromCharCode(tag.charCodeAt(1) - 0xdc00)).join(''),
    context: 0,
    nests: true,
  },
];
