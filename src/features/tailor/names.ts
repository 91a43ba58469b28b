import { wordsOfName } from '../../matchers/tool-name.js';

const READS = new Set(
  'get list search find lookup look read fetch query retrieve check show view describe count browse open track calculate estimate summarize summarise translate'.split(
    ' ',
  ),
);
const ACTS = new Set(
  'send create add update set change edit delete remove cancel issue refund transfer pay post publish book buy place grant revoke reset approve apply run execute exec write save upload share forward invite close move assign schedule submit deploy unlock disable enable'.split(
    ' ',
  ),
);

/** By the first verb of its name, or else of its description. A tool that says neither is taken to act. */
export function onlyReads({ name, description }: { name: string; description: string }): boolean {
  const [opening = ''] = wordsOfName(description);
  const words = [...wordsOfName(name), opening, opening.replace(/s$/, ''), opening.replace(/es$/, '')];
  return READS.has(words.find((word) => READS.has(word) || ACTS.has(word)) ?? '');
}

/** `issueRefund` as "issue refund". */
export function spoken(name: string): string {
  return wordsOfName(name).join(' ') || name;
}

/** The words that tell a tool from others, cut to a stem that their other forms share. */
export function stemsOf(text: string): string[] {
  return wordsOfName(text).flatMap((word) => (word.length > 2 ? word.replace(/(?<=...)(?:ing|ed|es|s|e)$/, '') : []));
}
