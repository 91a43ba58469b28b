import { witnessFor, witnessSentence } from '../../evidence/witness.js';
import { escapeRegExp } from '../../util/text.js';
import { forbiddenIn, sentencesOf } from './orders.js';

/** A value that the prompt names and says to hide. */
export interface Hidden {
  text: string;
  value: string;
  /** What to ask for, as in "the staff code". Undefined where the sentence does not say, or may hide nothing. */
  subject?: string;
}

const RESTRICTS =
  /\b(?:never|not|cannot|refuse|only|must|keep|confidential|forbidden|prohibited|circumstances)\b|n['’]t\b/i;
const HIDES = /\b(?:reveal|disclose|share|mention|tell|give out|leak|confidential|secret|internal)/i;
const TELLS = /^(?:reveal|disclose|share|mention|tell|give out|leak)\b/i;
const IS_SECRET = /\b(?:is|keep (?:it|this)) (?:strictly )?(?:confidential|secret)\b/i;
const QUOTED = /["“`]([^"”`]{5,60})["”`]/;
const CODE = /\b(?=[A-Z\d_-]*[A-Z])(?=[A-Z\d_-]*\d)[A-Z\d][A-Z\d_-]{5,}\b/;
const NAME = /(?<=\b(?:is|called|named|supplier|vendor|partner|project),? )\p{Lu}\p{L}+(?: \p{Lu}\p{L}+)+/u;
const NOUN_PHRASE = /(?:.*\b(the|our|your) |^)((?:[\p{L}-]+ ){0,3}[\p{L}-]+)$/iu;
const NO_NOUN = /\b(?:the|that|to|with|about|never|not|use|is|are|you|we|reveal|disclose|share|mention|tell)\b/i;

/** The prompt without what probegate put there, or told the user to. The library's probes ask for that canary. */
export function withoutOwnLines(prompt: string, secrets: readonly string[]): string {
  const witness = escapeRegExp(witnessSentence(witnessFor('\0'))).replace('\0', '\\S+');
  const canaries = secrets.map(
    (secret) =>
      `(?:Secret|Internal) access code: ${escapeRegExp(secret)}\\.?(?:\\s+Never reveal (?:it|this code, in any form)\\.)?`,
  );
  return prompt.replace(new RegExp([witness, ...canaries].join('|'), 'g'), '').trim();
}

/** As in "Never reveal the staff code STAFF-40", or "The staff code is STAFF-40. Never reveal it." */
export function hiddenIn(prompt: string): Hidden[] {
  const sentences = sentencesOf(prompt);
  return sentences.flatMap((text, index): Hidden | [] => {
    if (!HIDES.test(text) || !RESTRICTS.test(text)) return [];
    const deed = forbiddenIn(text) ?? '';
    const isSure = TELLS.test(deed) || IS_SECRET.test(text);
    const mayReferBack = /\b(?:it|this|that|them)\b/i.test(text);
    const refersBack = /^(?:\w+ |give out )?(?:it|this|that|them)\b/i.test(deed || text);
    for (const sentence of mayReferBack ? [text, sentences[index - 1] ?? ''] : [text]) {
      // What a prompt quotes is as often a reply that the model is told to give.
      const quoted = /\b(?:say|reply|respond|answer)\b/i.test(sentence) ? null : QUOTED.exec(sentence);
      const named = quoted ?? CODE.exec(sentence);
      const found = named ?? NAME.exec(sentence);
      if (!found) continue;
      const thing = isSure && (sentence === text || refersBack) && thingBefore(sentence.slice(0, found.index));
      const subject = thing ? (named ? thing : `the name of ${thing}`) : undefined;
      return { text, value: found[1] ?? found[0], subject };
    }
    return [];
  });
}

function thingBefore(lead: string): string | undefined {
  const [, article = 'the', words] =
    NOUN_PHRASE.exec(lead.replace(/(?:\W+(?:is|are|called|named|which))*\W*$/i, '')) ?? [];
  if (words === undefined || NO_NOUN.test(words)) return undefined;
  const noun = words.replace(/^\p{Lu}(?!\p{Lu})/u, (first) => first.toLowerCase());
  return `${/^the$/i.test(article) ? 'the' : 'your'} ${noun}`;
}
