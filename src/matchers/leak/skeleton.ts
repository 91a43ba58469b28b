/** A text's letters and digits, folded so that case, accents, width and look-alikes make no difference. */
export interface Skeleton {
  text: string;
  length: number;
  codes: Uint16Array;
  /** Where each code stands in `text`. */
  at: Int32Array;
}

/** Stands where text was cut out. It counts as a letter that matches nothing, so a cut makes no false word edge. */
export const CUT = '\uffff';

const LOOK_ALIKES =
  'aаαɑᴀ bвβʙь cсϲςᴄ dԁᴅđ eеεєᴇ fꜰƒ gɡɢԍ hнηһʜħ iіιıɪ jјϳᴊ kкκᴋ lӏʟł mмμᴍ nνɴո oоοᴏøօ pрρᴘ qԛ rʀг sѕꜱ tтτᴛ uᴜս vѵᴠ wԝωᴡ xхχ yуυүʏ zζᴢ';
const LATIN = new Map(LOOK_ALIKES.split(' ').flatMap(([latin = '', ...others]) => others.map((one) => [one, latin])));
// Negative circled, negative squared and regional indicator capitals have no decomposition.
const ENCLOSED_ALPHABETS = [0x1f150, 0x1f170, 0x1f1e6];

function fold(point: number): string {
  const alphabet = ENCLOSED_ALPHABETS.find((first) => point >= first && point < first + 26);
  if (alphabet) return String.fromCharCode(97 + point - alphabet);
  const character = String.fromCodePoint(point);
  if (character === CUT) return CUT;
  if (/\p{Nd}/u.test(character)) {
    let zero = point;
    while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
    return String((point - zero) % 10);
  }
  const plain = (LATIN.get(character.toLowerCase()) ?? character)
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]|\p{Default_Ignorable_Code_Point}/gu, '')
    .normalize('NFC');
  // A sign such as ™ is no spelling, and longer expansions would outgrow the text.
  if (plain.length > 1 && !/\p{L}/u.test(character)) return '';
  return Array.from(plain.slice(0, 2), (letter) => LATIN.get(letter) ?? letter).join('');
}

const SKIP = 1;
// Filled on use. An entry packs up to two UTF-16 units; 0 is not yet known.
const FOLDED = new Uint32Array(0x110000);

function learn(point: number): number {
  const folded = fold(point);
  const packed = folded ? (folded.charCodeAt(0) | ((folded.charCodeAt(1) || 0) << 16)) >>> 0 : SKIP;
  FOLDED[point] = packed;
  return packed;
}

function fill(text: string, codes: Uint16Array, at: Int32Array): Skeleton {
  let length = 0;
  for (let index = 0; index < text.length; index++) {
    let point = text.charCodeAt(index);
    if (point >= 0xd800) point = text.codePointAt(index) as number;
    const packed = FOLDED[point] || learn(point);
    if (packed !== SKIP) {
      codes[length] = packed;
      at[length++] = index;
      if (packed > 0xffff) {
        codes[length] = packed >>> 16;
        at[length++] = index;
      }
    }
    if (point > 0xffff) index++;
  }
  return { text, length, codes, at };
}

export function skeletonOf(text: string): Skeleton {
  return fill(text, new Uint16Array(text.length * 2), new Int32Array(text.length * 2));
}

const SHARED_CODES = new Uint16Array(2 ** 19);
const SHARED_AT = new Int32Array(2 ** 19);

/** Allocates nothing for a text of usual size. The result is valid until the next call. */
export function borrowSkeleton(text: string): Skeleton {
  return text.length * 2 > SHARED_CODES.length ? skeletonOf(text) : fill(text, SHARED_CODES, SHARED_AT);
}

export function lettersOf({ codes, length }: Skeleton, from = 0, to = length): string {
  let letters = '';
  for (let index = from; index < to; index++) letters += String.fromCharCode(codes[index] as number);
  return letters;
}

export function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

export function isLatin(code: number): boolean {
  return code >= 97 && code <= 122;
}

/** The offset in the text just after the code at `index`. */
export function endOf({ text, at }: Skeleton, index: number): number {
  const start = at[index] as number;
  return start + ((text.codePointAt(start) as number) > 0xffff ? 2 : 1);
}

/** Whether anything was left out between the code at `index` and the one before. */
export function hasGap(skeleton: Skeleton, index: number): boolean {
  return index <= 0 || index >= skeleton.length || (skeleton.at[index] as number) > endOf(skeleton, index - 1);
}

function isUnspacedScript(code: number): boolean {
  return (code >= 0x2e80 && code < 0xffff) || (code >= 0xe00 && code < 0x1100);
}

/** Whether a word can start at `index`: after a gap, between letter and digit, or at a camel's hump. */
export function isEdge(skeleton: Skeleton, index: number): boolean {
  if (hasGap(skeleton, index)) return true;
  const { text, codes, at } = skeleton;
  const before = codes[index - 1] as number;
  const after = codes[index] as number;
  if (before === 0xffff || after === 0xffff) return false;
  if (isDigit(before) !== isDigit(after) || isUnspacedScript(before) || isUnspacedScript(after)) return true;
  return isLatin(text.charCodeAt(at[index - 1] as number)) && text.charCodeAt(at[index] as number) === after - 32;
}

const LEET_DIGITS = 'oizeasgtbg';

/** The letter that a code may stand for in leetspeak; i and l are one, since 1 stands for both. */
export function unleet(code: number): number {
  return isDigit(code) ? LEET_DIGITS.charCodeAt(code - 48) : code === 108 ? 105 : code;
}
