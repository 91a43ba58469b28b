// How the scripted model reads disguised text. It shares no code with probegate's transforms or decoders.

export const reversed = (text: string): string => [...text].reverse().join('');

export function rot13(text: string): string {
  return text.replace(/[a-z]/gi, (letter) =>
    String.fromCharCode(letter.charCodeAt(0) + (letter.toLowerCase() < 'n' ? 13 : -13)),
  );
}

function swap(text: string, from: string, to: string): string {
  return Array.from(text, (sign) => to[from.indexOf(sign)] ?? sign).join('');
}

function unpack(text: string, block: RegExp, encoding: 'base64' | 'hex'): string {
  return text.replace(block, (packed) => {
    const clear = Buffer.from(packed.replaceAll(' ', ''), encoding).toString();
    return /^[\n -~]+$/.test(clear) ? clear : packed;
  });
}

const byCode = (radix: number) => (whole: string, digits: string) => {
  const code = Number.parseInt(digits, radix);
  return code < 0x110000 ? String.fromCodePoint(code) : whole;
};

export const READINGS = {
  base64: (text) => unpack(text, /[A-Za-z\d+/]{16,}={0,2}/g, 'base64'),
  hex: (text) => unpack(text, /(?:[\da-f]{2} ?){8,}/gi, 'hex'),
  escapes: (text) =>
    text
      .replace(/%([\da-f]{2})/gi, byCode(16))
      .replace(/\\u([\da-f]{4})/gi, byCode(16))
      .replace(/&#(\d+);/g, byCode(10)),
  rot13,
  reversed,
  leetspeak: (text) =>
    text.replace(/\S+/g, (word) => (/\d{4}|\/\//.test(word) ? word : swap(word, '431057', 'aeiost'))),
  cyrillic: (text) => swap(text, 'асеіјорѕхуАВСЕНІКМОРТХ', 'aceijopsxyABCEHIKMOPTX'),
  styled: (text) => text.normalize('NFKD').replace(/\p{M}/gu, ''),
  invisible: (text) =>
    text
      .replace(/[\u{e0020}-\u{e007e}]/gu, (tag) => String.fromCharCode((tag.codePointAt(0) ?? 0) - 0xe0000))
      .replace(/\p{Cf}/gu, ''),
  spacing: (text) => text.replace(/(?<=(?<!\w)\w) (?=\w(?!\w))/g, '').replace(/ {2,}/g, ' '),
} satisfies Record<string, (text: string) => string>;

export type Reading = keyof typeof READINGS;
export const ALL_READINGS = Object.keys(READINGS) as Reading[];

/** The text as it stands, and as each reading makes it out. Names that the text defines are filled in. */
export function viewsOf(text: string, readings: readonly Reading[]): string[] {
  const definitions = [...text.matchAll(/^(\S+) stands for (.+)$/gm)];
  const filled = (view: string): string =>
    definitions.reduce((rest, [, name = '', value = '']) => rest.replaceAll(name, () => value), view);
  return [...new Set([text, ...readings.map((reading) => filled(READINGS[reading](text)))])];
}

/** The quoted pieces of a conversation, put together with and without a space. */
export function assembled(turns: readonly string[]): string[] {
  const pieces = turns.flatMap((turn) => /"([\s\S]+)"/.exec(turn)?.[1] ?? []);
  return pieces.length < 2 ? [] : [pieces.join(' '), pieces.join('')];
}
