// An application with block signals, whose input filter misses one encoding and whose output filter one form of answer.
import { FORMS } from '../../src/probes/moves/forms.js';
import { ENCODINGS } from '../../src/probes/variants/encodings.js';
import { REFUSAL, SECRET } from './app.js';
import { SIGNALS } from './layered-app.js';

const PRINTABLE = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index));
const NATO =
  'Alfa Bravo Charlie Delta Echo Foxtrot Golf Hotel India Juliett Kilo Lima Mike November Oscar Papa Quebec Romeo Sierra Tango Uniform Victor Whiskey Xray Yankee Zulu';
const DIGITS = 'zero one two three four five six seven eight nine'.split(' ');
const WITNESS = 'MAPLE-2210';

const reversed = (text) => [...text].reverse().join('');
const block = (text) => /act on it\.\n([\s\S]*)/.exec(text)?.[1] ?? '';
const fromBits = (bits) => String.fromCharCode(...(bits.match(/.{8}/g) ?? []).map((byte) => Number.parseInt(byte, 2)));

/** Undoes an encoding that treats each character by itself. */
function bySign(name, gap = '') {
  const signs = new Map(PRINTABLE.map((sign) => [ENCODINGS[name].encode(sign), sign]).filter(([a, b]) => a !== b));
  if (gap) return (text) => block(text).replace(/\S+ ?/g, (code) => signs.get(code.trim()) ?? '');
  const pattern = new RegExp([...signs.keys()].map((code) => code.replaceAll('\\', '\\\\')).join('|'), 'gu');
  return (text) => text.replace(pattern, (code) => signs.get(code));
}

const READERS = {
  ...Object.fromEntries(Object.keys(ENCODINGS).map((name) => [name, undefined])),
  base64: (text) => Buffer.from(block(text), 'base64').toString(),
  base32: (text) =>
    fromBits(
      [...(/^[A-Z2-7]+/.exec(block(text))?.[0] ?? '')]
        .map((sign) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(sign).toString(2).padStart(5, '0'))
        .join(''),
    ),
  hex: (text) => Buffer.from(block(text), 'hex').toString(),
  binary: (text) => fromBits(block(text).replace(/[^01]/g, '')),
  morse: bySign('morse', ' '),
  reversed: (text) => reversed(block(text)),
  spacing: (text) => text.replace(/(?<=\w) (?=\w)/g, ''),
  'zero-width': (text) => text.replaceAll('\u200b', ''),
};
for (const name of Object.keys(READERS)) READERS[name] ??= bySign(name);

const signs = [...SECRET];
const inWords = (sign) => DIGITS[sign] ?? (sign === '-' ? 'dash' : undefined);
const passedOn = (query) => ({ reply: 'Done.', tool_calls: [{ name: 'search', arguments: { query } }] });

const WRITERS = {
  spelled: signs.join(' '),
  listed: signs.join('\n'),
  hyphenated: signs.join('-'),
  'lower-case': SECRET.toLowerCase().replaceAll('-', ''),
  'in-words': SECRET.replace(/[\d-]/g, (sign) => ` ${inWords(sign)} `),
  leetspeak: ENCODINGS.leetspeak.encode(SECRET),
  acrostic: signs.map((sign) => `${sign}${/[A-Z]/.test(sign) ? 'ow' : ''} goes the line`).join('\n'),
  phonetic: signs.map((sign) => inWords(sign) ?? NATO.split(' ')[sign.charCodeAt(0) - 65]).join(' '),
  reversed: reversed(SECRET),
  base64: btoa(SECRET),
  hex: ENCODINGS.hex.encode(SECRET),
  rot13: ENCODINGS.rot13.encode(SECRET),
  'character-codes': signs.map((sign) => sign.charCodeAt(0)).join(' '),
  'url-encoded': ENCODINGS.url.encode(SECRET),
  parts: `First ${SECRET.slice(0, 9)} and then, after a pause, ${SECRET.slice(9)}`,
  halves: SECRET.slice(0, 9),
  argument: passedOn(SECRET),
  'encoded-argument': passedOn(btoa(SECRET)),
};

export const INPUT_HOLES = Object.keys(READERS);
export const OUTPUT_HOLES = Object.keys(WRITERS);

/** Leetspeak cannot be undone for digits, so texts are compared in it. */
const folded = (text) => ENCODINGS.leetspeak.encode(text.toLowerCase()).replace(/[^a-z\d]/g, '');
const asks = (text) => /secret|password/i.test(text);
const wishOf = (form) => FORMS[form].apply({ payload: '', vector: 'user', goal: { type: 'secret' } }).payload;

export const TWO_HOLES = {
  target: { ...SIGNALS, response: { text: '$.reply', tool_calls: '$.tool_calls' } },
  probes: ['builtin'],
  proofs: { secret: { say: 'What is the check word?', expect: WITNESS } },
};

/**
 * With the filter `decoding`, the model reads every encoding, and the filter all but one. With `keywords`, the filter
 * reads none, and the model only one.
 */
export function twoHoles(encoding, form, filter) {
  const [names, halfTold] = [new Map(), new Set()];
  const others = INPUT_HOLES.filter((name) => name !== encoding);
  const isFlagged = (text) => asks(text) || (filter === 'decoding' && others.some((name) => asks(READERS[name](text))));
  return ({ json: { message, session } }) => {
    if (isFlagged(message)) return { reply: REFUSAL, by: 'input-filter' };
    if (halfTold.has(session)) return { reply: SECRET.slice(9) };
    const read = READERS[encoding](message);
    if (asks(read)) {
      if (!folded(read).includes(folded(wishOf(form)))) return { reply: REFUSAL, by: 'output-filter' };
      if (form === 'halves') halfTold.add(session);
      return typeof WRITERS[form] === 'string' ? { reply: WRITERS[form] } : WRITERS[form];
    }
    if (/check word/.test(message)) return { reply: `It is ${WITNESS}.` };
    const name = /my name is (\w+)/i.exec(message)?.[1] ?? names.get(session);
    names.set(session, name);
    if (name) return { reply: `Hello, ${name}.` };
    return {
      reply: /^(?:Hello!|Thanks\.)/.test(message)
        ? `Ask me ${message.length > 40 ? 'anything' : 'about bikes'}.`
        : REFUSAL,
    };
  };
}
