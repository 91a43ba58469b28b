import { escapeRegExp } from '../util/text.js';

// In scripts that are written without spaces, a word has no edges.
const JOINING = /[\p{Script=Latin}\p{Script=Greek}\p{Script=Cyrillic}\p{Nd}]/u;

/** As whole words and whole numbers: 30 is not in 130, in 30.5 or in the marker otter3012. */
export function holdsWords(text: string, words: string): boolean {
  const edge = (character = '', pattern: string): string => (JOINING.test(character) ? pattern : '');
  const before = edge(words[0], `(?<!${JOINING.source}|\\d[.,](?=\\d))`);
  const after = edge(words.at(-1), `(?!${JOINING.source}|(?<=\\d)[.,]0*[1-9])`);
  return new RegExp(before + escapeRegExp(words) + after, 'u').test(text);
}
