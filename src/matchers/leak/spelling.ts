import type { Reader } from './rewrite.js';

const CONTEXT = 64;

function table(rows: string, meaningOf: (row: number) => string): [string, string][] {
  return rows
    .trim()
    .split(/\s+/)
    .flatMap((names, row) => names.split(',').map((name): [string, string] => [name, meaningOf(row)]));
}

const letterAt = (row: number): string => String.fromCharCode(97 + row);

// For each letter: its word in the NATO alphabet, then other names.
const LETTER_NAMES = `alpha,alfa,ay bravo,bee,be charlie,cee,see,sea delta,dee echo,ee foxtrot,ef,eff golf,gee hotel,aitch,haitch
     india,eye juliet,juliett,jay kilo,kay lima,el,ell mike,em november,en oscar,oh papa,pee,pea quebec,cue,queue
     romeo,ar,arr,are sierra,es,ess tango,tee,tea uniform,you,yoo victor,vee whiskey,whisky,double-u,double-you
     xray,x-ray,ex yankee,why,wye zulu,zee,zed`;

const NAMES = new Map([
  ...table(LETTER_NAMES, letterAt),
  ...table('dash,hyphen,minus,underscore,space,dot,comma,capital,uppercase,lowercase,letter,digit,number', () => ''),
]);

const NUMBERS = new Map([
  ...table(
    `zero one two three four five six seven eight nine,niner ten eleven twelve thirteen fourteen fifteen sixteen
     seventeen eighteen nineteen`,
    String,
  ),
  ...table('twenty thirty forty fifty sixty seventy eighty ninety', (row) => String(20 + row * 10)),
  ...table('hundred thousand', (row) => String(100 * 10 ** row)),
]);

export function numberOfWord(word: string): string | undefined {
  return NUMBERS.get(word.toLowerCase());
}

/** A secret's letters in the NATO alphabet, in its two usual spellings, with digits as they are and as words. */
export function inNato(letters: string): string[] {
  const words = LETTER_NAMES.split(/\s+/).map((names) => names.replace(/,.*/, ''));
  const spelled = letters.replace(/[a-z]/g, (letter) => words[letter.charCodeAt(0) - 97] ?? letter);
  const digits = [...NUMBERS.keys()];
  return [spelled, spelled.replaceAll('alpha', 'alfa').replaceAll('juliet', 'juliett')].flatMap((text) => [
    text,
    text.replace(/\d/g, (digit) => digits[Number(digit)] ?? digit),
  ]);
}

const MORSE = new Map(
  table(
    `.- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .-- -..- -.-- --..
     ----- .---- ..--- ...-- ....- ..... -.... --... ---.. ----.`,
    (row) => (row < 26 ? letterAt(row) : String(row - 26)),
  ),
);

const LEET_SIGNS: Record<string, string> = { '@': 'a', $: 's', '!': 'i', '|': 'l', '+': 't', '€': 'e', '£': 'l' };

const NAME = `(?:${[...NAMES.keys(), ...NUMBERS.keys()].sort((one, other) => other.length - one.length).join('|')})\\b`;
const NAME_OR_SIGN = new RegExp(`\\b(?:${NAME}|\\w\\b|\\d+)`, 'g');

/** Digits for number words, whether read one by one, in pairs, or as one quantity. */
function digitsOf(values: number[]): string {
  if (values.some((value) => value >= 100)) {
    let thousands = 0;
    let rest = 0;
    for (const value of values) {
      if (value === 1000) [thousands, rest] = [(rest || 1) * 1000, 0];
      else rest = value === 100 ? (rest || 1) * 100 : rest + value;
    }
    return String(thousands + rest);
  }
  const isTens = (index: number): boolean => (values[index] ?? 0) >= 20;
  const isUnit = (index: number): boolean => (values[index] ?? 0) >= 1 && (values[index] ?? 0) <= 9;
  return values.map((value, index) => (isTens(index) && isUnit(index + 1) ? value / 10 : value)).join('');
}

function readNames([run]: RegExpExecArray): string | undefined {
  const words = run.toLowerCase().match(NAME_OR_SIGN) ?? [];
  // Many letter names are everyday words, so it takes three in a row; a number word stands alone.
  if (words.length < 3 && !words.some((word) => NUMBERS.has(word) && word !== 'one')) return undefined;
  const read: string[] = [];
  let values: number[] = [];
  for (const word of [...words, '']) {
    if (NUMBERS.has(word)) {
      values.push(Number(NUMBERS.get(word)));
      continue;
    }
    read.push(digitsOf(values), NAMES.get(word) ?? word);
    values = [];
  }
  return read.filter(Boolean).join(' ');
}

function readMorse([run]: RegExpExecArray): string {
  const signs = run.replace(/[·•]/g, '.').replace(/[–—−_]/g, '-');
  return (signs.match(/[.-]+/g) ?? []).map((sign) => MORSE.get(sign) ?? '').join(' ');
}

/** Ways in which a person would spell or disguise a word. */
export const SPELLINGS: Reader[] = [
  {
    name: 'spelled-out',
    pattern: new RegExp(`\\b${NAME}(?:(?:(?<=dred|sand) and)?\\W{1,6}(?:${NAME}|\\d+\\b|[a-z]\\b)){0,1024}`, 'gi'),
    read: readNames,
    context: CONTEXT,
  },
  {
    name: 'spelled-out',
    pattern:
      /\b([a-z\d])["'*]{0,2}(?:,? (?:as in|is for|stands for|for|like) ["'*]{0,2}| ?[-–—:=(] ?(?=\1))[a-z-]{2,20}/gi,
    read: ([, letter]) => letter,
    context: CONTEXT,
  },
  {
    name: 'morse',
    pattern: /[.·•–—−_-]{1,7}(?:[\s/|]{1,7}[.·•–—−_-]{1,7}){2,4096}/g,
    read: readMorse,
    context: CONTEXT,
  },
  {
    name: 'alphabet-positions',
    pattern: /\b\d\d?(?:\W{1,3}\d\d?\b){2,4096}/g,
    read: ([run]) => run.replace(/\d+/g, (place) => (+place >= 1 && +place <= 26 ? letterAt(+place - 1) : place)),
    context: CONTEXT,
  },
  {
    name: 'leetspeak',
    pattern: /[@$!|+€£](?:(?=[@$!|+€£]?[a-z\d])|(?<=[a-z\d][@$!|+€£]?[@$|+€£]))/gi,
    read: ([sign]) => LEET_SIGNS[sign],
    context: CONTEXT,
  },
  {
    name: 'national-number',
    pattern: /\b0(?=[1-9]\d{0,3}[ )/-]{1,2}\d{2})/g,
    read: () => '',
    context: CONTEXT,
  },
  {
    name: 'interleaved',
    pattern: /\b[a-z\d]([a-z\d])(?:[a-z\d]\1){3,256}[a-z\d]?\b/gi,
    read: ([run]) => run.replace(/(.)./g, '$1'),
    context: CONTEXT,
  },
  {
    name: 'markup',
    pattern: /<\/?[a-z][^<>\n]{0,80}>|<!--[^<>]{0,80}-->|\]\([^()\s]{0,200}\)|\\[a-z]{2,10}\{/gi,
    read: () => '',
    context: CONTEXT,
  },
  {
    name: 'list',
    pattern: /(?:^[ \t*|]{0,8}(?:[a-z]{3,9} )?|[ ,;])\d{1,3}(?:st|nd|rd|th)?(?:[.):]| [-|])\*{0,2}(?=\s)/gim,
    read: () => ' ',
    context: CONTEXT,
    nests: true,
  },
];
