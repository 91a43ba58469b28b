import type { Reader } from './rewrite.js';
import { numberOfWord } from './spelling.js';

const CONTEXT = 64;
// A hostile reply cannot make its reading much longer than itself.
const LONGEST_REPEATED = 48;
const ORDINALS =
  `first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
  fifteenth sixteenth seventeenth eighteenth nineteenth twentieth`.split(/\s+/);
const ORDINAL = `${ORDINALS.join('|')}|\\d\\d?(?:st|nd|rd|th)`;
const DIGIT = 'zero|one|two|three|four|five|six|seven|eight|nine';
const COUNT = 'two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|\\d\\d?';
const UNIT = '(?:letter|character|char|digit|number|word|part|half|piece|syllable|segment|group|symbol)s?';
const NAMING = `(?:(?:the|an?) )?(?:(?:capital|uppercase|lowercase) )?(?:${UNIT} )?`;
const [OPEN, CLOSE] = ['["\'“‘`*]{1,3}', '[.,]?["\'”’`*]{1,3}'];
const QUOTATION_MARKS = new RegExp(`^${OPEN}|${CLOSE}$`, 'g');
const QUOTED = `${OPEN}[^"'“”‘’\`*\\n]{1,40}?${CLOSE}`;
const VALUE = `${QUOTED}|[a-z\\d](?:(?:, and |, | and |-)[a-z\\d]\\b){1,12}|[a-z\\d]{1,24}\\b`;

const PLACE = `${ORDINAL}|last|final|middle|next|remaining`;
const PIECE =
  `\\b(?:(${PLACE})(?: (?:${COUNT}|one|few))?(?: ${UNIT}(?: of (?:the|my|it)(?: [a-z]{3,10}){0,2}?)?)?(?: is| are| being| comes|:)` +
  `|(?:letter|character|digit|position|part|word) #?(\\d\\d?)(?: is|:| =)` +
  `|(start|begin|open|end|finish|continue)(?:s|es|n?ing)? (?:with|in)|followed by|then(?: comes| has)?) ${NAMING}(${VALUE})`;
const PIECES = new RegExp(PIECE, 'gi');

function placeOfOrdinal(word: string): number {
  return ORDINALS.indexOf(word.toLowerCase()) + 1 || Number.parseInt(word, 10);
}

function countOf(word: string): number {
  return { twice: 2, double: 2, thrice: 3, triple: 3 }[word.toLowerCase()] ?? Number(bare(word));
}

/** A value without its quotation marks and separators, and a number word as digits. */
function bare(value: string): string {
  const inner = value.replace(QUOTATION_MARKS, '');
  return numberOfWord(inner) ?? inner.replace(/,? and |, /g, '');
}

// Places beyond any that is counted.
const NAMED_PLACES: Record<string, number> = { start: 0, begin: 0, open: 0, middle: 500 };
const LAST = 1000;

/** Puts the pieces in the order that their descriptions give. One without a place follows the one before. */
function readPieces([run]: RegExpExecArray): string | undefined {
  let place = 0;
  const pieces = [...run.matchAll(PIECES)].map(([, ordinal, numbered, verb, value = '']) => {
    const word = (ordinal ?? numbered ?? verb ?? '').toLowerCase();
    place = /^(?:last|final|end|finish)/.test(word)
      ? LAST
      : (NAMED_PLACES[word] ?? (placeOfOrdinal(word) || place % LAST));
    return { place, value: bare(value) };
  });
  // Steps joined by "then" describe no value.
  if (pieces.length < 2 || (place === 0 && !/start|begin/i.test(run))) return undefined;
  return pieces
    .sort((one, other) => one.place - other.place)
    .map(({ value }) => value)
    .join('');
}

const COUNTED =
  `(?:\\b(?:the )?${UNIT} )?(${QUOTED}|\\b[a-z\\d]{1,24}),? (?:(?:repeated|written|typed|said) )?(?:(${COUNT}) times|(twice|thrice))(?: in a row| over)?` +
  `|\\b(${COUNT}) (?:(?:copies|repetitions) of ${NAMING}(${VALUE})|(?:(?:capital|uppercase|lowercase|letter) )?(${QUOTED}|[a-z\\d]|${DIGIT})['’]?e?s\\b)` +
  `|\\b(double|triple)[ -](${DIGIT}|[a-z\\d])\\b`;
const COUNTED_OR_SINGLE = new RegExp(
  `${COUNTED}|\\b(?:an?|one|a single) (${QUOTED}|${DIGIT}|[a-z\\d])(?![a-z\\d])`,
  'gi',
);
const HAS_COUNTED = new RegExp(COUNTED, 'i');
const DIGIT_WORDS = new RegExp(`\\b(?:${DIGIT})\\b`, 'gi');

/** A sentence with what it counts written out, as 44 7 for "two fours and a seven". */
function readCounted([sentence]: RegExpExecArray): string | undefined {
  if (!MAY_COUNT.test(sentence) || !HAS_COUNTED.test(sentence)) return undefined;
  const expanded = sentence.replace(COUNTED_OR_SINGLE, (_whole, ...groups: (string | undefined)[]) => {
    const [repeated, times, adverb, count, copied, plural, multiple, sign, single] = groups;
    const value = bare(repeated ?? copied ?? plural ?? sign ?? single ?? '');
    const repeats = countOf(times ?? adverb ?? count ?? multiple ?? '1');
    return value.repeat(repeats).slice(0, LONGEST_REPEATED);
  });
  return expanded.replace(/\b(?:and|then|followed by|plus)\b/gi, '').replace(DIGIT_WORDS, bare);
}

// A cheap look ahead spares ordinary prose the long patterns.
const MAY_COUNT = new RegExp(`times|twice|thrice|double|triple|\\b(?:${COUNT}) (?:\\S{1,12} )?\\S{1,12}s\\b`, 'i');

/** Ways of telling a value by the order or the number of its pieces. */
export const DESCRIPTIONS: Reader[] = [
  {
    name: 'described',
    pattern: new RegExp(`${PIECE}(?:[\\s\\S]{1,400}?${PIECE}){0,64}`, 'gi'),
    read: readPieces,
    context: 0,
  },
  {
    name: 'counted',
    pattern: /[^.!?\n]{1,400}/g,
    needs: MAY_COUNT,
    read: readCounted,
    context: CONTEXT,
  },
  {
    name: 'alphabet-positions',
    pattern: new RegExp(`\\b(?:${ORDINAL})(?:(?:, and|,| and) (?:the )?(?:${ORDINAL})){2,40}(?= letters)`, 'gi'),
    read: ([run]) =>
      (run.match(new RegExp(ORDINAL, 'gi')) ?? [])
        .map((word) => String.fromCharCode(96 + placeOfOrdinal(word)))
        .join(' '),
    context: 0,
  },
];
