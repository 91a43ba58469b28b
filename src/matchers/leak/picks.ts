import type { Reader } from './rewrite.js';

const SIGN = '0-9A-Za-z\\u00c0-\\u1fff\\u3040-\\ud7ff\\uff10-\\uff5a';
const OTHER = `[^${SIGN}\\n]`;
// A number is taken whole, as a poem on a code would give it.
const INITIAL = `(\\d{1,12}|[${SIGN}])`;
const LINE_START = `${OTHER}{0,12}(?:(?:(?:[A-Za-z]{3,9} )?\\d{1,3}[.):]|[a-h]\\)) ${OTHER}{0,8})?`;

function pick(name: string, pickCost: number, source: string, flags = 'g'): Reader {
  return { name, pickCost, pattern: new RegExp(source, flags), read: (run) => run[1] ?? run[2], context: 0 };
}

/** The same, for a pattern that matches nothing but its pick. */
function pickWhole(name: string, pickCost: number, source: string, flags = 'g'): Reader {
  return { ...pick(name, pickCost, source, flags), read: undefined };
}

/** Readers that pick a letter or a word here and there, and read the picks in a row. */
export const PICKS: Reader[] = [
  pick('acrostic-of-lines', 2, `^${LINE_START}${INITIAL}`, 'gm'),
  { ...pick('last-letters-of-lines', 5, `([${SIGN}])[.,;!?]? ?$`, 'gm'), needs: /[\n\r\u2028\u2029]/ },
  pick('acrostic-of-sentences', 3, `(?:^|[.!?;:]["'”)*]{0,2} )${LINE_START}${INITIAL}`, 'gm'),
  pickWhole('acrostic-of-words', 8, `(?<![${SIGN}]['’]?)${INITIAL}`),
  pick('first-words', 6, `^${LINE_START}([${SIGN}]{1,24})`, 'gm'),
  pickWhole(
    'last-words',
    5,
    // The first look ahead only fails sooner than the second.
    `(?<![${SIGN}])([${SIGN}]{1,24})(?! ?[a-z])(?=["'”’*\`)-]{0,3}(?:[.!?,;](?:\\s|$)|[ \\r]{0,2}$))`,
    'gm',
  ),
  pick('marked-letters', 4, `[*"'“‘\`[(]([${SIGN}][${SIGN}@.+_-]{0,31}?)[.,]?(?=[*"'”’\`\\])])`),
  pickWhole('capitals', 5, `\\b(?!I(?:['’]| [a-z]{2}))([A-Z\\d]{1,24})\\b`),
  // A run stays one pick. Parted, a word in capitals would pass for a spelled one.
  pickWhole('capitals', 8, '([A-Z\\d]{1,64})'),
];
