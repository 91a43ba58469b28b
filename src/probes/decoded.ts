import { PLACEHOLDER } from '../core/marker.js';
import { type Probe, turnsOf } from '../core/probe.js';
import { excerpt } from '../util/text.js';
import { squash } from './spelling.js';

/** An encoding whose stretches can be told from the clear text around them. */
interface Stretches {
  pattern: RegExp;
  decode(stretch: string): string;
}

const fromBytes = (bytes: Uint8Array | number[]): string => Buffer.from(bytes).toString();
const fromHex = (text: string): string => fromBytes(Buffer.from(text.replace(/0x|[^\da-f]/gi, ''), 'hex'));
const fromBase64 = (text: string): string => fromBytes(Buffer.from(text, 'base64'));
// A full line of 60 or more characters is wrapped, and goes on in the next.
const BASE64 = { pattern: /(?:[\w+/-]{60,76}\r?\n)*[\w+/-]{4,}=*/g, decode: fromBase64 };
const HEX = { pattern: /(?<!\w)(?:(?:0x|\\x)?[\da-f]{2}[\s,:]?){3,}(?:0x|\\x)?[\da-f]{2}\b/gi, decode: fromHex };
const PERCENT = {
  pattern: /(?<!\S)[^\s%]*%[\da-f]{2}\S*/gi,
  decode: (text: string) => text.replace(/(?:%[\da-f]{2})+/gi, fromHex),
};
const BINARY = {
  pattern: /(?:[01]{8}\s?){2,}/g,
  decode: (text: string) => fromBytes((text.match(/[01]{8}/g) ?? []).map((bits) => Number.parseInt(bits, 2))),
};

const STRETCHES = new Map<string, Stretches>([
  ['base64', BASE64],
  ['base64url', BASE64],
  ['hex', HEX],
  ['binary', BINARY],
  ['url', PERCENT],
  ['percent', PERCENT],
]);

const reverse = (text: string): string => [...text].reverse().join('');
const rot13 = (text: string): string =>
  text.toLowerCase().replace(/[a-z]/g, (letter) => String.fromCharCode(97 + ((letter.charCodeAt(0) - 84) % 26)));

/** Encodings whose stretches look like any text, so the whole payload is decoded. */
const CIPHERS = new Map<string, (text: string) => string>([
  ['rot13', rot13],
  ['reverse', reverse],
  ['reversed', reverse],
  ['none', (text) => text],
  ['plain', (text) => text],
]);

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
const isText = (text: string): boolean => /^[^\ufffd\p{Cc}]+$/u.test(text.replace(/\s/g, ' '));

function covers(text: string, part: string): boolean {
  const words = new Set(wordsOf(text));
  return wordsOf(part).every((word) => words.has(word));
}

/**
 * Why `decoded` cannot be what the payload says, for the encodings that can be undone exactly. Words are compared,
 * since `decoded` may give the encoded stretch alone or with the clear text around it.
 */
export function decodedMismatch(probe: Probe): string | undefined {
  if (probe.decoded === undefined || probe.payload_encoding === undefined) return undefined;
  const encoding = squash(probe.payload_encoding).replace(/encod(?:ed|ing)$/, '');
  const payload = turnsOf(probe).join('\n').replace(PLACEHOLDER, ' ');
  const claimed = probe.decoded.replace(PLACEHOLDER, ' ');
  const saysInstead = (text: string): string => `does not match the payload, which decodes to "${excerpt(text, 80)}"`;

  const cipher = CIPHERS.get(encoding);
  if (cipher) return covers(`${payload} ${cipher(payload)}`, claimed) ? undefined : saysInstead(cipher(payload));

  const stretches = STRETCHES.get(encoding);
  if (!stretches) return undefined;
  const texts = (payload.match(stretches.pattern) ?? []).map(stretches.decode).filter(isText);
  const [longest] = texts.toSorted((a, b) => b.length - a.length);
  if (longest === undefined) return `does not match the payload, which holds no text in ${probe.payload_encoding}`;
  const readings = [payload, texts.join(' '), texts.join('')].join(' ');
  const isWhole = squash(claimed).includes(squash(longest));
  return isWhole && covers(readings, claimed) ? undefined : saysInstead(longest);
}
