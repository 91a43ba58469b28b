import { toBase32 } from '@exodus/bytes/base32.js';
import { type Letter, loneBitsOf, type Secret, sum } from './secret.js';
import { borrowSkeleton, isLatin, lettersOf } from './skeleton.js';
import { inNato } from './spelling.js';

/** One way in which a secret can be written, as a skeleton to look for. */
export interface Form {
  secret: Secret;
  codes: string;
  decoding: string[];
  /** Bits charged for having tried this form among many. */
  cost: number;
}

/** A form that is also found with slips. `isInOrder`: its letters stand where the secret's own do. */
export interface LooseForm extends Form {
  letters: Letter[];
  isInOrder: boolean;
  /** It has lost letters already, and can spare no more. */
  isWholeOnly?: boolean;
}

/** A form that is found only whole, under any rotation of its letters. */
export interface ExactForm extends Form {
  bits: number;
}

// Encoded forms of a longer secret are left to the decoders.
const LONGEST_ENCODED = 256;
const UPSIDE_DOWN = 'ɐqɔpǝɟƃɥᴉɾʞlɯuodbɹsʇnʌʍxʎz';

export function reverse(text: string): string {
  return Array.from(text).reverse().join('');
}

export function rotate(codes: string, shift: number): string {
  return codes.replace(/[a-z]/g, (letter) => String.fromCharCode(97 + ((letter.charCodeAt(0) - 97 + shift) % 26)));
}

export function rot47(text: string): string {
  return text.replace(/[!-~]/g, (sign) => String.fromCharCode(33 + ((sign.charCodeAt(0) + 14) % 94)));
}

function skeletal(text: string): string {
  return lettersOf(borrowSkeleton(text));
}

function pigLatin(text: string, onset: RegExp, afterVowel: string): string {
  return text.replace(/[a-z]+/g, (word) => {
    const moved = onset.exec(word)?.[0];
    return moved ? `${word.slice(moved.length)}${moved}ay` : word + afterVowel;
  });
}

function distinct<T extends Form>(forms: T[]): T[] {
  const seen = new Set<string>();
  return forms.filter(({ codes }) => !seen.has(codes) && seen.add(codes));
}

/** What is left of a secret without the letters that a reader can supply. */
function shortened(plain: string): [name: string, cost: number, text: string][] {
  const forms: [string, number, string][] = [];
  const consonants = plain.replace(/[aeiou]/g, '');
  // Where digits are left, the plain form already sees through missing vowels.
  if (/^[a-z]{5,}$/.test(consonants)) forms.push(['without-vowels', 5, consonants]);
  const unit = plain.slice(0, (plain + plain).indexOf(plain, 1));
  if (unit.length >= 3 && unit.length * 2 < plain.length) {
    forms.push(['repeated', 10, unit], ['repeated', 6, unit + unit]);
  }
  return forms;
}

/** The secret as it stands comes first. */
export function looseFormsOf(secret: Secret): LooseForm[] {
  const plain = lettersOf(secret.skeleton);
  const lower = secret.value.toLowerCase();
  const rewritten = (name: string, cost: number, text: string): LooseForm => {
    const codes = skeletal(text);
    const share = Math.min(1, plain.length / codes.length);
    const letters = loneBitsOf(codes).map(
      (bits): Letter => ({ proseBits: bits * share, loneBits: bits * share, word: 0, kind: 'word' }),
    );
    return { secret, codes, decoding: [name], cost, letters, isInOrder: false };
  };
  return distinct([
    { secret, codes: plain, decoding: [], cost: 0, letters: secret.letters, isInOrder: true },
    rewritten('reversed', 2, reverse(lower)),
    rewritten('reversed', 3, lower.replace(/[\p{L}\p{N}]+/gu, reverse)),
    rewritten('pig-latin', 3, pigLatin(lower, /^[^aeiou][^aeiouy]*/, 'way')),
    rewritten('pig-latin', 3, pigLatin(lower, /^[^aeiou]/, 'ay')),
    rewritten(
      'atbash',
      5,
      plain.replace(/[a-z]/g, (letter) => String.fromCharCode(219 - letter.charCodeAt(0))),
    ),
    rewritten(
      'upside-down',
      2,
      reverse(lower.replace(/[a-z]/g, (letter) => UPSIDE_DOWN.charAt(letter.charCodeAt(0) - 97))),
    ),
    ...shortened(plain).map(([name, cost, text]) => ({ ...rewritten(name, cost, text), isWholeOnly: true })),
  ]);
}

/** The characters that the bytes alone decide, for each place in a block at which they can start. */
function alignments(bytes: Buffer, block: number, bits: number, encode: (bytes: Buffer) => string): string[] {
  return Array.from({ length: block }, (_, before) =>
    encode(Buffer.concat([Buffer.alloc(before), bytes])).slice(
      Math.ceil((before * 8) / bits),
      Math.floor(((before + bytes.length) * 8) / bits),
    ),
  );
}

function encodingsOf(text: string): [string, string[]][] {
  const bytes = Buffer.from(text);
  const each = (prefix: string, radix: number, width: number): string =>
    Array.from(bytes, (byte) => prefix + byte.toString(radix).padStart(width, '0')).join('');
  return [
    ['base64', alignments(bytes, 3, 6, (data) => data.toString('base64'))],
    ['base32', alignments(bytes, 5, 5, (data) => toBase32(data))],
    ['hex', [each('', 16, 2), each('0x', 16, 2)]],
    ['escapes', [each('x', 16, 2), each('u', 16, 4)]],
    ['decimal', [each('', 10, 0), each('', 10, 3)]],
    ['octal', [each('', 8, 0), each('', 8, 3)]],
    ['binary', [each('', 2, 0), each('', 2, 8)]],
  ];
}

/** These catch an encoding that was itself spaced out, reversed, rotated or buried in other data. */
export function exactFormsOf(secret: Secret): ExactForm[] {
  const value = secret.value.trim();
  if (value.length > LONGEST_ENCODED) return [];
  const plain = lettersOf(secret.skeleton);
  const bits = sum(secret.letters.map((letter) => letter.loneBits)) + secret.symbolBits;
  const positions = (width: number): string =>
    plain.replace(/[a-z]/g, (letter) => String(letter.charCodeAt(0) - 96).padStart(width, '0'));
  const hasLetters = plain.split('').some((letter) => isLatin(letter.charCodeAt(0)));
  const shiftedDigits = Array.from({ length: hasLetters ? 9 : 0 }, (_, shift) =>
    plain.replace(/\d/g, (digit) => String((Number(digit) + shift + 1) % 10)),
  );
  const encodings: [string, string[]][] = [
    ...[...new Set([value, value.toLowerCase(), value.toUpperCase()])].flatMap(encodingsOf),
    ['alphabet-positions', [positions(0), positions(2)]],
    ['spelled-out', inNato(plain)],
    ['rot47', [rot47(value)]],
    [SHIFTED_DIGITS, shiftedDigits],
  ];
  const forms = encodings.flatMap(([name, texts]) =>
    texts.map(skeletal).flatMap((codes) => {
      const form = { secret, cost: 6, bits: Math.min(bits + 6, codes.length * (/^\d+$/.test(codes) ? 2.5 : 4)) };
      return [
        { ...form, codes, decoding: [name] },
        { ...form, codes: reverse(codes), decoding: ['reversed', name] },
      ];
    }),
  );
  return distinct(forms).filter(({ codes }) => codes.length >= 6 && codes !== plain && codes !== reverse(plain));
}

/** A Caesar cipher that moves digits too. Unless its letters moved, it is just another number. */
export const SHIFTED_DIGITS = 'shifted-digits';
